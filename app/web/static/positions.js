// The reference positions. The filters live in the address.

import { showStored } from "./answer.js";
import { address, byId, option, queryString, showDrawing } from "./dom.js";
import { saveNotes } from "./note.js";
import { referenceEditor } from "./reference.js";
import { rolloutControl } from "./rolling.js";
import { ask, onlyLatest } from "./server.js";

const TYPING_MS = 300;
const [paste, form, gallery] = ["paste", "filters", "cards"].map((part) => byId(`positions-${part}`));
const state = { query: {}, count: 0 };
const nextSignal = onlyLatest();
const rolledOut = new Map();
let typing = null;

export async function open({ search, tag, type, kind }) {
  state.query = Object.fromEntries(Object.entries({ search, tag, type, kind }).filter(([, value]) => value));
  await saveNotes();
  load(0);
}

export function close() {
  clearTimeout(typing);
  nextSignal();
}

async function load(skipped) {
  const answer = await ask("positions", { filters: state.query, skipped }, nextSignal());
  if (!answer) return;
  state.count = answer.count;
  if (!skipped) gallery.replaceChildren();
  const cards = answer.cards.map((shown) => busyCard(shown.reference) ?? cardFor(shown));
  gallery.append(...cards);
  if (skipped) cards[0]?.querySelector("a").focus();
  drawFilters(answer.tags);
  drawCount();
}

function drawFilters(tags) {
  const { query } = state;
  const isListed = !query.tag || tags.some(([name]) => name === query.tag);
  const options = tags.map(([name, count]) => option(name, `${name} (${count})`));
  form.elements.tag.replaceChildren(option("", "Any"), ...options, ...(isListed ? [] : [option(query.tag)]));
  for (const field of form.elements) if (field !== document.activeElement || field.name === "tag") field.value = query[field.name] ?? "";
}

function drawCount() {
  const { query, count } = state;
  const isEmpty = !count && !Object.keys(query).length;
  byId("positions-count").textContent = isEmpty ? "No reference positions yet" : `${count.toLocaleString("en")} position${count === 1 ? "" : "s"}`;
  byId("positions-none").hidden = !isEmpty;
  form.hidden = isEmpty;
  byId("positions-links").hidden = !count;
  byId("positions-more").hidden = gallery.children.length >= count;
  byId("positions-drill").href = address("drill", { source: "positions", ...query });
  byId("positions-quiz").href = `/quiz.html?${queryString({ references: true, ...query })}`;
  byId("positions-csv").href = `/positions.csv?${queryString(query)}`;
}

// A card whose rollout is running is shown again as it is, so that it can still be stopped.
const busyCard = (reference) => (rolledOut.get(reference)?.rollout.isRunning() ? rolledOut.get(reference).card : null);

function cardFor(shown) {
  const card = byId("position-card").content.firstElementChild.cloneNode(true);
  const part = (name) => card.querySelector(`[data-part=${name}]`);
  const { reference, position } = shown;
  const name = `P${reference}`;

  function drawAnswer(answer) {
    if (!answer) return;
    showDrawing(part("board"), answer.board);
    for (const text of ["best", "method", "stakes"]) part(text).textContent = answer[text];
    showStored(part("file-notes"), { stored: answer.stored });
    rollout.offer(answer.has_choice, answer.is_rolled_out);
  }

  async function remove() {
    if (!confirm(`Delete ${name}, with its tags and note?`)) return;
    await saveNotes();
    if (!(await ask("positions/delete", { reference }))) return;
    (card.nextElementSibling ?? card.previousElementSibling)?.querySelector("a").focus();
    card.remove();
    state.count -= 1;
    drawCount();
  }

  function rolloutRequest() {
    rolledOut.set(reference, { card, rollout });
    return { position };
  }

  const rollout = rolloutControl(part("rolling"), rolloutRequest, async () => drawAnswer(await ask("positions/card", { reference })));
  card.querySelector("h3").textContent = `${name}. ${shown.question}`;
  part("board").href = part("study").href = address("study", { position });
  part("board").ariaLabel = `Study ${name}`;
  Object.assign(part("delete"), { ariaLabel: `Delete ${name}`, onclick: remove });
  referenceEditor(part("editor"))(shown);
  drawAnswer(shown);
  return card;
}

function applyFilters() {
  clearTimeout(typing);
  const query = Object.fromEntries(new FormData(form));
  const link = address("positions", query);
  if (link === address("positions", state.query)) return;
  history.replaceState(null, "", link);
  open(query);
}

form.oninput = ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(applyFilters, target.name === "search" ? TYPING_MS : 0);
};
form.onsubmit = (event) => {
  event.preventDefault();
  applyFilters();
};
byId("positions-more").onclick = () => load(gallery.children.length);
paste.onsubmit = async (event) => {
  event.preventDefault();
  const { text, tags } = paste.elements;
  const sent = text.value;
  const answer = await ask("positions/paste", { text: sent, tags: tags.value }, undefined, paste);
  byId("positions-added").textContent = answer ? [`${answer.outcome}.`, ...answer.notes].join("\n") : "";
  if (!answer) return;
  // A line that was refused stays, to be corrected.
  if (text.value === sent && !answer.notes.length) text.value = "";
  open(state.query);
};
