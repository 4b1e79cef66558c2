import { address, byId, cell, element, rating, showDrawing } from "./dom.js";
import { POLL_MS, filtersFor, showFilters, showWaiting, watchFilters } from "./filters.js";
import { ask, onlyLatest, pause } from "./server.js";

const nextSignal = onlyLatest();

export async function open(query) {
  const signal = nextSignal();
  let drawn = null;
  for (let answer; (answer = await ask("progress", filtersFor(query), signal)); await pause(POLL_MS)) {
    if (drawn !== JSON.stringify(answer)) draw(answer, query);
    if (!drawn && query.list) byId("worst-card").scrollIntoView();
    drawn = JSON.stringify(answer);
    if (!showWaiting(byId("progress-waiting"), answer)) return;
  }
}

function draw(answer, query) {
  const { overall, kinds, chart, player, worst, waiting } = answer;
  showFilters(byId("progress-filters"), query, answer);
  byId("no-progress").hidden = Boolean(overall || waiting);
  byId("totals").hidden = byId("charts").hidden = !overall;
  byId("worst-card").hidden = !worst?.length;
  if (!overall) return;
  drawTotals(overall, { ...query, player });
  showDrawing(byId("chart"), chart);
  drawKinds(kinds, { ...query, player });
  drawWorst(worst, countMistakes(overall));
}

const countMistakes = ({ doubtful, bad, very_bad }) => doubtful + bad + very_bad;

// The address may be the present one, which no browser follows.
function linkToWorst(count, query) {
  const onclick = () => byId("worst-card").scrollIntoView();
  return count ? element("a", { href: address("progress", { ...query, list: "worst" }), onclick }, count) : count;
}

function drawTotals(overall, query) {
  const totals = {
    PR: rating(overall.pr, 2),
    "Checker PR": rating(overall.checker_pr, 2),
    "Cube PR": rating(overall.cube_pr, 2),
    Matches: element("a", { href: "#library" }, overall.matches),
    Decisions: overall.pr_decisions,
    Mistakes: linkToWorst(countMistakes(overall), query),
  };
  const tile = ([name, value]) => element("div", { className: "card" }, element("dt", {}, name), element("dd", {}, value));
  byId("totals").replaceChildren(...Object.entries(totals).map(tile));
}

function drawWorst(worst, count) {
  const row = ({ match, step, loss, mark, dice, played, best, opponent, date, kind }) =>
    element(
      "tr",
      {},
      cell(mark, loss.toFixed(3)),
      cell(
        "text name",
        element("a", { href: address("review", { match, step }) }, dice ? `${dice}: ${played}` : played),
        `, instead of ${best}`,
        element("small", {}, `Against ${opponent}, ${date}; ${kind}`),
      ),
    );
  byId("worst-card").querySelector("h2").textContent = count > worst.length ? `The worst ${worst.length} of ${count} mistakes` : "Mistakes, worst first";
  byId("worst").replaceChildren(...worst.map(row));
}

function drawKinds(kinds, query) {
  const most = Math.max(...kinds.map(({ loss }) => loss));
  const row = ({ kind, loss, pr, ...marks }) =>
    element(
      "tr",
      {},
      cell("text", kind),
      cell("text bar", element("i", { style: `width: ${most && (100 * loss) / most}%` })),
      cell("", loss.toFixed(2)),
      cell("", rating(pr)),
      cell("", linkToWorst(countMistakes(marks), { ...query, kind })),
      cell("", countMistakes(marks) ? element("a", { href: address("drill", { ...query, kind, list: null }) }, "Drill") : ""),
    );
  const headings = ["", "", "Lost", "PR", "Mistakes", ""].map((text) => element("th", {}, text));
  byId("kinds").replaceChildren(element("tr", {}, ...headings), ...kinds.map(row));
}

export const close = nextSignal;

watchFilters(byId("progress-filters"), "progress");
