// Setting up Study's position by hand.

import { byId, showDrawing } from "./dom.js";
import { ask, inTurn } from "./server.js";
import { label, moveFocus, nameOf, pointOf } from "./spots.js";

const state = { draft: null, onEnd: null };
const queue = inTurn();
const form = byId("set-up-tools");

export const isSettingUp = () => state.draft !== null;

// `onEnd` gets the position as an XGID, or null if the user thinks better of it.
export function beginSetUp(position, onEnd) {
  Object.assign(state, { draft: position, onEnd });
  form.hidden = false;
  edit("look");
}

// Returns the draft, or null if there was none.
export function endSetUp() {
  const { draft } = state;
  state.draft = null;
  form.hidden = true;
  return draft;
}

function edit(tool, point) {
  queue(async () => {
    const answer = isSettingUp() && (await ask("study/set-up", { draft: state.draft, tool, point }, undefined, form));
    if (!answer || !isSettingUp()) return;
    state.draft = answer.draft;
    draw(answer.board);
  });
}

function draw(svg) {
  const focused = pointOf(document.activeElement);
  const board = showDrawing(byId("study-board"), svg);
  for (const spot of board.querySelectorAll(".spot")) {
    label(spot, pointOf(spot) > 0 && nameOf(pointOf(spot)));
    if (pointOf(spot) === focused) spot.focus({ preventScroll: true });
  }
}

// The box listens, and not the board, which may be drawn anew between a press and its release.
const box = byId("study-board");
const use = (tool, { target }) => isSettingUp() && pointOf(target) && edit(tool, pointOf(target));
box.addEventListener("pointerup", (event) => use(event.button === 2 ? "remove" : form.elements.tool.value, event));
box.addEventListener("contextmenu", (event) => isSettingUp() && event.preventDefault());
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === " ") use(form.elements.tool.value, event);
  else if (event.key === "Backspace" || event.key === "Delete") use("remove", event);
  else if (!moveFocus(box.firstElementChild, event)) return;
  event.preventDefault();
});

form.onsubmit = (event) => {
  event.preventDefault();
  const { value } = event.submitter;
  if (value === "clear" || value === "start") edit(value);
  else queue(() => state.onEnd(value === "done" ? state.draft : null));
};
