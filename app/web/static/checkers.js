// Lets the user pick one of the moves that the server listed, by clicking, dragging or keyboard.

const NAMES = { 0: "off", 25: "the bar" };
const DRAG_PIXELS = 6;

export function offerMoves(board, moves, onMove, focus) {
  const spots = [...board.querySelectorAll(".spot")];
  const pointOf = (node) => (node?.dataset?.point === undefined ? null : Number(node.dataset.point));
  let chosen = null;
  let drag = null;
  const isSource = (point) => moves.some(([source]) => source === point);
  const isTarget = (point) => moves.some(([source, target]) => source === chosen && target === point);

  function choose(source) {
    chosen = source;
    for (const spot of spots) {
      const point = pointOf(spot);
      const name = NAMES[point] ?? `point ${point}`;
      spot.classList.toggle("source", isSource(point));
      spot.classList.toggle("chosen", point === chosen);
      spot.classList.toggle("target", isTarget(point));
      if (isTarget(point) || (chosen === null ? isSource(point) : point === chosen)) {
        spot.tabIndex = 0;
        spot.role = "button";
        spot.ariaLabel = `Move ${isTarget(point) ? "to" : "from"} ${name}`;
      } else {
        for (const attribute of ["tabindex", "role", "aria-label"]) spot.removeAttribute(attribute);
      }
    }
  }

  function activate(point) {
    if (isTarget(point)) onMove(chosen, point);
    else choose(point !== chosen && isSource(point) ? point : null);
  }

  function endDrag() {
    drag?.checker?.remove();
    drag = null;
  }

  board.onpointerdown = (event) => {
    drag = { from: pointOf(event.target), x: event.clientX, y: event.clientY };
    board.setPointerCapture(event.pointerId);
  };
  board.onpointermove = (event) => {
    if (!drag || !isSource(drag.from)) return;
    if (!drag.checker) {
      if (Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < DRAG_PIXELS) return;
      choose(drag.from);
      drag.checker = board.appendChild(board.querySelector("circle.seat1").cloneNode());
      drag.checker.classList.add("dragged");
    }
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(board.getScreenCTM().inverse());
    drag.checker.setAttribute("cx", at.x);
    drag.checker.setAttribute("cy", at.y);
  };
  board.onpointerup = (event) => {
    if (!drag) return;
    const point = pointOf(document.elementFromPoint(event.clientX, event.clientY));
    if (!drag.checker || isTarget(point)) activate(point);
    endDrag();
  };
  board.onpointercancel = endDrag;

  const stops = () => spots.filter((spot) => spot.role === "button");
  board.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (step) {
      stops().at((stops().indexOf(event.target) + step) % stops().length).focus();
    } else if (event.key === "Enter" || event.key === " ") {
      activate(pointOf(event.target));
      board.querySelector(".target")?.focus();
    } else if (event.key === "Escape") {
      choose(null);
      stops()[0].focus();
    } else {
      return;
    }
    event.preventDefault();
  };

  choose(null);
  if (focus) stops()[0].focus({ preventScroll: true });
}
