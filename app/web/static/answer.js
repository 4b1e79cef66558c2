// The table of an answer. Choosing one of its rows shows that row's arrows on the board, and explains it.

import { cell, chip, element, showDrawing, signed } from "./dom.js";
import { showExplanation } from "./explanation.js";

const cellsOf = ({ key, label, basis, equity, difference }) => [
  cell(key ? `text key ${key}` : "text", label),
  cell("faint", basis),
  cell("", signed(equity)),
  cell("", difference === null ? "" : signed(difference)),
];

// What came with the match's file. Other engines' tables stay open from one decision to the next.
export function showStored(box, { comment, stored = [] }) {
  const ontoggle = ({ target }) => box.toggleAttribute("data-open", target.open);
  const table = ({ summary, choices, note }) =>
    element(
      "details",
      { className: "stored", open: box.hasAttribute("data-open"), ontoggle },
      element("summary", {}, summary),
      element("div", { className: "scroll" }, element("table", { className: "choices" }, ...choices.map((choice) => element("tr", {}, ...cellsOf(choice))))),
      element("p", { className: "faint note" }, note),
    );
  box.replaceChildren(element("p", { className: "comment" }, comment ?? ""), ...stored.map(table));
}

function moveFocus(event) {
  const { previousElementSibling: ArrowUp, nextElementSibling: ArrowDown } = event.currentTarget;
  const next = { ArrowUp, ArrowDown }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

// With the set `ticked`, each play can be ticked, and a later answer to the same position keeps the choice and focus.
export function showAnswer(card, boardBox, answer, { who = ["Black", "White"][answer.seat], ticked } = {}) {
  const part = (name) => card.querySelector(`[data-part=${name}]`);
  const isUpdate = ticked && card.dataset.position === answer.position;
  const keepsRoll = isUpdate && card.dataset.viewer === String(answer.viewer);
  const labelOf = (node) => (isUpdate && part("choices").contains(node) ? node.closest("tr")?.dataset.label : undefined);
  const [chosen, focused] = [labelOf(card.querySelector("tr[data-chosen]")), labelOf(document.activeElement)];
  const focusedTick = document.activeElement.matches("input");

  // Taking the focus back after an update is no choice of the user's.
  let isDrawing = true;

  function select(choice, byUser = true) {
    const rival = choice.key === "best" ? answer.choices.find(({ key }) => key === "played") : choice;
    const against = rival?.is_play ? rival.label : null;
    const drawBoard = () => showDrawing(boardBox, choice.board);
    const showsARoll = showExplanation(card, { ...answer, against }, boardBox, drawBoard, { isUpdate: keepsRoll && isDrawing });
    if (!showsARoll) drawBoard();
    part("chances").textContent = choice.chances;
    rows.forEach((row, at) => {
      row.ariaCurrent = answer.choices[at] === choice;
      // Tab leaves the table with the row still chosen, and the arrows move within it.
      row.tabIndex = answer.choices[at] === choice ? 0 : -1;
      row.toggleAttribute("data-chosen", byUser && answer.choices[at] === choice);
    });
  }

  function tick({ label, is_play }) {
    if (!ticked || !is_play) return [];
    const onchange = ({ target }) => (target.checked ? ticked.add(label) : ticked.delete(label));
    return [element("input", { type: "checkbox", checked: ticked.has(label), ariaLabel: `Roll out ${label}`, onchange })];
  }

  const rows = answer.choices.map((choice) => {
    const row = element(
      "tr",
      { tabIndex: -1, onfocus: () => isDrawing || select(choice), onclick: () => select(choice), onkeydown: moveFocus },
      ...cellsOf(choice),
      cell("tick", ...tick(choice)),
    );
    row.dataset.label = choice.label;
    return row;
  });
  const arePlays = answer.choices[0].is_play;
  Object.assign(card.dataset, { position: answer.position, viewer: answer.viewer });
  part("title").replaceChildren(chip(answer.seat), answer.title);
  part("detail").textContent = answer.detail;
  part("detail").className = answer.mark ?? "";
  part("stakes").textContent = `For ${who}: ${answer.stakes}`;
  part("note").textContent = answer.note;
  part("kind").textContent = arePlays ? "Play" : "Action";
  part("basis").textContent = answer.basis;
  part("ticks").textContent = ticked && arePlays ? "Roll out" : "";
  part("choices").replaceChildren(...rows);
  showStored(part("file-notes"), answer);

  const focusedRow = rows.find((row) => row.dataset.label === focused);
  (focusedTick ? focusedRow?.querySelector("input") : focusedRow)?.focus({ preventScroll: true });
  const kept = answer.choices.find((choice) => choice.label === chosen);
  select(kept ?? answer.choices.find((choice) => choice.key === "best"), Boolean(kept));
  isDrawing = false;
}
