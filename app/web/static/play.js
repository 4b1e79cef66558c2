import { offerMoves } from "./checkers.js";
import { ask, byId, element } from "./common.js";

const STORED_GAME = "barpoint.game";
const STORED_TUTOR = "barpoint.tutor";
const ENGINE_PAUSE_MS = 350;

const newGameForm = byId("new-game");
let game = null;
let view = null;
let latestRequest = 0;

function newGame() {
  const { points, plies } = newGameForm.elements;
  return { format_version: 1, length: Number(points.value), plies: Number(plies.value), events: [], moves: [] };
}

async function act(action, details = {}) {
  const request = ++latestRequest;
  byId("play").ariaBusy = true;
  // While the tutor's advice is up, going on must not ask for it again.
  const tutor = byId("tutor").checked && !view?.tutor;
  const pause = new Promise((done) => setTimeout(done, action === "engine" ? ENGINE_PAUSE_MS : 0));
  const [answer] = await Promise.all([ask("/api/play", { game, action, tutor, ...details }), pause]);
  if (request !== latestRequest) return;
  byId("play").ariaBusy = false;
  if (!answer) return;
  ({ game, view } = answer);
  localStorage.setItem(STORED_GAME, JSON.stringify(game));
  draw();
  if (view.engine_to_act) act("engine");
}

function actIfIdle(action, details) {
  if (byId("play").ariaBusy !== "true") act(action, details);
}

function draw() {
  const takeFocus = !newGameForm.contains(document.activeElement) || game.events.length === 1;
  // The server draws the board and escapes what it puts in it.
  byId("play-board").innerHTML = view.board;
  for (const name of ["score", "stakes", "status"]) byId(name).textContent = view[name];
  byId("advice").hidden = !view.tutor;
  byId("tutor-played").textContent = `Yours: ${view.tutor?.played}`;
  byId("tutor-best").textContent = `Better: ${view.tutor?.best}`;
  byId("study-this").hidden = !view.id;
  byId("study-this").href = `#study?${new URLSearchParams({ position: view.id })}`;
  byId("export").hidden = !view.can_export;
  byId("export").elements.game.value = JSON.stringify(game);

  const cell = (text) => element("td", { className: "text" }, text);
  byId("log").replaceChildren(...view.log.toReversed().map((row) => element("tr", {}, ...row.map(cell))));
  const buttons = view.buttons.map(([action, label], at) =>
    element("button", { className: at || action === "undo" ? "" : "primary", onclick: () => actIfIdle(action) }, label),
  );
  byId("buttons").replaceChildren(...buttons);

  if (view.moves.length) {
    const move = (source, target) => actIfIdle("move", { move: `${source}/${target}` });
    offerMoves(byId("play-board").firstElementChild, view.moves, move, takeFocus);
  } else if (takeFocus) {
    buttons[0]?.focus({ preventScroll: true });
  }
}

export function openPlay() {
  if (game) return;
  try {
    game = JSON.parse(localStorage.getItem(STORED_GAME)) ?? newGame();
  } catch {
    game = newGame();
  }
  newGameForm.elements.points.value = game.length;
  newGameForm.elements.plies.value = game.plies;
  act("look");
}

newGameForm.onsubmit = (event) => {
  event.preventDefault();
  const unfinished = view && game.events.length > 3 && (view.id || view.buttons.length);
  if (unfinished && !confirm("Give up the game in progress?")) return;
  game = newGame();
  act("look");
};

byId("tutor").checked = localStorage.getItem(STORED_TUTOR) === "true";
byId("tutor").onchange = (event) => localStorage.setItem(STORED_TUTOR, event.target.checked);

addEventListener("keydown", (event) => {
  const canUndo = !byId("play").hidden && view?.buttons.some(([action]) => action === "undo");
  if (canUndo && event.key === "u" && !event.ctrlKey && !event.metaKey) actIfIdle("undo");
});
