// The filters of Progress and Drill. They live in the address, and the player is remembered besides.

import { address, option } from "./dom.js";

const STORED_PLAYER = "barpoint.player";
const DAY_MS = 86_400_000;
export const POLL_MS = 1500;

export function filtersFor({ player, opponent, days, type, kind, size }) {
  // Swedish writes dates as ISO does, and unlike toISOString keeps to the local day.
  const since = Number(days) ? new Date(Date.now() - days * DAY_MS).toLocaleDateString("sv") : undefined;
  return { player: player ?? localStorage.getItem(STORED_PLAYER), opponent, since, type, kind, size: Number(size) || undefined };
}

export function showFilters(form, query, { players, player, opponent }) {
  form.hidden = !players.length;
  // Drawing the form again would close a list that is open.
  const shown = JSON.stringify([query, players, player, opponent]);
  if (form.dataset.shown === shown) return;
  form.dataset.shown = shown;
  form.elements.player.replaceChildren(...players.map((name) => option(name)));
  form.elements.opponent.replaceChildren(option("", "Anyone"), ...players.map((name) => option(name)));
  const values = { ...query, player, opponent };
  for (const select of form.elements) select.value = values[select.name] ?? "";
}

// Says how many matches a screen leaves out. Returns whether more will be analysed.
export function showWaiting(box, { waiting, failed }) {
  const matches = waiting === 1 ? "1 match is" : `${waiting} matches are`;
  box.hidden = !waiting;
  box.textContent = `${matches} left out ${waiting > failed ? "until analysed; that is under way" : "for want of an analysis; the library says why"}.`;
  return waiting > failed;
}

export function watchFilters(form, screen) {
  form.onchange = ({ target }) => {
    delete form.dataset.shown;
    if (target.name === "player") localStorage.setItem(STORED_PLAYER, target.value);
    location.hash = address(screen, Object.fromEntries(new FormData(form)));
  };
}
