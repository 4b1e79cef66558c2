// What Study has found out about each position that it has shown, so that going back to one loses nothing.

const MOST_KEPT = 200;
const kept = new Map();

class Findings {
  answers = {}; // of finished searches, by effort
  effort = null; // of the one that is shown
  partial = null; // the answer of a search that was not finished
  rollout = null;
  showsRollout = false;
  figure = null;
  ticked = new Set();
  draft = null; // of a set-up

  constructor(position) {
    this.position = position;
  }

  get searched() {
    return this.answers[this.effort] ?? this.partial;
  }

  get shown() {
    return (this.showsRollout && this.rollout) || this.searched;
  }

  get listedPlays() {
    return (this.searched?.choices ?? []).filter((choice) => choice.is_play).map((choice) => choice.label);
  }

  // The best play and those that were rolled out before stay in, so that the first of the table is never a worse one.
  get playsToRollOut() {
    const listed = this.listedPlays;
    const wanted = this.ticked.size ? [...listed.slice(0, 1), ...this.ticked] : listed;
    return [...new Set([...(this.rollout?.plays ?? []), ...wanted])];
  }

  hasRolledOut(plays) {
    return Boolean(this.rollout) && plays.every((play) => this.rollout.plays.includes(play));
  }

  // `request` is what the server was asked, and the rest is one line of its answer.
  add({ effort, plays }, { answer, partial, rollout, figure }) {
    if (partial) this.partial = partial;
    if (figure) this.figure = figure;
    if (answer) Object.assign(this, { answers: { ...this.answers, [effort]: answer }, effort, showsRollout: false });
    // A rollout that has gained a play counts from its first trial again, and has no news until it is level.
    if (!rollout || (rollout.trials < (this.rollout?.trials ?? 0) && !rollout.is_finished)) return;
    const scope = this.listedPlays.every((play) => plays.includes(play)) ? "" : " The other plays were not ticked.";
    this.rollout = { ...rollout, detail: rollout.detail + scope, plays };
  }
}

export const knownPosition = (id) => kept.get(id)?.position;

export function findingsOn(position) {
  const findings = kept.get(position.id) ?? new Findings(position);
  kept.delete(position.id);
  kept.set(position.id, findings);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return findings;
}
