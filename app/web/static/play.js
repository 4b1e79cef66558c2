// The game lives in local storage alone, which all tabs share. `state` is only what was last drawn from it.

import { offerMoves } from "./checkers.js";
import { address, byId, cell, element, showButtons, showDrawing } from "./dom.js";
import { showExplanation } from "./explanation.js";
import { ask, onlyLatest, pause, quietly } from "./server.js";

const STORED_GAME = "barpoint.game";
const STORED_TUTOR = "barpoint.tutor";
const ENGINE_PAUSE_MS = 350;
const TUTORED = ["play", "roll", "double", "take", "pass"];

const state = { game: null, view: null, busy: false };
const nextSignal = onlyLatest();
const newGameForm = byId("new-game");
const stored = () => localStorage.getItem(STORED_GAME);

function setBusy(busy) {
  state.busy = busy;
  byId("play").ariaBusy = busy;
}

// A tab that only watches leaves the engine's turns to the tab that is playing.
async function act(action, details = {}, { watching = false } = {}) {
  const [game, signal] = [stored(), nextSignal()];
  if (action !== "look" && state.view && game !== state.game) return act("look");
  setBusy(true);
  // While the tutor's advice is up, going on must not ask for it again.
  const tutor = byId("tutor").checked && !state.view?.tutor;
  if (tutor && TUTORED.includes(action)) byId("status").textContent = "The tutor is thinking…";
  const asked = ask("play", { game, action, tutor, ...details }, signal);
  const [answer] = await Promise.all([asked, pause(action === "engine" ? ENGINE_PAUSE_MS : 0)]);
  if (signal.aborted) return;
  if (stored() !== game) return act("look", {}, { watching: true });
  setBusy(false);
  if (!answer) return offerRetry();
  localStorage.setItem(STORED_GAME, answer.game);
  const settingsBefore = JSON.stringify(state.view?.settings);
  Object.assign(state, answer);
  if (settingsBefore !== JSON.stringify(state.view.settings)) drawSettings();
  draw();
  if (state.view.automatic && !watching) act(state.view.automatic);
}

function actIfIdle(action, details) {
  if (!state.busy) act(action, action === "new" ? chosenSettings() : details);
}

function offerRetry() {
  if (state.view && state.view.automatic !== "engine") return draw();
  byId("status").textContent = "The game cannot go on just now.";
  showButtons(byId("buttons"), [["look", "Try again"]], actIfIdle);
  takeFocus();
}

function chosenSettings() {
  const { points, opponent, variation } = newGameForm.elements;
  return { length: Number(points.value), opponent: Number(opponent.value) || opponent.value, variation: variation.value };
}

function drawSettings() {
  for (const [name, value] of Object.entries(state.view.settings)) {
    const select = newGameForm.elements[name];
    if ([...select.options].some((option) => option.value === String(value))) select.value = value;
  }
}

function draw() {
  const { view } = state;
  const board = showDrawing(byId("play-board"), view.board);
  if (view.moves.length) offerMoves(board, view, (move) => actIfIdle("move", { move }));
  for (const name of ["score", "stakes", "status"]) byId(name).textContent = view[name];
  showButtons(byId("buttons"), view.buttons, actIfIdle);
  byId("advice").hidden = byId("tutor-card").hidden = !view.tutor;
  showExplanation(byId("tutor-card"), view.tutor ?? {}, byId("play-board"), () => showDrawing(byId("play-board"), view.board));
  byId("tutor-played").textContent = `Yours: ${view.tutor?.played}`;
  byId("tutor-best").textContent = `Better: ${view.tutor?.best}`;
  byId("resign").disabled = !view.can_resign;
  view.resignations.forEach((cost, at) => (byId("resignation").querySelectorAll("button")[at].textContent = cost));
  byId("unkept").hidden = !view.has_unkept;
  byId("reset-score").hidden = !view.can_reset;
  byId("study-this").hidden = !view.position;
  byId("study-this").href = address("study", { position: view.position });
  byId("review-this").hidden = !view.kept_as;
  byId("review-this").href = address("review", { match: view.kept_as });
  byId("export").hidden = !view.can_export;
  byId("export").elements.game.value = state.game;
  const rows = view.log.map((row) => element("tr", {}, ...row.map((text) => cell("text", text))));
  byId("log").replaceChildren(...rows.reverse());
  takeFocus();
}

function takeFocus() {
  if (newGameForm.contains(document.activeElement)) return;
  const next = byId("play").querySelector(".spot[role=button], #buttons button") ?? byId("status");
  next.focus({ preventScroll: true });
}

export function open() {
  if (!state.busy) act("look");
}

export function onKey(event) {
  if (event.key === "u" && state.view?.buttons.some(([action]) => action === "undo")) actIfIdle("undo");
}

// What is at stake in starting afresh, if anything.
function questionBefore(action) {
  const { view } = state;
  if (!view) return stored() && "Replace the saved game?";
  const endsSession = view.can_reset && (action === "reset" || chosenSettings().length > 0);
  return [
    view.is_unfinished && "Leave the game in progress? What was played goes to the library.",
    endsSession && `End this session at ${view.score}? The score goes back to 0 – 0.`,
  ].filter(Boolean).join("\n");
}

newGameForm.onsubmit = (event) => {
  event.preventDefault();
  const question = questionBefore(event.submitter.value);
  if (question && !confirm(question)) return;
  byId("status").focus({ preventScroll: true });
  scrollTo(0, 0);
  act(event.submitter.value, chosenSettings());
};

byId("resign").onclick = () => byId("resignation").showModal();
byId("resignation").onsubmit = ({ submitter }) => {
  if (submitter.value) actIfIdle("resign", { size: Number(submitter.value) });
};

byId("tutor").checked = localStorage.getItem(STORED_TUTOR) === "true";
byId("tutor").onchange = (event) => localStorage.setItem(STORED_TUTOR, event.target.checked);

addEventListener("storage", ({ key }) => {
  if (key === STORED_GAME && !byId("play").hidden) act("look", {}, { watching: true });
});
addEventListener("focus", async () => {
  if (byId("play").hidden) return;
  if (state.view?.automatic) return open();
  if (!state.view?.kept_as) return;
  // The library's entry may have been deleted meanwhile. Asking must not hold up the click that brought the focus.
  const game = stored();
  const answer = await quietly("play", { game, action: "look" });
  if (game === state.game && answer.view?.kept_as === null) {
    state.view.kept_as = null;
    byId("review-this").hidden = true;
  }
});
