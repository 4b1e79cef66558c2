// One of Study's coloured tables. Each cell leads to its own position, at the effort of the table.

import { address, cell, element } from "./dom.js";

export function showFigure(card, figure) {
  card.hidden = !figure;
  if (!figure) return;
  const heading = (text) => element("th", {}, text);
  const linked = ({ text, title, colour, position }) =>
    cell("", element("a", { href: address("study", { position, effort: figure.effort }), title, style: `background: ${colour}` }, text));
  card.querySelector("h2").textContent = figure.title;
  card.querySelector("p").textContent = figure.note;
  card.querySelector("table").replaceChildren(
    element("tr", {}, ...["", ...figure.columns].map(heading)),
    ...figure.rows.map(({ label, cells }) => element("tr", {}, heading(label), ...cells.map((each) => (each ? linked(each) : cell(""))))),
  );
}
