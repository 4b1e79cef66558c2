// What Study has found out about each position that it has shown, so that going back to one loses nothing.

const MOST_KEPT = 200;
const kept = new Map();

// `answer` is that of a finished search, at `effort`; `partial` is from one that was not finished.
export function findingsOn(id) {
  const findings = kept.get(id) ?? { answer: null, effort: null, partial: null, rollout: null, showsRollout: false, figure: null, draft: null };
  kept.delete(id);
  kept.set(id, findings);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return findings;
}

export const shownAnswer = ({ answer, partial, rollout, showsRollout }) => (showsRollout ? rollout : (answer ?? partial));
