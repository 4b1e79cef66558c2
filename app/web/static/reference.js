// The tags and the note of a reference position. Both are saved as they are changed.

import { noteEditor } from "./note.js";
import { post, reasonFor } from "./server.js";

// Tags are sent when their field is left, which leaving the page does not do.
addEventListener("beforeunload", (event) => {
  const field = document.activeElement;
  if (!field.matches(".editor input") || field.value === field.defaultValue) return;
  field.onchange();
  event.preventDefault();
});

// The returned function shows a position in the editor.
export function referenceEditor(box) {
  const [tags, note, status] = ["input", "textarea", "[role=status]"].map((selector) => box.querySelector(selector));
  const showNote = noteEditor(note, status, "positions/note");
  let shown = null;

  tags.onchange = async () => {
    const [edited, typed] = [shown, tags.value];
    try {
      const answer = await (await post("positions/tags", { reference: edited.reference, tags: typed, before: edited.tags })).json();
      edited.tags = answer.tags;
      if (edited !== shown) return;
      tags.defaultValue = answer.tags;
      if (tags.value === typed) tags.value = answer.tags;
      status.textContent = "Saved.";
    } catch (error) {
      status.textContent = `Not saved: ${reasonFor(error)}`;
    }
  };

  return (reference) => {
    shown = reference;
    tags.value = tags.defaultValue = reference.tags;
    showNote({ reference: reference.reference }, reference.comment);
  };
}
