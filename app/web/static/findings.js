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
    return this.showsRollout ? this.rollout : this.searched;
  }

  get listedPlays() {
    return (this.searched?.choices ?? []).filter((choice) => choice.is_play).map((choice) => choice.label);
  }

  get playsToRollOut() {
    const ticked = this.listedPlays.filter((play) => this.ticked.has(play));
    return ticked.length ? ticked : this.listedPlays;
  }

  hasRolledOut(plays) {
    return this.rollout?.plays === [...plays].sort().join();
  }

  // `request` is what the server was asked, and the rest is one line of its answer.
  add({ effort, plays }, { answer, partial, rollout, figure }) {
    if (partial) this.partial = partial;
    if (figure) this.figure = figure;
    if (answer) Object.assign(this, { answers: { ...this.answers, [effort]: answer }, effort, showsRollout: false });
    if (!rollout) return;
    this.showsRollout = true;
    // A rollout that begins again repeats its trials, so it has no news until it passes the last one.
    if (this.hasRolledOut(plays) && rollout.trials <= this.rollout.trials) return;
    const scope = plays.length < this.listedPlays.length ? " Only the ticked plays are compared." : "";
    this.rollout = { ...rollout, detail: rollout.detail + scope, plays: [...plays].sort().join() };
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
