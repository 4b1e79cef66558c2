"""The trials that one candidate of a rollout has had, and their sums."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.equities import cubeless_equity
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.hints import Probabilities, to_probabilities
from barpoint.engine.rules.position import Position

from .blocks import Span, Start


class Block(NamedTuple):
    equities: Floats  # by trial
    chance_totals: Floats
    chance_products: Floats  # summed over trials


@dataclass
class Candidate:
    """A play, or one side of a cube decision. Equities and chances are for the player on roll at the root."""

    start: Start
    path: int | None = None  # of a play
    played: dict[Span, Block] = field(default_factory=dict)  # in this run or an earlier one; not all need count
    # Of the blocks that have been counted:
    equities: Floats = field(default_factory=lambda: np.zeros(0))
    chance_totals: Floats = field(default_factory=lambda: np.zeros(OUTCOMES))
    chance_products: Floats = field(default_factory=lambda: np.zeros((OUTCOMES, OUTCOMES)))
    stopped: bool = False

    @property
    def trials(self) -> int:
        return len(self.equities)

    @property
    def equity(self) -> float:
        return float(self.equities.mean())

    @property
    def error(self) -> float:
        return standard_error(self.equities)

    @property
    def probabilities(self) -> Probabilities:
        return to_probabilities(np.maximum(self.chance_totals, 0)[None] / self.trials)[0]

    def count(self, span: Span) -> None:
        equities, totals, products = self.played[span]
        self.equities = np.concatenate([self.equities, equities])
        self.chance_totals += totals
        self.chance_products += products

    def cubeless_errors(self, position: Position) -> tuple[float, float, float, float, float, float]:
        """The standard errors of the probabilities, and of the cubeless equity that follows from them."""
        mean = self.chance_totals / self.trials
        covariance = (self.chance_products / self.trials - np.outer(mean, mean)) / max(self.trials - 1, 1)
        figures = np.array([(*each, cubeless_equity(position, each)) for each in to_probabilities(np.eye(OUTCOMES))])
        return tuple(np.sqrt(np.diag(figures.T @ covariance @ figures).clip(min=0)).tolist())

    def lead_over(self, other: "Candidate") -> Floats:
        """The lead in each trial that both candidates have played, with the same dice."""
        shared = min(self.trials, other.trials)
        return self.equities[:shared] - other.equities[:shared]


def standard_error(samples: Floats) -> float:
    return float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else math.inf
