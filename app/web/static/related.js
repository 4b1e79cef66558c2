// What the library has to do with the position on a screen: whether it is kept as a reference, and which are like it.

import { showStored } from "./answer.js";
import { address, element, showDrawing } from "./dom.js";
import { saveNotes } from "./note.js";
import { referenceEditor } from "./reference.js";
import { ask, onlyLatest, post, reasonFor } from "./server.js";

// The returned function takes the `position`, whose mistakes to look among as `player`, and the decision's place.
// Study, whose own answer is always a search, `showsStored` rollouts and other engines' analysis too.
export function relatedPanel(box, { showsStored = false, noteToKeep = () => "" } = {}) {
  const part = (name) => box.querySelector(`[data-part=${name}]`);
  const [nextLookUp, nextSearch] = [onlyLatest(), onlyLatest()];
  const edit = referenceEditor(part("editor"));
  let shown = null;

  function drawKept(kept) {
    if (showsStored) showStored(part("stored"), { stored: kept.stored });
    part("keep").hidden = Boolean(kept.reference);
    part("kept").hidden = !kept.reference;
    if (!kept.reference) return;
    part("name").textContent = `Kept as P${kept.reference}`;
    edit(kept);
  }

  // Failures are left to the screen's own requests to report.
  async function lookUp() {
    const [signal, { position }] = [nextLookUp(), shown];
    await saveNotes();
    const kept = await post("positions/kept", { position }, signal).then((reply) => reply.json()).catch(() => ({}));
    if (!signal.aborted) drawKept(kept);
  }

  async function findSimilar() {
    const signal = nextSearch();
    part("found").replaceChildren();
    if (!part("similar").open) return;
    part("among").textContent = "Looking…";
    const { source, ...asked } = shown;
    try {
      const { player, found } = await (await post("similar", asked, signal)).json();
      const among = `${player ? `the mistakes of ${player} and ` : ""}the reference positions`;
      part("among").textContent = found.length ? `The nearest first, among ${among}.` : "The library has no other mistake or reference position yet.";
      part("found").replaceChildren(...found.map(cardFor));
    } catch (error) {
      if (!signal.aborted) part("among").textContent = reasonFor(error);
    }
  }

  part("similar").ontoggle = findSimilar;
  part("keep").onclick = async () => {
    const signal = nextLookUp();
    const kept = await ask("positions/keep", { position: shown.position, source: shown.source, note: noteToKeep() });
    if (!kept || signal.aborted) return;
    drawKept(kept);
    part("editor").querySelector("input").focus();
  };

  return (decision) => {
    box.hidden = !decision;
    if (JSON.stringify(decision) === JSON.stringify(shown)) return;
    shown = decision;
    if (!decision) return void [nextLookUp(), nextSearch()];
    drawKept({});
    lookUp();
    findSimilar();
  };
}

function cardFor({ board, question, story, mark, note, match, step, player, position }) {
  const href = match ? address("review", { match, step, player }) : address("study", { position });
  const card = element("a", { href });
  showDrawing(card, board);
  card.append(element("b", {}, question), element("small", { className: mark ?? "" }, story), element("small", { className: "brief" }, note ?? ""));
  return card;
}
