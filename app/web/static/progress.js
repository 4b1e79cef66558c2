import { address, byId, cell, element, showDrawing } from "./dom.js";
import { filtersFor, showFilters, watchFilters } from "./filters.js";
import { ask, onlyLatest } from "./server.js";

const nextSignal = onlyLatest();

export async function open(query) {
  const answer = await ask("progress", filtersFor(query), nextSignal());
  if (!answer) return;
  const { overall, kinds, chart, player } = answer;
  showFilters(byId("progress-filters"), query, answer);
  byId("no-progress").hidden = Boolean(overall);
  byId("totals").hidden = byId("charts").hidden = !overall;
  if (!overall) return;
  drawTotals(overall);
  showDrawing(byId("chart"), chart);
  drawKinds(kinds, { ...query, player });
}

function drawTotals(overall) {
  const totals = {
    PR: overall.pr.toFixed(2),
    "Checker PR": overall.checker_pr.toFixed(2),
    "Cube PR": overall.cube_pr.toFixed(2),
    Matches: overall.matches,
    Decisions: overall.pr_decisions,
    Mistakes: overall.doubtful + overall.bad + overall.very_bad,
  };
  const tile = ([name, value]) => element("div", { className: "card" }, element("dt", {}, name), element("dd", {}, value));
  byId("totals").replaceChildren(...Object.entries(totals).map(tile));
}

function drawKinds(kinds, query) {
  const most = Math.max(...kinds.map(({ loss }) => loss));
  const row = ({ kind, loss, pr, doubtful, bad, very_bad }) =>
    element(
      "tr",
      {},
      cell("text", kind),
      cell("text bar", element("i", { style: `width: ${most && (100 * loss) / most}%` })),
      cell("", loss.toFixed(2)),
      cell("", pr.toFixed(1)),
      cell("", doubtful + bad + very_bad ? element("a", { href: address("drill", { ...query, kind }) }, "Drill") : ""),
    );
  const headings = ["", "", "Lost", "PR", ""].map((text) => element("th", {}, text));
  byId("kinds").replaceChildren(element("tr", {}, ...headings), ...kinds.map(row));
}

export const close = nextSignal;

watchFilters(byId("progress-filters"), "progress");
