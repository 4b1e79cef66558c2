// Review's note on a decision. It is saved as it is typed, and a draft stays here until the library has it.

import { byId } from "./dom.js";
import { inTurn, post, reasonFor } from "./server.js";

const PAUSE_MS = 500;
const box = byId("note");
const drafts = new Map();
const queue = inTurn();
let shown = null;
let timer = null;

// `onSaved` is told the text each time that the library takes it.
export function showNote(decision, stored, onSaved) {
  const key = JSON.stringify(decision);
  shown = Object.assign(drafts.get(key) ?? { key, decision, text: stored, before: stored, status: "" }, { onSaved });
  box.value = shown.text;
  drawStatus();
}

export function saveNotes() {
  clearTimeout(timer);
  return queue(async () => {
    for (const draft of [...drafts.values()]) await save(draft);
    drawStatus();
  });
}

async function save(draft) {
  const { decision, text, before } = draft;
  try {
    const { note, was_merged } = await (await post("review/note", { ...decision, text, before })).json();
    draft.onSaved(note);
    // What was written elsewhere counts as seen only once the box has it.
    draft.before = was_merged ? text : note;
    if (draft.text !== text) return;
    drafts.delete(draft.key);
    draft.status = was_merged ? "Saved, with what was written elsewhere meanwhile." : "Saved.";
    if (was_merged) draft.text = draft.before = note;
    if (was_merged && draft === shown) box.value = note;
  } catch (error) {
    draft.status = `Not saved yet: ${reasonFor(error)}`;
  }
}

function drawStatus() {
  const elsewhere = [...drafts.values()].some((draft) => draft !== shown && draft.status);
  byId("note-status").textContent = elsewhere ? "A note on another decision is not saved yet." : shown?.status;
}

box.oninput = () => {
  drafts.set(shown.key, Object.assign(shown, { text: box.value, status: "" }));
  drawStatus();
  clearTimeout(timer);
  timer = setTimeout(saveNotes, PAUSE_MS);
};
box.onblur = saveNotes;
box.addEventListener("keydown", ({ key }) => key === "Escape" && box.blur());
addEventListener("beforeunload", (event) => {
  if (!drafts.size) return;
  saveNotes();
  event.preventDefault();
});
