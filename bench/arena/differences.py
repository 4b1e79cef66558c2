"""Which of two players did better against the same opponents with the same dice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from barpoint.bench.statistics import Estimate, mean_estimate

from .results import with_interval
from .sprt import Sprt

# A player's result in each contest, by its number.
Scores = Mapping[int, float]


@dataclass(frozen=True)
class Difference:
    names: tuple[str, str]
    contests: int  # that both have played
    estimate: Estimate | None
    sprt: Sprt | None = None

    def to_json(self) -> dict[str, Any]:
        figures = {
            "names": self.names,
            "difference": self.estimate and self.estimate.value,
            "difference_interval": self.estimate and self.estimate.interval(),
            "compared": self.contests,
        }
        return figures | ({"sprt": self.sprt.to_json()} if self.sprt else {})

    def to_text(self, is_match: bool) -> str:
        form = "{:+.1%}" if is_match else "{:+.4f}"
        figure = with_interval(self.estimate, form) if self.estimate else "no games in common"
        verdict = f"\n  {self.sprt.to_text(self.names, is_match)}" if self.sprt else ""
        return "  {} less {}: ".format(*self.names) + figure + verdict


def paired_difference(names: tuple[str, str], rounds: Sequence[tuple[Scores, Scores]]) -> Difference:
    """There is a round for each opponent. All games with the same dice are one observation, whoever played them."""
    gaps = [
        (number // 2, first[number] - second[number])
        for first, second in rounds
        for number in sorted(first)
        if number in second
    ]
    estimate = mean_estimate([gap for _, gap in gaps], [pair for pair, _ in gaps]) if gaps else None
    return Difference(names, len(gaps), estimate)


def all_differences(names: Sequence[str], rounds: Sequence[Sequence[Scores]]) -> list[Difference]:
    """Each round has the scores of every player. The first two players' difference comes first."""
    return [
        paired_difference((names[one], names[other]), [(scores[one], scores[other]) for scores in rounds])
        for one, other in combinations(range(len(names)), 2)
    ]


@dataclass(frozen=True)
class Comparison:
    differences: Sequence[Difference]
    opponents: Sequence[str]
    is_match: bool
    luck_counted: bool
    is_finished: bool

    def to_json(self) -> dict[str, Any]:
        pairs = [difference.to_json() for difference in self.differences]
        return pairs[0] | {"opponents": list(self.opponents), "pairs": pairs, "interrupted": not self.is_finished}

    def to_text(self) -> str:
        figure = ("luck-adjusted " if self.luck_counted else "") + ("matches won" if self.is_match else "points a game")
        heading = f"Difference in {figure} against {' and '.join(self.opponents)}, paired (95% intervals in brackets)"
        return "\n".join([heading, *(difference.to_text(self.is_match) for difference in self.differences)])
