// Study's box for an ID. It holds the position on the board, unless something else is being typed.

import { byId } from "./dom.js";

const box = byId("paste").elements.position;
// The text that is on the board, or on its way there.
let accepted = "";

export function showId(id) {
  if (box.value === box.defaultValue) accepted = box.value = box.defaultValue = id;
}

// `onPosition` resolves to whether the position could be shown. `onSame` is for Show with nothing new in the box.
export function watchPastes(onPosition, onSame) {
  async function submit() {
    const text = (box.defaultValue = box.value);
    if (text === accepted || !text.trim()) return onSame();
    accepted = text;
    if (!(await onPosition(readLink(text))) && accepted === text) accepted = "";
  }

  byId("paste").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  box.onfocus = () => box.select();
  box.onchange = () => box.value !== box.defaultValue && submit();
  box.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    submit();
  };
  addEventListener("paste", (event) => {
    if (byId("study").hidden || event.target.closest?.("#settings, #study-related")) return;
    event.preventDefault();
    [box.value, accepted] = [event.clipboardData.getData("text"), ""];
    submit();
  });
}

// The page's own link names a position and an effort.
function readLink(text) {
  const query = text.match(/#study\?(\S+)/)?.[1];
  return { position: text, ...Object.fromEntries(new URLSearchParams(query)) };
}
