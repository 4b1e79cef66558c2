import { address, byId, cell, element, queryString, rating, showDrawing } from "./dom.js";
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
  const { overall, kinds, cube_errors, chart, player, worst, waiting } = answer;
  showFilters(byId("progress-filters"), query, answer);
  byId("no-progress").hidden = Boolean(overall || waiting);
  byId("totals").hidden = byId("charts").hidden = !overall;
  byId("worst-card").hidden = !worst?.length;
  if (!overall) return;
  drawTotals(overall, { ...query, player });
  byId("chart").previousElementSibling.textContent = `${prName(query)} over time`;
  showDrawing(byId("chart"), chart);
  drawKinds(kinds, { ...query, player });
  drawCubeErrors(cube_errors, { ...query, player });
  byId("progress-quiz").href = `/quiz.html?${queryString(filtersFor({ ...query, player, opponent: answer.opponent }))}`;
  byId("progress-quiz").hidden = !kinds.some(({ can_drill }) => can_drill);
  drawWorst(worst, countMistakes(overall));
}

// A filter on size or on a cube error leaves out the other losses, but not their decisions.
function prName(query, kind) {
  const { size, cube_error } = filtersFor(query);
  if (size || cube_error) return kind ? `${kind} part` : "Part of PR";
  return kind ? `${kind} PR` : "PR";
}

const countMistakes = ({ doubtful, bad, very_bad }) => doubtful + bad + very_bad;

// The address may be the present one, which no browser follows.
function linkToWorst(count, query) {
  const onclick = () => byId("worst-card").scrollIntoView();
  return count ? element("a", { href: address("progress", { ...query, list: "worst" }), onclick }, count) : count;
}

function drawTotals(overall, query) {
  const interval = overall.pr_low === null ? "" : `${rating(overall.pr_low)} to ${rating(overall.pr_high)}`;
  const totals = {
    [prName(query)]: element("span", {}, rating(overall.pr, 2), element("small", { title: "The 95% interval" }, interval)),
    [prName(query, "Checker")]: rating(overall.checker_pr, 2),
    [prName(query, "Cube")]: rating(overall.cube_pr, 2),
    "Best plays": overall.best_share === null ? "–" : `${Math.round(100 * overall.best_share)}%`,
    Matches: element("a", { href: "#library" }, overall.matches),
    Decisions: overall.pr_decisions,
    Mistakes: linkToWorst(countMistakes(overall), query),
  };
  const tile = ([name, value]) => element("div", { className: "card" }, element("dt", {}, name), element("dd", {}, value));
  byId("totals").replaceChildren(...Object.entries(totals).map(tile));
}

function drawWorst(worst, count) {
  const row = ({ match, step, player, loss, mark, dice, played, best, opponent, date, kind }) =>
    element(
      "tr",
      {},
      cell(mark, loss.toFixed(3)),
      cell(
        "text name",
        element("a", { href: address("review", { match, step, player }) }, dice ? `${dice}: ${played}` : played),
        `, instead of ${best}`,
        element("small", {}, `Against ${opponent}, ${date}; ${kind}`),
      ),
    );
  byId("worst-card").querySelector("h2").textContent = count > worst.length ? `The worst ${worst.length} of ${count} mistakes` : `${count} ${count === 1 ? "mistake" : "mistakes, worst first"}`;
  byId("worst").replaceChildren(...worst.map(row));
}

const bar = (loss, most) => cell("text bar", element("i", { style: `width: ${most && (100 * loss) / most}%` }));
const headingRow = (...texts) => element("tr", {}, ...texts.map((text) => element("th", {}, text)));

function drawKinds(kinds, query) {
  const most = Math.max(...kinds.map(({ loss }) => loss));
  const row = ({ kind, loss, pr, can_drill, ...marks }) =>
    element(
      "tr",
      {},
      cell("text", kind),
      bar(loss, most),
      cell("", loss.toFixed(2)),
      cell("", rating(pr)),
      cell("", linkToWorst(countMistakes(marks), { ...query, kind })),
      cell("", can_drill ? element("a", { href: address("drill", { ...query, kind, list: null }) }, "Drill") : ""),
    );
  byId("kinds").replaceChildren(headingRow("", "", "Lost", prName(query), "Mistakes", ""), ...kinds.map(row));
}

function drawCubeErrors(errors, query) {
  const most = Math.max(...errors.map(({ loss }) => loss));
  const row = ({ type, name, count, marked, loss }) =>
    element("tr", {}, cell("text", name), bar(loss, most), cell("", loss.toFixed(2)), cell("", count), cell("", linkToWorst(marked, { ...query, type })));
  byId("cube-card").hidden = query.type === "checker";
  byId("cube-errors").replaceChildren(headingRow("", "", "Lost", "Errors", "Mistakes"), ...errors.map(row));
}

export const close = nextSignal;

watchFilters(byId("progress-filters"), "progress");
