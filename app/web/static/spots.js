// The clickable places of a board: its points, bars and tray.

const NAMES = { 0: "off", 25: "the bar", 26: "the top bar" };

export const pointOf = (node) => (node?.dataset?.point === undefined ? null : Number(node.dataset.point));
export const nameOf = (point) => NAMES[point] ?? `point ${point}`;

// With a label, a spot is a button that the keyboard can reach.
export function label(spot, text) {
  if (text) Object.assign(spot, { tabIndex: 0, role: "button", ariaLabel: text });
  else for (const attribute of ["tabindex", "role", "aria-label"]) spot.removeAttribute(attribute);
}

// Left and right keep to the row as it is seen; up and down cross to the nearest spot of the other.
export function moveFocus(board, { key, target }) {
  const across = (spot) => spot.x.baseVal.value - target.x.baseVal.value;
  const isTop = (spot) => spot.y.baseVal.value < board.viewBox.baseVal.height / 2;
  const lies = {
    ArrowLeft: (spot) => isTop(spot) === isTop(target) && across(spot) < 0,
    ArrowRight: (spot) => isTop(spot) === isTop(target) && across(spot) > 0,
    ArrowUp: (spot) => isTop(spot) && !isTop(target),
    ArrowDown: (spot) => !isTop(spot) && isTop(target),
  }[key];
  if (!lies) return false;
  const candidates = [...board.querySelectorAll(".spot[role=button]")].filter(lies);
  candidates.sort((first, second) => Math.abs(across(first)) - Math.abs(across(second)))[0]?.focus();
  return true;
}
