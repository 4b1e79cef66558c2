import { showAnswer } from "./answer.js";
import { offerMoves } from "./checkers.js";
import { address, byId, showButtons, showDrawing } from "./dom.js";
import { forgetRoll } from "./explanation.js";
import { POLL_MS, filtersFor, showFilters, showWaiting, watchFilters } from "./filters.js";
import { relatedPanel } from "./related.js";
import { Refusal, ask, onlyLatest, pause, quietly } from "./server.js";

// A card goes from `question` to `answer`. Without a card, there is nothing to ask just now.
const state = { query: {}, queue: null, card: null, question: null, answer: null, busy: false };
const nextSignal = onlyLatest();
const nextWatch = onlyLatest();
const showRelated = relatedPanel(byId("drill-related"));
const playerOf = (card) => (card.match ? state.queue.player : "you");

async function request(path, body) {
  const signal = nextSignal();
  byId("drill").ariaBusy = state.busy = true;
  const answer = await ask(path, body, signal);
  if (signal.aborted) return null;
  byId("drill").ariaBusy = state.busy = false;
  // The card's match may have been deleted, or analysed again.
  if (!answer && path !== "drill") {
    say("This one cannot be asked", "", [["next", "Next"]]);
    byId("give-up").hidden = true;
  }
  return answer;
}

// Another tab or a command may change the library, and analysis finds new mistakes.
async function watchQueue(signal) {
  for (;;) {
    await pause(showWaiting(byId("drill-waiting"), state.queue) ? POLL_MS : 2 * POLL_MS);
    if (signal.aborted) return;
    if (document.hidden || state.busy) continue;
    const { card, query } = state;
    const isGone = card && !state.answer && (await quietly("drill/question", card)) instanceof Refusal;
    const queue = await quietly("drill", filtersFor(query));
    if (signal.aborted) return;
    if (queue instanceof Error || state.busy || card !== state.card) continue;
    if (!isGone && JSON.stringify(queue) === JSON.stringify(state.queue)) continue;
    // If this succeeds, its own watcher takes over.
    if (isGone || (queue.first && !card)) {
      await open(query);
      continue;
    }
    state.queue = queue;
    showFilters(byId("drill-filters"), query, queue);
    if (card) drawCounts();
    else draw();
  }
}

export async function open(query) {
  const queue = await request("drill", filtersFor(query));
  if (!queue) return;
  showFilters(byId("drill-filters"), query, queue);
  Object.assign(state, { query, queue, card: null, question: null, answer: null });
  watchQueue(nextWatch());
  if (queue.first) pose({ ...queue.first, moves: [] });
  else draw();
}

export function close() {
  showRelated(null);
  nextSignal();
  nextWatch();
}

export function onKey(event) {
  if (event.key === "u" && state.card?.moves.length && !state.answer) choose("undo");
}

async function pose(card) {
  const question = await request("drill/question", card);
  if (!question) return;
  Object.assign(state, { card: { ...card, position: question.position }, question });
  draw();
}

async function choose(action) {
  const { card, busy } = state;
  if (busy) return;
  if (action === "next") return open(state.query);
  if (action === "undo") return pose({ ...card, moves: card.moves.slice(0, -1) });
  const answer = await request("drill/answer", { ...card, act: action });
  if (!answer) return;
  state.answer = answer;
  draw();
}

function drawCounts() {
  const { queue } = state;
  byId("drill-counts").textContent = `${queue.due} due, ${queue.new} new, ${queue.later} for later`;
}

function draw() {
  const { queue, card, question, answer } = state;
  drawCounts();
  byId("drill-stakes").textContent = question && !answer ? `For ${playerOf(card)}: ${question.stakes}` : "";
  byId("give-up").hidden = !card || Boolean(answer);
  byId("drill-answer").hidden = byId("drill-links").hidden = !answer;
  forgetRoll(byId("drill-answer"));
  showRelated(answer && { position: answer.position, player: queue.player, source: "Drill", match: card.match, step: card.step });
  if (answer) drawAnswer();
  else if (card) drawQuestion();
  else drawRest();
  if (byId("drill-filters").contains(document.activeElement)) return;
  // Of a cube's choices none is focused, since an Enter meant for "Next" would answer the question.
  const next = byId("drill").querySelector(".spot[role=button], #drill-buttons .primary") ?? byId("drill-status");
  next.focus({ preventScroll: true });
}

function say(title, status, buttons, { className = "", primary = true } = {}) {
  Object.assign(byId("drill-title"), { textContent: title, className });
  byId("drill-status").textContent = status;
  showButtons(byId("drill-buttons"), buttons, choose, { primary });
}

function drawQuestion() {
  const { card, question } = state;
  const board = showDrawing(byId("drill-board"), question.board);
  const onMove = (move) => state.busy || pose({ ...card, moves: [...card.moves, move] });
  if (question.moves.length) offerMoves(board, question, onMove);
  say("What would you do?", question.status, question.buttons, { primary: card.moves.length > 0 });
}

function drawAnswer() {
  const { card, answer } = state;
  const status = `${answer.history} It comes back ${fromNow(answer.due)}.`;
  say(answer.result, status, [["next", "Next"]], { className: answer.mark ? "bad" : "good" });
  showAnswer(byId("drill-answer"), byId("drill-board"), answer, { who: playerOf(card) });
  byId("drill-in-match").hidden = !card.match;
  byId("drill-review").href = address("review", { match: card.match, step: card.step, player: state.queue.player });
  byId("drill-study").href = address("study", { position: answer.position, effort: answer.effort });
}

function drawRest() {
  const { next_due, players, waiting, references } = state.queue;
  byId("drill-board").replaceChildren();
  if (next_due) say("All done for now", `The next one is due ${fromNow(next_due)}.`, [["next", "Look again"]]);
  else if (waiting) say("Nothing to drill yet", "", []);
  else if (references) say("Nothing to drill", "No reference position with a choice fits these filters.", []);
  else say("Nothing to drill", players.length ? "No mistake fits these filters." : "Add matches to the library, or play one.", []);
}

function fromNow(time) {
  const minutes = Math.max(1, (new Date(time) - Date.now()) / 60_000);
  const [size, unit] = [[1440, "day"], [60, "hour"], [1, "minute"]].find(([size]) => minutes >= size);
  return new Intl.RelativeTimeFormat("en").format(Math.round(minutes / size), unit);
}

byId("give-up").onclick = () => choose(null);
watchFilters(byId("drill-filters"), "drill");
