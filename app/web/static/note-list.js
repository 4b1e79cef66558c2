// The Library screen's list of notes, each with a link to its decision.

import { address, byId, element } from "./dom.js";
import { saveNotes } from "./note.js";
import { ask, onlyLatest } from "./server.js";

const TYPING_MS = 300;
const box = byId("notes");
const search = box.querySelector("input");
const nextSignal = onlyLatest();
let typing = null;

async function load() {
  if (!box.open) return;
  await saveNotes();
  const answer = await ask("library/notes", { search: search.value }, nextSignal());
  if (!answer) return;
  const item = ({ heading, text, place }) =>
    element("li", {}, element("a", { href: address("review", place) }, heading), element("p", { className: "comment" }, text));
  box.querySelector("ul").replaceChildren(...answer.notes.map(item));
  box.querySelector("[role=status]").textContent = answer.status;
}

export function showNotes(count) {
  box.hidden = !count;
  box.querySelector("summary").textContent = `${count} ${count === 1 ? "note" : "notes"}`;
  load();
}

box.ontoggle = load;
search.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(load, TYPING_MS);
};
