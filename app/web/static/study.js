// `state` holds the question, and `found` what is known of its answer. Changes to the question wait their turn.

import { showAnswer, tickedPlays } from "./answer.js";
import { address, byId, clickToEnd, showDrawing, showError, showProgress } from "./dom.js";
import { showFigure } from "./figure.js";
import { findingsOn, shownAnswer } from "./findings.js";
import { showId, watchPastes } from "./paste.js";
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
const link = () => address("study", { position: state.position.id, effort: state.effort });

// A new position gets a place in the browser's history; a changed one takes the place of the old.
function show({ position, effort }, { isNew = false, form, endsSetUp = false } = {}) {
  return queue(async () => {
    const read = await ask("study", { position }, undefined, form);
    if (!read) return false;
    if (endsSetUp) endSetUp();
    state.changes = {};
    adopt(read, EFFORTS.includes(effort) ? effort : state.effort, isNew);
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
  adopt(read, state.effort, false);
  return true;
}

function adopt(position, effort, isNew) {
  const isSame = position.id === state.position?.id;
  const goesOn = isSame && effort === state.effort && state.done !== null;
  if (!isSame) {
    nextJob();
    if (found) found.draft = endSetUp();
    found = findingsOn(position.id);
    if (found.draft) setUp(found.draft);
  }
  Object.assign(state, { position, effort, isRefused: false, done: goesOn ? state.done : null });
  if (link() !== location.hash) updateAddress(isNew ? "pushState" : "replaceState");
  showSettings(position.settings, state.changes);
  showId(position.id);
  if (!goesOn && found.effort !== effort) run("search");
  else if (goesOn) draw();
  else stop();
}

function updateAddress(how = "replaceState") {
  if (!byId("study").hidden) history[how](null, "", link());
}

async function run(job) {
  const [signal, findings] = [nextJob(), found];
  if (job !== "search") returnToFinishedEffort();
  state.done = 0;
  draw();
  // A table stands beside an answer, and a rollout is of its plays, so that comes first.
  for (const each of job !== "search" && !shownAnswer(found) ? ["search", job] : [job]) {
    const { effort } = state;
    const request = { job: each, position: state.position.id, effort, plays: each === "rollout" ? playsToRollOut() : [] };
    for await (const { done, ...news } of follow("study/job", request, signal)) {
      Object.assign(findings, news, news.answer && { effort, showsRollout: false }, news.rollout && { showsRollout: true });
      state.done = done;
      draw();
    }
    if (signal.aborted) return;
  }
  stop();
}

function playsToRollOut() {
  const ticked = tickedPlays(byId("study-answer"));
  const listed = (shownAnswer(found)?.choices ?? []).filter((choice) => choice.is_play).map((choice) => choice.label);
  return ticked.length ? listed.filter((label) => ticked.includes(label)) : listed;
}

function stop() {
  nextJob();
  state.done = null;
  returnToFinishedEffort();
  draw();
}

// The answer of a finished search stays up while a deeper one runs, and stands if that is given up.
function returnToFinishedEffort() {
  if (!found.answer || found.effort === state.effort) return;
  state.effort = found.effort;
  updateAddress();
}

function draw() {
  const { position, done, isRefused } = state;
  byId("study").ariaBusy = done !== null;
  byId("job").hidden = done === null;
  byId("unapplied").hidden = !isRefused;
  showProgress(byId("job").firstElementChild, done);
  if (!position || isSettingUp()) return;
  const answer = shownAnswer(found);
  byId("effort").value = state.effort;
  byId("deepen").disabled = !deeperEffort();
  byId("gnubg-id").textContent = position.gnubg_id;
  byId("xgid").textContent = position.xgid;
  // The last position's answer holds the place until this one's comes.
  Object.assign(byId("study-answer"), { inert: !answer || isRefused, hidden: !answer && done === null });
  byId("other-answer").hidden = !found.rollout || !(found.answer ?? found.partial);
  byId("other-answer").textContent = found.showsRollout ? "Show the search" : "Show the rollout";
  if (!answer) showDrawing(byId("study-board"), position.board);
  else if (answer !== drawn.answer) showAnswer(byId("study-answer"), byId("study-board"), answer, { withTicks: true });
  if (found.figure !== drawn.figure) showFigure(byId("figure"), found.figure);
  drawn = { answer, figure: found.figure };
}

// A search that was given up, with none finished before it, is tried again.
const deeperEffort = () => (found.answer || state.done !== null ? EFFORTS[EFFORTS.indexOf(state.effort) + 1] : state.effort);

function setEffort(effort) {
  state.effort = effort ?? state.effort;
  updateAddress();
  run("search");
}

function setUp(draft) {
  drawn = {};
  beginSetUp(draft, (position) => {
    if (position) return void show({ position }, { isNew: true, form: byId("set-up-tools"), endsSetUp: true });
    endSetUp();
    showError("");
    draw();
  });
}

// Runs the task once the position has every change of the form.
function whenSettled(task) {
  queue(async () => {
    if (await applyChanges()) return state.position && task();
    showError(`Nothing was done, since the form has a change that cannot be made: ${byId("error").textContent}`, byId("settings"));
  });
}

export function open({ position, effort }) {
  show({ position: position ?? state.position?.id ?? OPENING, effort });
}

watchPastes(
  (asked) => show(asked, { isNew: true, form: byId("paste") }),
  () => whenSettled(() => void (state.done === null && !found.answer && run("search"))),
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
byId("set-up").onclick = () => whenSettled(() => setUp(state.position.xgid));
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
