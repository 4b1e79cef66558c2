// The table of an answer. Choosing one of its rows shows that row's arrows on the board.

import { cell, chip, element, showDrawing, signed } from "./dom.js";

export function showAnswer(card, boardBox, answer, who = ["Black", "White"][answer.seat]) {
  const part = (name) => card.querySelector(`[data-part=${name}]`);

  function select(choice) {
    showDrawing(boardBox, choice.board);
    part("chances").textContent = choice.chances;
    rows.forEach((row, at) => (row.ariaCurrent = answer.choices[at] === choice));
  }

  const rows = answer.choices.map((choice) =>
    element(
      "tr",
      { tabIndex: 0, onfocus: () => select(choice), onclick: () => select(choice) },
      cell(choice.key ? `text key ${choice.key}` : "text", choice.label),
      cell("faint", choice.basis),
      cell("", signed(choice.equity)),
      cell("", choice.difference === null ? "" : signed(choice.difference)),
    ),
  );
  part("title").replaceChildren(chip(answer.seat), answer.title);
  part("detail").textContent = answer.detail;
  part("detail").className = answer.mark ?? "";
  part("stakes").textContent = `For ${who}: ${answer.stakes}`;
  part("note").textContent = answer.note;
  part("choices").replaceChildren(...rows);
  select(answer.choices.find((choice) => choice.key === "best"));
}
