// Lets the user pick one of the moves that the server listed, by clicking, dragging or keyboard.

import { label, moveFocus, nameOf, pointOf } from "./spots.js";

const SLIP_PIXELS = 8;

export function offerMoves(board, { moves, seat }, onMove) {
  const spots = [...board.querySelectorAll(".spot")];
  let chosen = null;
  let press = null;
  const isSource = (point) => moves.some(([source]) => source === point);
  const isTarget = (point) => moves.some(([source, target]) => source === chosen && target === point);

  function choose(source) {
    chosen = source;
    for (const spot of spots) {
      const point = pointOf(spot);
      const isStop = isTarget(point) || (chosen === null ? isSource(point) : point === chosen);
      spot.classList.toggle("source", isSource(point));
      spot.classList.toggle("chosen", point === chosen);
      spot.classList.toggle("target", isTarget(point));
      label(spot, isStop && `Move ${isTarget(point) ? "to" : "from"} ${nameOf(point)}`);
    }
  }

  function activate(point) {
    if (isTarget(point)) onMove(`${chosen}/${point}`);
    else choose(point !== chosen && isSource(point) ? point : null);
  }

  // Until the pointer has clearly left the spot that it pressed, this is a click.
  function hasLeft(event) {
    const distance = Math.hypot(event.clientX - press.x, event.clientY - press.y);
    return distance > SLIP_PIXELS && pointUnder(event) !== press.point;
  }

  function release() {
    press?.checker?.remove();
    press = null;
  }

  board.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    release();
    press = { point: pointOf(event.target), x: event.clientX, y: event.clientY };
    board.setPointerCapture(event.pointerId);
  };
  board.onpointermove = (event) => {
    if (!press || !event.isPrimary || !isSource(press.point) || !(press.checker || hasLeft(event))) return;
    if (!press.checker) {
      choose(press.point);
      press.checker = board.appendChild(board.querySelector(`circle.seat${seat}`).cloneNode());
      press.checker.classList.add("dragged");
    }
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(board.getScreenCTM().inverse());
    press.checker.setAttribute("cx", at.x);
    press.checker.setAttribute("cy", at.y);
  };
  board.onpointerup = (event) => {
    if (!press || !event.isPrimary) return;
    if (!press.checker && !hasLeft(event)) activate(press.point);
    else if (press.checker && isTarget(pointUnder(event))) activate(pointUnder(event));
    release();
  };
  board.onpointercancel = release;

  board.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") {
      activate(pointOf(event.target));
      board.querySelector(".target")?.focus();
    } else if (event.key === "Escape") {
      const source = board.querySelector(".chosen");
      choose(null);
      source?.focus();
    } else if (!moveFocus(board, event)) {
      return;
    }
    event.preventDefault();
  };

  choose(null);
}

const pointUnder = (event) => pointOf(document.elementFromPoint(event.clientX, event.clientY));
