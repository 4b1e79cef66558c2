// Why the best choice is better, and the 21 rolls behind that. A roll that is chosen is shown on the board.

import { element, showDrawing, signed } from "./dom.js";
import { onlyLatest, post, reasonFor } from "./server.js";

// A difference this large gets the full colour.
const LARGE_DIFFERENCE = 0.5;
const panels = new WeakMap();

class Panel {
  nextText = onlyLatest();
  nextBoard = onlyLatest();
  asked = null;
  drawnRolls = null;

  constructor(box) {
    this.box = box;
    this.rolls = box.querySelector(".rolls");
    this.rolls.ontoggle = () => this.rolls.open || this.leaveRoll();
  }

  part(name) {
    return this.box.querySelector(`[data-part=${name}]`);
  }

  // The last explanation holds the place until this one comes. An update of the same answer keeps the chosen roll.
  show({ explainable: hint, against, viewer }, boardBox, restoreBoard, isUpdate) {
    if (!isUpdate || !hint) this.forgetRoll();
    Object.assign(this, { viewer, boardBox, restoreBoard });
    const asked = JSON.stringify([hint, against]);
    if (asked !== this.asked) {
      this.asked = asked;
      const signal = this.nextText();
      Object.assign(this.box, { hidden: !hint, inert: !isUpdate });
      if (hint) this.request("explanation", { hint, against }, signal).then((explanation) => explanation && this.draw(explanation));
    }
    return this.showsARoll;
  }

  get showsARoll() {
    return this.part("replies").hasChildNodes();
  }

  async request(path, body, signal) {
    try {
      const answer = await (await post(path, body, signal)).json();
      return signal.aborted ? null : answer;
    } catch (error) {
      if (signal.aborted) return null;
      this.asked = null;
      this.draw({ paragraphs: [reasonFor(error)], rolls: [] });
      return null;
    }
  }

  draw({ paragraphs, heading, rolls }) {
    this.box.inert = false;
    this.part("paragraphs").replaceChildren(...paragraphs.map((text) => element("p", {}, text)));
    this.rolls.hidden = !rolls.length;
    this.rolls.querySelector("summary").textContent = heading;
    // Only another pair of choices has other rolls.
    if (this.drawnRolls === JSON.stringify(rolls)) return;
    this.drawnRolls = JSON.stringify(rolls);
    if (this.rolls.contains(document.activeElement)) this.rolls.querySelector("summary").focus({ preventScroll: true });
    this.leaveRoll();
    const button = (roll) => {
      const strength = Math.round(45 * Math.min(Math.abs(roll.difference) / LARGE_DIFFERENCE, 1));
      const style = `background: color-mix(in srgb, var(${roll.difference > 0 ? "--accent" : "--bad"}) ${strength}%, transparent)`;
      const onclick = ({ currentTarget }) => (currentTarget.ariaPressed === "true" ? this.leaveRoll() : this.showRoll(roll, currentTarget));
      return element("button", { style, onclick, ariaPressed: false }, roll.dice, element("small", {}, signed(roll.difference, 2)));
    };
    this.rolls.querySelector(".roll-grid").replaceChildren(...rolls.map(button));
  }

  // It opens on the worse choice, since that is where the roll hurts.
  showRoll({ plays, note }, pressed) {
    press(pressed);
    const buttons = plays.map((play) =>
      element("button", { onclick: ({ currentTarget }) => this.showPlay(play, currentTarget) }, element("small", {}, `After ${play.after}`), play.move || "No play"),
    );
    this.part("replies").replaceChildren(...buttons);
    this.part("roll-note").textContent = note;
    this.showPlay(plays.at(-1), buttons.at(-1));
  }

  async showPlay({ position, move }, pressed) {
    press(pressed);
    const shown = await this.request("explanation/roll", { position, move, viewer: this.viewer === 1 }, this.nextBoard());
    if (shown) showDrawing(this.boardBox, shown.board);
  }

  leaveRoll() {
    const wasShown = this.showsARoll;
    this.forgetRoll();
    if (wasShown) this.restoreBoard();
  }

  forgetRoll() {
    this.nextBoard();
    for (const button of this.rolls.querySelectorAll("button")) button.ariaPressed = false;
    this.part("replies").replaceChildren();
    this.part("roll-note").textContent = "";
  }
}

function press(button) {
  for (const each of button.parentNode.children) each.ariaPressed = each === button;
}

function panelOf(card) {
  const box = card.querySelector("[data-part=explanation]");
  if (!panels.has(box)) panels.set(box, new Panel(box));
  return panels.get(box);
}

// `subject` has the server's `explainable`, the play to compare the best one `against`, and the board's `viewer`.
// Returns whether the board is still taken by one of its rolls.
export const showExplanation = (card, subject, boardBox, restoreBoard, { isUpdate = false } = {}) =>
  panelOf(card).show(subject, boardBox, restoreBoard, isUpdate);

// For a screen that is about to draw something else on the board.
export const forgetRoll = (card) => panelOf(card).forgetRoll();
