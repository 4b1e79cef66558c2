import { showAnswer } from "./answer.js";
import { address, byId, cell, chip, element, option, queryString, rating, showDrawing, showError, showProgress } from "./dom.js";
import { noteEditor, saveNotes } from "./note.js";
import { relatedPanel } from "./related.js";
import { rolloutControl } from "./rolling.js";
import { ask, isServerAway, onlyLatest, pause } from "./server.js";

const POLL_MS = 700;
const SWIPE_PIXELS = 40;
const RESIGNING = ["resign", "accept"];
const KEYS = {
  ArrowLeft: "back",
  ArrowRight: "forward",
  p: "previous mistake",
  n: "next mistake",
  PageUp: "previous game",
  PageDown: "next game",
  Home: "first",
  End: "last",
};

// `at` is a place in `match.steps`, and `shownAt` the last one whose answer came.
// `whose` is the seat whose mistakes to stop at, or null for both.
const state = { id: null, match: null, at: 0, shownAt: null, viewer: 1, whose: null, answer: null, ticked: new Set() };
const nextSignal = onlyLatest();
const showNote = noteEditor(byId("note"), byId("note-status"), "review/note");
const showRelated = relatedPanel(byId("review-related"), { noteToKeep: () => (state.at === state.shownAt ? byId("note").value : "") });
const rollout = rolloutControl(byId("review-rollout").lastElementChild, rolloutRequest, showCorrections);

export async function open({ match: id, step, game, move, act, player, whose, viewer }) {
  const signal = nextSignal();
  state.match = null;
  showParts(null);
  await saveNotes();
  let match;
  while ((match = await ask("review", { match: Number(id) }, signal))?.waiting) {
    showParts(match.waiting);
    if (match.waiting.failure) return;
    await pause(POLL_MS);
  }
  if (!match) return signal.aborted || showFailure();
  const seat = seatIn(String(match.players.findIndex(({ name }) => name === player)));
  Object.assign(state, { id: Number(id), match, viewer: seatIn(viewer) ?? seat ?? match.viewer, whose: seatIn(whose) ?? seat, shownAt: null });
  showParts(null);
  drawMatch();
  const isWanted = (each) => (game ? [each.game, each.move, each.act].join() === [game, move, act].join() : each.step >= Number(step ?? 0));
  goTo(Math.max(0, match.steps.findIndex(isWanted)));
}

const seatIn = (text) => (["0", "1"].includes(text) ? Number(text) : null);

// The reason has just been shown, and now takes the place of the match.
function showFailure() {
  state.match = null;
  byId("review").ariaBusy = false;
  showParts({ failure: `This match cannot be shown: ${byId("error").textContent}` });
  showError("");
}

function writeAddress() {
  const { id, match, at, whose, viewer } = state;
  const query = { match: id, step: match.steps[at].step, whose, viewer: viewer === match.viewer ? null : viewer };
  history.replaceState(null, "", address("review", query));
}

export function close() {
  nextSignal();
  showRelated(null);
}

function rolloutRequest() {
  const { id, match, whose, answer, ticked } = state;
  const by = byId("rolled").value;
  return by ? { by, filters: { match: id, player: match.players[whose]?.name } } : { position: answer.position, plays: [...ticked] };
}

function offerRollout() {
  const isOfThis = !byId("rolled").value;
  rollout.offer(!isOfThis || state.answer.has_choice, isOfThis && state.answer.is_rolled_out);
}

// A rollout changes the marks and the ratings, and may add a step to the list.
async function showCorrections() {
  const shown = state.match;
  if (byId("review").hidden || !shown) return;
  const match = await ask("review", { match: state.id });
  if (byId("review").hidden || state.match !== shown || !match?.steps) return;
  const { step } = shown.steps[state.at];
  Object.assign(state, { match, shownAt: null });
  drawMatch();
  goTo(Math.max(0, match.steps.findIndex((each) => each.step >= step)));
}

export function onKey(event) {
  const way = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!way || !state.match) return;
  event.preventDefault();
  go(way);
}

// The place that a way leads to, or -1.
function destination(way) {
  const { steps } = state.match;
  const { at, whose } = state;
  const isMistake = (step) => step.mark && (whose === null || step.seat === whose);
  const beginsGame = (step, place) => step.game !== steps[place - 1]?.game;
  const before = (test) => steps.findLastIndex((step, place) => place < at && test(step, place));
  const after = (test) => steps.findIndex((step, place) => place > at && test(step, place));
  return {
    back: at - 1,
    forward: after(() => true),
    "previous mistake": before(isMistake),
    "next mistake": after(isMistake),
    "previous game": before(beginsGame),
    "next game": after(beginsGame),
    first: 0,
    last: steps.length - 1,
  }[way];
}

const go = (way) => destination(way) >= 0 && goTo(destination(way));

async function goTo(at) {
  state.at = at;
  const { step, comment } = state.match.steps[at];
  drawPlace();
  byId("review").ariaBusy = true;
  const signal = nextSignal();
  await saveNotes();
  const answer = await ask("review/step", { match: state.id, step, viewer: state.viewer === 1 }, signal);
  if (!answer) return signal.aborted || (isServerAway() && state.shownAt !== null ? stayPut() : showFailure());
  state.shownAt = at;
  byId("review").ariaBusy = false;
  writeAddress();
  const stakes = `${answer.stakes}; ${answer.kind}`;
  const who = state.match.players[answer.seat].name;
  if (answer.position !== state.answer?.position) state.ticked.clear();
  state.answer = answer;
  showAnswer(byId("review-answer"), byId("review-board"), { ...answer, stakes, comment: "" }, { who, ticked: answer.has_choice && state.ticked });
  offerRollout();
  showRelated({ position: answer.position, player: who, source: `match ${state.id}`, match: state.id, step });
  // It may have been changed elsewhere; but if it has been saved from here meanwhile, that is the later one.
  if (state.match.steps[at].comment === comment) state.match.steps[at].comment = answer.comment;
  drawNote();
  byId("review-study").href = address("study", { position: answer.in_play, effort: answer.effort });
}

// The board still shows that step.
function stayPut() {
  // What is being typed was meant for the step that did not come, and must not run on into this one's note.
  byId("note").blur();
  state.at = state.shownAt;
  byId("review").ariaBusy = false;
  drawPlace();
}

function drawNote() {
  const step = state.match.steps[state.at];
  const sign = byId(`step-${state.at}`).querySelector(".has-note");
  const onSaved = (note) => {
    step.comment = note;
    sign.hidden = !note;
  };
  showNote({ match: state.id, game: step.game, move: step.move, act: step.act }, step.comment, onSaved);
}

function showParts(waiting) {
  for (const side of byId("review").querySelectorAll(".side")) side.hidden = !state.match;
  byId("review-waiting").hidden = !waiting;
  byId("review-waiting").firstElementChild.textContent = waiting?.failure ?? "Analysing the match…";
  byId("review-waiting").querySelector(".row").hidden = Boolean(waiting?.failure);
  showProgress(byId("review-waiting").querySelector("progress"), waiting?.share_done);
}

function drawMatch() {
  const { players, particulars, graph, games, steps, damage, comment } = state.match;
  const playerRow = ({ name, score, pr }, seat) =>
    element("tr", {}, cell("text name", chip(seat), name), cell("", score), cell("faint", `PR ${rating(pr)}`));
  byId("review-players").replaceChildren(...players.map(playerRow));
  byId("particulars").textContent = particulars;
  byId("review-damage").textContent = damage.length ? ["The record is damaged.", ...damage].join("\n") : "";
  byId("review-comment").textContent = comment;
  drawCopies();
  byId("review-report").href = `/matches/${state.id}.html`;
  byId("review-sgf").href = `/matches/${state.id}.sgf`;
  byId("whose").replaceChildren(option("", "Both players' mistakes"), ...players.map(({ name }, seat) => option(seat, `Mistakes of ${name}`)));
  byId("whose").value = state.whose ?? "";
  showDrawing(byId("review-graph"), graph);

  const rows = steps.flatMap((step, at) => {
    const heading = element("tr", {}, element("th", { className: "text", colSpan: 4 }, games[step.game - 1]));
    const row = element(
      "tr",
      { id: `step-${at}`, className: step.mark ?? "", onclick: () => goTo(at) },
      cell("faint", step.move),
      cell("text", chip(step.seat), step.dice),
      cell("text name", step.played, element("span", { className: "good has-note", title: "Has a note", hidden: !step.comment }, " ✎")),
      cell("", step.cost, step.is_rolled_out ? element("abbr", { className: "faint", title: "Rolled out" }, " R") : ""),
    );
    return step.game === steps[at - 1]?.game ? [row] : [heading, row];
  });
  byId("steps").firstElementChild.replaceChildren(...rows);
}

function drawCopies() {
  const { id, match: { copies } } = state;
  async function change(action, copy) {
    await saveNotes();
    const answer = await ask(`library/${action}`, { match: id, copy });
    if (!answer) return;
    await open({ match: id });
    if (state.id !== id) return;
    const link = element("a", { href: address("review", { match: answer.match }) }, "a match of its own");
    if (answer.match) byId("review-split").append(`What was copy ${copy} is now `, link, ".");
    (answer.match ? link : box.firstElementChild).focus();
  }
  const split = (copy) => confirm(`Count copy ${copy} as a match of its own? Any games that it shares will count twice.`) && change("split", copy);
  const button = (label, copy, onclick) => element("button", { onclick, ariaLabel: `${label}: copy ${copy}` }, label);
  const item = ({ copy, in_use, heading, lines }) =>
    element(
      "li",
      {},
      heading,
      element("small", {}, lines.join("\n")),
      element("div", { className: "row" }, in_use ? "" : button("Use", copy, () => change("use", copy)), button("Split off", copy, () => split(copy))),
    );
  const box = byId("review-copies");
  box.hidden = !copies.length;
  byId("review-split").replaceChildren();
  box.firstElementChild.textContent = `This match has ${copies.length} copies`;
  box.lastElementChild.replaceChildren(...copies.map(item));
}

function drawPlace() {
  const [list, row] = [byId("steps"), byId(`step-${state.at}`)];
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row.ariaCurrent = true;
  // scrollIntoView would move the page as well, and take the board out of sight.
  list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
  byId("review-quiz").href = `/quiz.html?${queryString({ match: state.id, player: state.match.players[state.whose]?.name })}`;
  byId("review-quiz").hidden = !state.match.steps.some(({ mark, seat, act }) => mark && (state.whose ?? seat) === seat && !RESIGNING.includes(act));
  byId("review-graph").style.setProperty("--place", state.match.steps[state.at].place / 100);
  for (const button of byId("review-controls").children) button.ariaDisabled = destination(button.dataset.go) < 0;
  // At once, since what is typed while a step loads is meant for that step.
  drawNote();
}

for (const button of byId("review-controls").children) button.onclick = () => go(button.dataset.go);
byId("whose").onchange = ({ target }) => {
  state.whose = seatIn(target.value);
  target.blur();
  writeAddress();
  drawPlace();
};
byId("rolled").onchange = ({ target }) => {
  target.blur();
  offerRollout();
};
byId("flip").onclick = () => {
  state.viewer = 1 - state.viewer;
  goTo(state.at);
};

byId("review-graph").onclick = (event) => {
  const { left, width } = byId("review-graph").firstElementChild.getBoundingClientRect();
  const distances = state.match.steps.map(({ place }) => Math.abs(left + (width * place) / 100 - event.clientX));
  goTo(distances.indexOf(Math.min(...distances)));
};

byId("review-board").onpointerdown = (press) => {
  byId("review-board").setPointerCapture(press.pointerId);
  byId("review-board").onpointerup = (release) => {
    const distance = release.clientX - press.clientX;
    if (Math.abs(distance) > SWIPE_PIXELS) go(distance < 0 ? "forward" : "back");
  };
};
