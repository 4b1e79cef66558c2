"""A sequential test of which of two players is the stronger."""

import math
from dataclasses import dataclass
from enum import StrEnum

# Equal players are called unequal, and a difference of the margin is missed, at most this often.
ERROR_RATE = 0.05
# For a pair of games, in points, and for a pair of matches.
MONEY_OUTLIER, MATCH_OUTLIER = 3.0, 0.7

_LEAST_SAMPLES = 16
_DIFFERENT = math.log((1 - ERROR_RATE) / (ERROR_RATE / 2))
_SAME = math.log(ERROR_RATE / (1 - ERROR_RATE / 2))


class Conclusion(StrEnum):
    STRONGER = "stronger"
    WEAKER = "weaker"
    EVEN = "even"  # to within the margin
    UNDECIDED = "undecided"


@dataclass
class Sprt:
    """Two of Wald's tests, of a mean of 0 against one of plus or minus the margin, with the variance estimated."""

    margin: float
    # The variance allows for one more sample that is this far off, or a run without a rare disaster would look certain.
    outlier: float
    samples: int = 0
    verdict: Conclusion = Conclusion.UNDECIDED
    _total: float = 0.0
    _squares: float = 0.0

    def add(self, sample: float) -> None:
        self.samples += 1
        self._total += sample
        self._squares += sample * sample
        if self.samples < _LEAST_SAMPLES:
            return
        if self.log_likelihood_ratio >= _DIFFERENT:
            self.verdict = Conclusion.STRONGER if self._total > 0 else Conclusion.WEAKER
        elif self.log_likelihood_ratio <= _SAME:
            self.verdict = Conclusion.EVEN

    @property
    def is_decided(self) -> bool:
        return self.verdict != Conclusion.UNDECIDED

    @property
    def log_likelihood_ratio(self) -> float:
        """The ratio of the test on the side to which the samples lean."""
        if self.samples < 2:
            return 0.0
        variance = (self._squares - self._total**2 / self.samples + self.outlier**2) / (self.samples - 1)
        return self.margin * (abs(self._total) - self.samples * self.margin / 2) / variance

    def to_text(self, names: tuple[str, str], is_match: bool) -> str:
        first, second = names
        margin = f"{self.margin:.1%} of matches won" if is_match else f"{self.margin:g} points a game"
        verdict = {
            Conclusion.EVEN: f"{first} and {second} are even, to within {margin}",
            Conclusion.UNDECIDED: "none yet; more games are needed",
        }.get(self.verdict, f"{first} is {self.verdict} than {second}")
        return f"Verdict: {verdict} ({self.samples:,} pairs; error rates {ERROR_RATE:.0%})"

    def to_json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "pairs": self.samples,
            "margin": self.margin,
            "error_rate": ERROR_RATE,
            "log_likelihood_ratio": self.log_likelihood_ratio,
            "bounds": [_SAME, _DIFFERENT],
        }
