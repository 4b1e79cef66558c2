import { address, byId, cell, element, option, rating, showProgress } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { saveNotes } from "./note.js";
import { showNotes } from "./note-list.js";
import { ask, inTurn, onlyLatest, pause, post, reasonFor } from "./server.js";

const POLL_MS = 700;
const PAGE = 50;
const CONDITIONS = { whole: "", unfinished: "Unfinished", damaged: "The record is damaged" };

const state = { matches: [], players: [], waiting: 0, mostWaiting: 0, uploads: [], shown: PAGE };
const nextSignal = onlyLatest();
const queue = inTurn();
const namesForm = byId("names").querySelector("form");

async function refresh() {
  const signal = nextSignal();
  let polls = 0;
  await saveNotes();
  for (let answer; (answer = await ask("library", {}, signal)); await pause(POLL_MS)) {
    const changed = (name) => JSON.stringify(answer[name]) !== JSON.stringify(state[name]);
    const [matchesChanged, playersChanged] = [changed("matches"), changed("players")];
    Object.assign(state, answer, { mostWaiting: answer.waiting && Math.max(answer.waiting, state.mostWaiting) });
    if (matchesChanged || playersChanged) drawMatches();
    if (playersChanged) drawNames();
    if (!polls++) showNotes(state.matches.reduce((sum, match) => sum + match.notes, 0));
    drawWork();
    if (!state.waiting) return;
  }
}

function upload(files) {
  location.hash = "library";
  if (state.uploads.every((each) => each.outcome)) state.uploads = [];
  for (const file of files) {
    const entry = { name: file.name, outcome: null, notes: [], failed: false };
    state.uploads.push(entry);
    queue(async () => {
      try {
        Object.assign(entry, await (await post(`library/add?${new URLSearchParams({ name: file.name })}`, file)).json());
      } catch (error) {
        Object.assign(entry, { outcome: reasonFor(error), failed: true });
      }
      drawUploads();
      if (entry === state.uploads.at(-1) && !byId("library").hidden) refresh();
    });
  }
  drawUploads();
}

async function change(path, body) {
  if (await ask(`library/${path}`, body)) refresh();
}

function drawWork() {
  const read = state.uploads.filter((each) => each.outcome).length;
  const isReading = read < state.uploads.length;
  const begun = state.matches.reduce((sum, match) => sum + (match.share_done ?? 0), 0);
  const [words, bar] = byId("library-work").children;
  byId("library-work").hidden = !isReading && !state.waiting;
  words.textContent = isReading ? `Reading file ${read + 1} of ${state.uploads.length}` : `Analysing: ${state.waiting} to go`;
  showProgress(bar, isReading ? read / state.uploads.length : 1 - (state.waiting - begun) / state.mostWaiting);
}

function drawUploads() {
  const item = ({ name, outcome, notes, failed }) =>
    element("li", { className: failed ? "bad" : "" }, `${name}: ${outcome}`, ...notes.map((note) => element("small", {}, note)));
  const read = state.uploads.filter((each) => each.outcome).sort((first, second) => second.failed - first.failed);
  byId("uploads").replaceChildren(...read.map(item));
  drawWork();
}

function drawMatches() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const namesOf = new Map(state.players.map(({ name, other_names }) => [name, [name, ...other_names]]));
  const text = ({ player0, player1, date, event, source, condition }) =>
    [namesOf.get(player0), namesOf.get(player1), date, event, source, condition].join(" ").toLowerCase();
  const found = state.matches.filter((match) => words.every((word) => text(match).includes(word)));
  byId("matches").hidden = !state.matches.length;
  byId("matches").querySelector("h2").textContent = `${found.length} ${found.length === 1 ? "match" : "matches"}`;
  byId("more").hidden = found.length <= state.shown;
  // A row is kept while it is the same, or a click on it would be lost whenever progress is drawn.
  const body = byId("matches").querySelector("tbody");
  const rows = found.slice(0, state.shown).map(matchRow);
  rows.forEach((row, at) => {
    const old = body.children[at];
    if (!old) body.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
  while (body.children.length > rows.length) body.lastChild.remove();
}

function matchRow(match) {
  const title = `${match.player0} ${match.score0} – ${match.score1} ${match.player1}`;
  const points = match.length ? `${match.length} ${match.length > 1 ? "points" : "point"}` : "money";
  const length = match.variation === "nackgammon" ? `${points}, Nackgammon` : points;
  const ratings = [match.pr0, match.pr1].map((pr) => rating(pr)).join(" / ");
  const copies = match.copies > 1 ? `${match.copies} copies` : "";
  const notes = match.notes ? `${match.notes} ${match.notes > 1 ? "notes" : "note"}` : "";
  const lost = new Intl.ListFormat("en-GB").format(["analysis", copies, notes].filter(Boolean));
  const remove = () => confirm(`Delete ${title}, with its ${lost}?`) && change("delete", { match: match.id });
  return element(
    "tr",
    {},
    cell(
      "text name",
      element("a", { href: address("review", { match: match.id }) }, title),
      element("small", { className: "narrow" }, `${match.date}, ${length}`),
      element("small", { className: match.failure ? "bad" : "" }, match.failure ?? match.event ?? match.source),
      element("small", { className: match.damage ? "doubtful" : "", title: match.damage ?? "" }, CONDITIONS[match.condition]),
      element("small", {}, [copies, notes].filter(Boolean).join(", ")),
    ),
    cell("text wide", match.date),
    cell("text wide", length),
    cell("", match.share_done === null ? ratings : "waiting"),
    cell("", element("button", { className: "quiet", ariaLabel: `Delete ${title}`, title: "Delete", onclick: remove }, "✕")),
  );
}

function drawNames() {
  byId("names").hidden = !state.players.length;
  const options = () => state.players.map(({ name }) => option(name));
  namesForm.elements.player.replaceChildren(...options());
  namesForm.elements.other.replaceChildren(option("", "Choose a name"), ...options());
  const item = (name, player) =>
    element("li", {}, `${name} counts as ${player} `, element("button", { onclick: () => change("separate", { name }) }, "Separate"));
  const joined = state.players.flatMap((player) => player.other_names.map((name) => item(name, player.name)));
  byId("names").querySelector("ul").replaceChildren(...joined);
}

export const open = refresh;
export const close = nextSignal;

acceptDrops(upload);
byId("files").onchange = ({ target }) => {
  upload([...target.files]);
  target.value = "";
};
byId("search").oninput = drawMatches;
byId("more").onclick = () => {
  state.shown += PAGE;
  drawMatches();
};
namesForm.onsubmit = (event) => {
  event.preventDefault();
  const { player, other } = namesForm.elements;
  if (!other.value) return;
  const names = [player.value, other.value];
  const haveMet = state.matches.some(({ player0, player1 }) => player0 !== player1 && names.includes(player0) && names.includes(player1));
  if (haveMet && !confirm(`${player.value} and ${other.value} have played each other. Count them as one player all the same?`)) return;
  change("join", { name: player.value, other: other.value });
};
