// Notes are saved as they are typed, and a draft stays here until the library has it.

import { inTurn, post, reasonFor } from "./server.js";

const PAUSE_MS = 500;
const drafts = new Map();
const queue = inTurn();
let timer = null;

// The returned function shows the note on a subject in the box. `onSaved` is told each text that the library takes.
export function noteEditor(box, statusBox, path) {
  let shown = null;

  function draw(saved) {
    if (saved === shown && saved.wasMerged) box.value = saved.text;
    const elsewhere = [...drafts.values()].some((draft) => draft !== shown && draft.status);
    statusBox.textContent = elsewhere ? "A note on another decision is not saved yet." : shown.status;
  }

  box.oninput = () => {
    drafts.set(shown.key, Object.assign(shown, { text: box.value, status: "" }));
    draw();
    clearTimeout(timer);
    timer = setTimeout(saveNotes, PAUSE_MS);
  };
  box.onblur = saveNotes;
  box.addEventListener("keydown", ({ key }) => key === "Escape" && box.blur());

  return (subject, stored, onSaved = () => {}) => {
    const key = JSON.stringify(subject);
    shown = Object.assign(drafts.get(key) ?? { key, path, subject, text: stored, before: stored, status: "" }, { onSaved, draw });
    // Setting it again would move the cursor.
    if (box.value !== shown.text) box.value = shown.text;
    draw();
  };
}

export function saveNotes() {
  clearTimeout(timer);
  return queue(async () => {
    for (const draft of [...drafts.values()]) {
      await save(draft);
      draft.draw(draft);
    }
  });
}

async function save(draft) {
  const { path, subject, text, before } = draft;
  draft.wasMerged = false;
  try {
    const { note, was_merged } = await (await post(path, { ...subject, text, before })).json();
    draft.onSaved(note);
    // What was written elsewhere counts as seen only once the box has it.
    draft.before = was_merged ? text : note;
    if (draft.text !== text) return;
    drafts.delete(draft.key);
    draft.status = was_merged ? "Saved, with what was written elsewhere meanwhile." : "Saved.";
    if (was_merged) Object.assign(draft, { text: note, before: note, wasMerged: true });
  } catch (error) {
    draft.status = `Not saved yet: ${reasonFor(error)}`;
  }
}

addEventListener("beforeunload", (event) => {
  if (!drafts.size) return;
  saveNotes();
  event.preventDefault();
});
