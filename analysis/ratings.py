"""A player's totals over reviewed decisions."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from barpoint.engine.verdict import Verdict

# gnubg's words for error rates below these.
_GRADES = (
    (2, "Supernatural"),
    (5, "World class"),
    (8, "Expert"),
    (12, "Advanced"),
    (18, "Intermediate"),
    (26, "Casual player"),
    (35, "Beginner"),
)


@dataclass
class Tally:
    loss: float = 0.0
    pr_decisions: int = 0
    counted_decisions: int = 0

    @property
    def pr(self) -> float:
        """XG's performance rating."""
        return 500 * self.loss / max(self.pr_decisions, 1)

    @property
    def error_rate(self) -> float:
        """gnubg's, in millipoints per decision."""
        return 1000 * self.loss / max(self.counted_decisions, 1)

    def add(self, verdict: Verdict) -> None:
        self.loss += verdict.loss or 0
        self.pr_decisions += verdict.counts_for_pr
        self.counted_decisions += verdict.counts_for_error_rate


@dataclass
class Rating:
    name: str
    overall: Tally = field(default_factory=Tally)
    checker: Tally = field(default_factory=Tally)
    cube: Tally = field(default_factory=Tally)
    marks: dict[str, int] = field(default_factory=lambda: {"doubtful": 0, "bad": 0, "very bad": 0})
    luck: float = 0.0
    rolls: int = 0
    resignation_loss: float = 0.0  # which none of the tallies counts

    @property
    def luck_rate(self) -> float:
        """In millipoints per roll."""
        return 1000 * self.luck / max(self.rolls, 1)

    @property
    def grade(self) -> str:
        if not self.overall.counted_decisions:
            return "Unrated"
        # Nobody is supernatural who throws games away.
        rate = self.overall.error_rate + 1000 * self.resignation_loss / self.overall.counted_decisions
        return grade_of(rate)

    def add(self, verdicts: Iterable[Verdict]) -> "Rating":
        for verdict in verdicts:
            if verdict.is_resignation:
                self.resignation_loss += verdict.loss or 0
            else:
                self.overall.add(verdict)
                (self.cube if verdict.hint.cube else self.checker).add(verdict)
            if verdict.mark:
                self.marks[verdict.mark] += 1
            if verdict.luck is not None:
                self.luck += verdict.luck
                self.rolls += 1
        return self


def grade_of(error_rate: float) -> str:
    return next((grade for below, grade in _GRADES if error_rate < below), "Awful!")


def worst_first(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """The decisions that earned a mark."""
    return sorted((verdict for verdict in verdicts if verdict.mark), key=lambda verdict: -(verdict.loss or 0))
