// The filters of Progress and Drill. They live in the address, and the player is remembered besides.

import { address, option } from "./dom.js";

const STORED_PLAYER = "barpoint.player";
const DAY_MS = 86_400_000;
export const POLL_MS = 1500;

export const rememberedPlayer = () => localStorage.getItem(STORED_PLAYER);

export function filtersFor({ player, opponent, days, since, until, points, type, kind, size, source, tag, search }) {
  // Swedish writes dates as ISO does, and unlike toISOString keeps to the local day.
  const recent = Number(days) ? { since: new Date(Date.now() - days * DAY_MS).toLocaleDateString("sv") } : {};
  return {
    player: player ?? rememberedPlayer(),
    opponent,
    ...(days === "dates" ? { since, until } : recent),
    length: points && Number(points),
    [type?.includes(" ") ? "cube_error" : "type"]: type,
    kind,
    size: Number(size) || undefined,
    ...(source === "positions" ? { references: true, tag, search } : {}),
  };
}

export function showFilters(form, query, { players, lengths, player, opponent, tags = [], has_references, references }) {
  form.hidden = !players.length && !has_references;
  // Drawing the form again would close a list that is open.
  const shown = JSON.stringify([query, players, lengths, player, opponent, tags, references]);
  if (form.dataset.shown === shown) return;
  form.dataset.shown = shown;
  form.elements.player.replaceChildren(...players.map((name) => option(name)));
  form.elements.opponent.replaceChildren(option("", "Anyone"), ...players.map((name) => option(name)));
  const allLengths = [...new Set([...lengths, ...(query.points ? [Number(query.points)] : [])])];
  form.elements.points.replaceChildren(option("", "Any"), ...allLengths.map((points) => option(points, points || "Money")));
  form.elements.tag?.replaceChildren(option("", "Any"), ...[...new Set([...tags, query.tag].filter(Boolean))].map((name) => option(name)));
  const values = { ...query, player, opponent, source: references ? "positions" : "" };
  // Setting a date again would move the cursor in it.
  for (const field of form.elements) if (field.value !== (values[field.name] ?? "")) field.value = values[field.name] ?? "";
}

// Says how many matches a screen leaves out. Returns whether more will be analysed.
export function showWaiting(box, { waiting, failed }) {
  const matches = waiting === 1 ? "1 match is" : `${waiting} matches are`;
  box.hidden = !waiting;
  box.textContent = `${matches} left out ${waiting > failed ? "until analysed; that is under way" : "for want of an analysis; the library says why"}.`;
  return waiting > failed;
}

export function watchFilters(form, screen) {
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => {
    // A year that is still being typed is too early to be valid.
    if (!target.validity.valid) return;
    delete form.dataset.shown;
    if (target.name === "player") localStorage.setItem(STORED_PLAYER, target.value);
    location.hash = address(screen, Object.fromEntries(new FormData(form)));
  };
}
