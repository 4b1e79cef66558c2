// `state` holds the question and what is known of its answer. Changes to the question wait their turn, so none is lost.

import { showAnswer } from "./answer.js";
import { address, byId, clickToEnd, showDrawing, showError, showProgress } from "./dom.js";
import { showFigure } from "./figure.js";
import { ask, follow, inTurn, onlyLatest } from "./server.js";
import { beginSetUp, endSetUp, isSettingUp } from "./set-up.js";
import { showSettings, watchSettings } from "./settings.js";

const OPENING = "4HPwATDgc/ABMA 31";
const EFFORTS = [...byId("effort").options].map((option) => option.value);

const state = { position: null, effort: "2-ply", changes: {}, answer: null, figure: null, done: null };
const queue = inTurn();
const nextJob = onlyLatest();
const pasted = byId("paste").elements.position;
const link = () => address("study", { position: state.position.id, effort: state.effort });

// A new position gets a place in the browser's history; a changed one takes the place of the old.
function show(position, { isNew = false, effort } = {}) {
  queue(async () => {
    const read = await ask("study", { position });
    if (!read) return;
    Object.assign(state, { changes: {}, effort: effort ?? state.effort });
    adopt(read, isNew);
  });
}

function change(name, value) {
  state.changes[name] = value;
  queue(async () => {
    const changes = { ...state.changes };
    if (!Object.keys(changes).length) return;
    const read = await ask("study", { position: state.position?.id ?? OPENING, changes });
    // Refused changes stay, since the next one may make them right: a score, and then a longer match.
    if (!read) return;
    await clickToEnd();
    for (const sent in changes) if (state.changes[sent] === changes[sent]) delete state.changes[sent];
    adopt(read, false);
  });
}

function adopt(position, isNew) {
  endSetUp();
  Object.assign(state, { position, answer: null, figure: null });
  if (!byId("study").hidden && link() !== location.hash) history[isNew ? "pushState" : "replaceState"](null, "", link());
  showSettings(position.settings, state.changes);
  run("search");
}

async function run(job) {
  const signal = nextJob();
  // A figure stands beside an answer, so that comes first.
  const jobs = !state.answer && ["scores", "rolls"].includes(job) ? ["search", job] : [job];
  update({ done: 0 });
  for (const each of jobs) {
    const request = { job: each, position: state.position.id, effort: state.effort };
    for await (const known of follow("study/job", request, signal)) update(known);
  }
  if (!signal.aborted) update({ done: null });
}

function stop() {
  nextJob();
  update({ done: null });
}

function update(known) {
  Object.assign(state, known);
  const { position, answer, done } = state;
  byId("study").ariaBusy = done !== null;
  byId("job").hidden = done === null;
  showProgress(byId("job").firstElementChild, done);
  if (!position || isSettingUp()) return;
  byId("effort").value = state.effort;
  byId("deepen").disabled = state.effort === EFFORTS.at(-1);
  byId("gnubg-id").textContent = position.gnubg_id;
  byId("xgid").textContent = position.xgid;
  // The last position's answer holds the place until this one's comes.
  Object.assign(byId("study-answer"), { inert: !answer, hidden: !answer && done === null });
  if (known.answer) showAnswer(byId("study-answer"), byId("study-board"), answer);
  if (!answer) showDrawing(byId("study-board"), position.board);
  showFigure(byId("figure"), state.figure, state.effort);
}

function setEffort(effort) {
  whenSettled(() => {
    state.effort = effort;
    history.replaceState(null, "", link());
    run("search");
  });
}

const whenSettled = (task) => queue(() => state.position && task());

export function open({ position, effort }) {
  show(position ?? state.position?.id ?? OPENING, { effort: EFFORTS.includes(effort) ? effort : undefined });
}

export const close = stop;

function showPasted() {
  pasted.defaultValue = pasted.value;
  if (pasted.value.trim()) show(pasted.value, { isNew: true });
}

byId("paste").onsubmit = (event) => {
  event.preventDefault();
  showPasted();
};
pasted.onfocus = () => pasted.select();
pasted.onchange = () => pasted.value !== pasted.defaultValue && showPasted();
pasted.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  showPasted();
};
addEventListener("paste", (event) => {
  if (byId("study").hidden || byId("settings").contains(event.target)) return;
  event.preventDefault();
  pasted.value = event.clipboardData.getData("text");
  showPasted();
});

watchSettings(change);
byId("effort").onchange = ({ target }) => setEffort(target.value);
byId("deepen").onclick = () => setEffort(EFFORTS[EFFORTS.indexOf(state.effort) + 1]);
byId("cancel").onclick = stop;
for (const button of document.querySelectorAll("[data-job]")) {
  button.onclick = () => whenSettled(() => void run(button.dataset.job));
}

byId("set-up").onclick = () =>
  whenSettled(() => {
    stop();
    beginSetUp(state.position.xgid, (draft) => show(draft ?? state.position.id, { isNew: true }));
  });

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.onclick = () => {
    // Safari leaves the focus in a field that is being typed in, which would keep its change back.
    button.focus();
    whenSettled(async () => {
      if (Object.keys(state.changes).length) return;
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
