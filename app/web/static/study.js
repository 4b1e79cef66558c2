import { ask, byId, element, showError } from "./common.js";

const OPENING = "4HPwATDgc/ABMA 31";

const settings = byId("settings");
const pasted = byId("paste").elements.position;
// `namedItem`, because a control is called "length".
const control = (name) => settings.elements.namedItem(name);
let shown = null;
let latestRequest = 0;

const signed = (equity) => (equity < 0 ? "−" : "+") + Math.abs(equity).toFixed(3);
const percent = (chance) => (100 * chance).toFixed(1);

async function study(position, changes = {}) {
  const request = ++latestRequest;
  byId("study").ariaBusy = true;
  const answer = await ask("/api/study", { position, changes, plies: Number(control("plies").value) });
  if (request !== latestRequest) return;
  byId("study").ariaBusy = false;
  shown = answer ?? shown;
  if (shown) draw();
}

function row(tag, label, ...figures) {
  return element("tr", {}, element(tag, { className: "text" }, label), ...figures.map((text) => element(tag, {}, text)));
}

function showPlay(index) {
  const chances = shown.hint.plays?.[index]?.probabilities ?? shown.hint.probabilities;
  byId("study-board").innerHTML = shown.boards[index];
  byId("chances").textContent =
    `Wins ${percent(chances.win)}% (gammon ${percent(chances.win_gammon)}, backgammon ${percent(chances.win_backgammon)}). ` +
    `Loses ${percent(1 - chances.win)}% (${percent(chances.lose_gammon)}, ${percent(chances.lose_backgammon)}).`;
  byId("choices").querySelectorAll("tr[tabindex]").forEach((play, at) => (play.ariaCurrent = at === index));
}

function choiceRows({ plays, cube, equity }) {
  if (cube) {
    const options = { "No double": cube.no_double, "Double, take": cube.double_take, "Double, pass": cube.double_pass };
    const rows = Object.entries(options).map(([label, worth]) => row("td", label, signed(worth)));
    return [row("th", "For the doubler", "Equity"), ...rows];
  }
  if (!plays?.length) return [row("td", "Equity", signed(equity))];
  const rows = plays.map((play, at) => {
    const behind = at ? signed(play.equity - equity) : "";
    const made = row("td", play.move, play.plies, percent(play.probabilities.win), signed(play.equity), behind);
    return Object.assign(made, { tabIndex: 0, onfocus: () => showPlay(at), onclick: () => showPlay(at) });
  });
  return [row("th", "Play", "Ply", "Win %", "Equity", "Diff"), ...rows];
}

function draw() {
  byId("verdict").textContent = shown.advice[0].toUpperCase() + shown.advice.slice(1);
  if (shown.hint.plays?.length) byId("verdict").textContent = `${shown.settings.dice}: ${shown.advice}`;
  byId("study-stakes").textContent = shown.stakes;
  byId("gnubg-id").textContent = shown.hint.id;
  byId("xgid").textContent = shown.xgid;
  byId("choices").replaceChildren(...choiceRows(shown.hint));
  showPlay(0);
  for (const [name, value] of Object.entries(shown.settings)) {
    control(name)[typeof value === "boolean" ? "checked" : "value"] = value;
  }
  for (const label of settings.querySelectorAll("[data-for]")) {
    label.hidden = (label.dataset.for === "match") !== shown.settings.length > 0;
  }
  // The XGID is the one ID that carries every rule.
  if (!byId("study").hidden) history.replaceState(null, "", `#study?${new URLSearchParams({ position: shown.xgid })}`);
}

export function openStudy(position) {
  if (position || !shown) study(position ?? OPENING);
  else draw();
}

byId("paste").onsubmit = (event) => {
  event.preventDefault();
  study(pasted.value);
};
pasted.oninput = (event) => event.inputType === "insertFromPaste" && study(pasted.value);
pasted.onfocus = () => pasted.select();
pasted.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  study(pasted.value);
};

for (let value = 1; value <= 4096; value *= 2) control("cube").append(element("option", {}, value));
settings.onsubmit = (event) => event.preventDefault();
settings.onchange = ({ target }) => {
  let value = target.type === "checkbox" ? target.checked : target.value.trim();
  if (["cube", "length"].includes(target.name)) value = Number(value);
  study(shown?.xgid ?? OPENING, { [target.name]: value });
};

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(byId(button.dataset.copy)?.textContent ?? location.href);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1200);
    } catch {
      showError("The browser would not allow copying; select the text instead.");
    }
  };
}
