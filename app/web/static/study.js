// `state` holds the question, and `found` what is known of its answer. Changes to the question wait their turn.

import { showAnswer } from "./answer.js";
import { address, byId, clickToEnd, showDrawing, showError, showProgress } from "./dom.js";
import { forgetRoll } from "./explanation.js";
import { showFigure } from "./figure.js";
import { rememberedPlayer } from "./filters.js";
import { findingsOn, knownPosition } from "./findings.js";
import { showId, watchPastes } from "./paste.js";
import { relatedPanel } from "./related.js";
import { ask, follow, inTurn, onlyLatest } from "./server.js";
import { beginSetUp, endSetUp, isSettingUp } from "./set-up.js";
import { showSettings, watchSettings } from "./settings.js";

const OPENING = "4HPwATDgc/ABMA 31";
const EFFORTS = [...byId("effort").options].map((option) => option.value);

// `changes` are those of the form that the position does not have yet. `done` is null unless a job is running.
const state = { position: null, effort: "2-ply", changes: {}, isRefused: false, done: null };
let found = null;
let drawn = {};
const queue = inTurn();
const nextJob = onlyLatest();
const showRelated = relatedPanel(byId("study-related"), { showsStored: true });
const link = () => address("study", { position: state.position.id, effort: state.effort });

// A new position gets a place in the browser's history. Only a return to an old one brings back its set-up.
function show({ position, effort }, { isNew = false, isReturn = false, form, endsSetUp = false } = {}) {
  return queue(async () => {
    const known = knownPosition(position);
    if (known) showError("");
    const read = known ?? (await ask("study", { position }, undefined, form));
    if (!read) return false;
    if (found) found.draft = endSetUp() ?? found.draft;
    if (endsSetUp) found.draft = null;
    if (read.id !== state.position?.id) scrollTo(0, 0);
    state.changes = {};
    adopt(read, EFFORTS.includes(effort) ? effort : state.effort, isNew);
    if (isReturn && found.draft) setUp();
    return true;
  });
}

// Resolves to whether the position has every change of the form.
async function applyChanges() {
  const changes = { ...state.changes };
  if (!Object.keys(changes).length) return true;
  const read = await ask("study", { position: state.position?.id ?? OPENING, changes }, undefined, byId("settings"));
  await clickToEnd();
  if (!read) {
    // Refused changes stay, since the next one may make them right: a score, and then a longer match.
    state.isRefused = true;
    draw();
    return false;
  }
  for (const sent in changes) if (state.changes[sent] === changes[sent]) delete state.changes[sent];
  // A changed position takes the place of the old in the history, unless that had work worth going back to.
  adopt(read, state.effort, Boolean(found?.rollout ?? found?.figure));
  return true;
}

function adopt(position, effort, isNew) {
  const goesOn = position.id === state.position?.id && effort === state.effort && state.done !== null;
  found = findingsOn(position);
  Object.assign(state, { position, effort, isRefused: false });
  updateAddress(isNew && link() !== location.hash ? "pushState" : "replaceState");
  showSettings(position.settings, state.changes);
  showId(position.id);
  if (goesOn) draw();
  else search();
}

// The mark tells a return through the history from a link to the same address.
function updateAddress(how = "replaceState") {
  if (!byId("study").hidden) history[how]({ isVisited: true }, "", link());
}

function search() {
  if (!found.answers[state.effort]) return void run("search");
  if (found.effort !== state.effort) Object.assign(found, { effort: state.effort, showsRollout: false });
  stop();
}

async function run(job) {
  const signal = nextJob();
  if (job !== "search") returnToFinishedEffort();
  state.done = 0;
  draw();
  // A table stands beside an answer, and a rollout is of its plays, so that comes first.
  for (const each of job !== "search" && !found.searched ? ["search", job] : [job]) {
    const request = { job: each, position: state.position.id, effort: state.effort, plays: found.playsToRollOut };
    let isInView = false;
    if (each === "rollout") found.showsRollout = true;
    if (each === "rollout" && found.hasRolledOut(request.plays) && found.rollout.is_finished) {
      bringAnswerIntoView();
      break;
    }
    for await (const update of follow("study/job", request, signal)) {
      if (signal.aborted) return;
      found.add(request, update);
      state.done = update.done;
      draw();
      if (update.figure) byId("figure").scrollIntoView({ block: "nearest" });
      if (update.rollout && !isInView) bringAnswerIntoView();
      isInView ||= Boolean(update.rollout);
    }
    if (signal.aborted) return;
  }
  stop();
}

// On a phone the buttons are below the answer.
function bringAnswerIntoView() {
  const title = byId("study-answer").querySelector("h2");
  if (title.getBoundingClientRect().top < 0) title.scrollIntoView({ block: "center" });
}

function stop() {
  nextJob();
  state.done = null;
  returnToFinishedEffort();
  draw();
}

// The answer of a finished search stays up while a deeper one runs, and stands if that is given up.
function returnToFinishedEffort() {
  if (!found.effort || found.effort === state.effort) return;
  state.effort = found.effort;
  updateAddress();
}

function draw() {
  const { position, done, isRefused } = state;
  byId("study").ariaBusy = done !== null;
  if (done === null && document.activeElement === byId("cancel")) byId("effort").focus({ preventScroll: true });
  byId("job").hidden = done === null;
  byId("unapplied").hidden = !isRefused;
  showProgress(byId("job").firstElementChild, done);
  if (!position || isSettingUp()) return;
  const answer = found.shown;
  showRelated(byId("study").hidden ? null : { position: position.id, player: rememberedPlayer(), source: "Study" });
  byId("effort").value = state.effort;
  byId("deepen").disabled = !deeperEffort();
  byId("gnubg-id").textContent = position.gnubg_id;
  byId("xgid").textContent = position.xgid;
  // The last position's answer holds the place until this one's comes.
  Object.assign(byId("study-answer"), { inert: !answer || isRefused, hidden: !answer && done === null });
  byId("other-answer").hidden = !found.rollout || !found.searched;
  byId("other-answer").textContent = found.showsRollout ? "Show the search" : "Show the rollout";
  if (!answer) forgetRoll(byId("study-answer"));
  if (!answer) showDrawing(byId("study-board"), position.board);
  else if (answer !== drawn.answer) showAnswer(byId("study-answer"), byId("study-board"), answer, { ticked: found.ticked });
  if (found.figure !== drawn.figure) showFigure(byId("figure"), found.figure);
  drawn = { answer, figure: found.figure };
}

// `quick` is no step deeper. A search that was given up, with none finished before it, is tried again.
function deeperEffort() {
  if (!found.effort && state.done === null) return state.effort;
  return EFFORTS.slice(EFFORTS.indexOf(state.effort) + 1).find((effort) => effort !== "quick");
}

function setEffort(effort) {
  state.effort = effort ?? state.effort;
  updateAddress();
  search();
}

function setUp() {
  drawn = {};
  forgetRoll(byId("study-answer"));
  beginSetUp(found.draft ?? state.position.xgid, (position) => {
    if (position) return void show({ position }, { isNew: true, form: byId("set-up-tools"), endsSetUp: true });
    endSetUp();
    found.draft = null;
    showError("");
    draw();
  });
}

// Runs the task once the position has every change of the form.
function whenSettled(task) {
  queue(async () => {
    if (await applyChanges()) return state.position && task();
    showError(`Nothing was done, since this change is not applied: ${byId("error").textContent}`, byId("settings"));
  });
}

export async function open({ position, effort }) {
  const isReturn = !position || history.state?.isVisited;
  if (await show({ position: position ?? state.position?.id ?? OPENING, effort }, { isReturn })) return;
  // The address must not name another position than the board shows.
  const reason = byId("error").textContent;
  await show({ position: state.position?.id ?? OPENING }, { isReturn });
  showError(reason);
}

export const close = () => showRelated(null);

watchPastes(
  (asked) => show(asked, { isNew: true, form: byId(isSettingUp() ? "set-up-tools" : "paste") }),
  () => whenSettled(() => state.done === null && search()),
);
watchSettings(
  (name, value) => {
    state.changes[name] = value;
    queue(applyChanges);
  },
  () => queue(applyChanges),
);
byId("undo-changes").onclick = () =>
  queue(() => {
    Object.assign(state, { changes: {}, isRefused: false });
    if (state.position) showSettings(state.position.settings, {});
    showError("");
    draw();
  });

byId("effort").onchange = ({ target: { value } }) => whenSettled(() => setEffort(value));
byId("deepen").onclick = () => whenSettled(() => setEffort(deeperEffort()));
byId("cancel").onclick = stop;
byId("set-up").onclick = () => whenSettled(setUp);
byId("other-answer").onclick = () => {
  found.showsRollout = !found.showsRollout;
  draw();
};
for (const button of document.querySelectorAll("[data-job]")) {
  button.onclick = () => whenSettled(() => void run(button.dataset.job));
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.onclick = () => {
    // Safari leaves the focus in a field that is being typed in, which would keep its change back.
    button.focus();
    whenSettled(async () => {
      try {
        await navigator.clipboard.writeText(state.position[button.dataset.copy] ?? location.href);
        button.textContent = "Copied";
        setTimeout(() => (button.textContent = label), 1200);
      } catch {
        showError("The browser would not allow copying; select the text instead.");
      }
    });
  };
}
