"""A player's totals over reviewed decisions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from barpoint.engine.marks import MARK_NAMES
from barpoint.engine.verdict import CubeError, Verdict

from .review import TRIVIAL

_Z = 1.96
# The upper end of a PR's interval allows for one more loss of this size than was seen.
_UNSEEN_LOSS = 0.2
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
    squared_loss: float = 0.0  # the sum of each loss's square
    best_found: int = 0  # of the PR's decisions

    @property
    def pr(self) -> float:
        """XG's performance rating."""
        return 500 * self.loss / max(self.pr_decisions, 1)

    @property
    def pr_interval(self) -> tuple[float, float] | None:
        """The 95% interval of the PR that the player would have in the long run.

        A few large losses make most of the sum, so this is Fay and Feuer's gamma interval for a weighted count.
        """
        if not self.pr_decisions:
            return None
        low = _gamma_quantile(self.loss, self.squared_loss, -_Z)
        high = _gamma_quantile(self.loss + _UNSEEN_LOSS, self.squared_loss + _UNSEEN_LOSS**2, _Z)
        return 500 * low / self.pr_decisions, 500 * high / self.pr_decisions

    @property
    def best_share(self) -> float | None:
        return self.best_found / self.pr_decisions if self.pr_decisions else None

    @property
    def error_rate(self) -> float:
        """gnubg's, in millipoints per decision."""
        return 1000 * self.loss / max(self.counted_decisions, 1)

    def add(self, verdict: Verdict) -> None:
        self.loss += verdict.loss or 0
        self.pr_decisions += verdict.counts_for_pr
        self.counted_decisions += verdict.counts_for_error_rate
        self.squared_loss += (verdict.loss or 0) ** 2
        self.best_found += verdict.counts_for_pr and (verdict.loss or 0) < TRIVIAL


@dataclass
class ErrorCount:
    count: int = 0
    loss: float = 0.0

    def add(self, count: int, loss: float) -> None:
        self.count += count
        self.loss += loss


@dataclass
class Rating:
    name: str
    overall: Tally = field(default_factory=Tally)
    checker: Tally = field(default_factory=Tally)
    cube: Tally = field(default_factory=Tally)
    marks: dict[str, int] = field(default_factory=lambda: dict.fromkeys(MARK_NAMES, 0))
    luck: float = 0.0
    rolls: int = 0
    resignation_loss: float = 0.0  # which none of the tallies counts
    cube_errors: dict[CubeError, ErrorCount] = field(default_factory=lambda: {each: ErrorCount() for each in CubeError})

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
            if verdict.cube_error:
                self.cube_errors[verdict.cube_error].add(1, verdict.loss or 0)
            if verdict.mark:
                self.marks[verdict.mark] += 1
            if verdict.luck is not None:
                self.luck += verdict.luck
                self.rolls += 1
        return self


def _gamma_quantile(mean: float, variance: float, deviations: float) -> float:
    """By Wilson and Hilferty's approximation, in which the cube root is normal."""
    if not variance:
        return 0.0
    spread = variance / (9 * mean**2)
    return mean * max(1 - spread + deviations * math.sqrt(spread), 0) ** 3


def grade_of(error_rate: float) -> str:
    return next((grade for below, grade in _GRADES if error_rate < below), "Awful!")


def worst_first(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """The decisions that earned a mark."""
    return sorted((verdict for verdict in verdicts if verdict.mark), key=lambda verdict: -(verdict.loss or 0))
