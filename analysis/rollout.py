"""Rolls out the best plays or the cube action, a block of trials at a time, until the answer is clear."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.hints import CubeAction, Probabilities, to_probabilities
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.search.trials import BLOCK, Trials, TrialSettings
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .blocks import Start, play_trials

# Looking after every block gives chance many tries, so "clear" is stricter than the usual two errors.
_CLEAR_ERRORS = 3
_LEAST_TRIALS = 2 * BLOCK


@dataclass
class Candidate:
    """A play, or one side of a cube decision. Equities and chances are for the player on roll at the root."""

    start: Start
    path: int | None = None  # of a play
    equities: Floats = field(default_factory=lambda: np.zeros(0))  # by trial
    chance_totals: Floats = field(default_factory=lambda: np.zeros(6))
    chance_products: Floats = field(default_factory=lambda: np.zeros((6, 6)))  # summed over trials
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

    def errors_of(self, figures: Floats) -> Floats:
        """The standard error of each column's mean, given its value for each outcome."""
        mean = self.chance_totals / self.trials
        covariance = self.chance_products / self.trials - np.outer(mean, mean)
        return np.sqrt(np.maximum(np.diag(figures.T @ covariance @ figures), 0) / max(self.trials - 1, 1))

    def lead_over(self, other: "Candidate") -> Floats:
        """By trial, over those that both have played with the same dice."""
        shared = min(self.trials, other.trials)
        return self.equities[:shared] - other.equities[:shared]


def standard_error(samples: Floats) -> float:
    return float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else math.inf


def _is_clear(differences: Floats) -> bool:
    return abs(float(differences.mean())) > _CLEAR_ERRORS * standard_error(differences)


class Rollout:
    def __init__(
        self,
        engine: Engine,
        position: Position,
        top: int = 3,
        cubeless: bool = False,
        results: list[bytes] | None = None,
    ) -> None:
        """With dice, rolls out the plays that lead to `results`, or else the `top` ones at 2-ply."""
        self.position = position
        self.cubeless = cubeless and not position.doubled
        self._weights = engine.weights
        stake = stake_of(position, self.cubeless)
        self._table, self._beavers = StakeTable([stake]), stake.beavers
        self.decision = Decision.ROLL if self.cubeless and not position.dice else position.decision
        if position.dice:
            legal = legal_results(position.board, position.dice)
            boards = results or [play.board for play in engine.hint(position, 2, top, cubeless).plays] or list(legal)
            self.candidates = [
                Candidate(Start(board, stake.flipped(), True), legal[board]) for board in dict.fromkeys(boards)
            ]
        else:
            stakes = [stake] if self.decision == Decision.ROLL else [stake, stake.taken()]
            self.candidates = [Candidate(Start(position.board, each, False)) for each in stakes]

    @property
    def ranked(self) -> list[Candidate]:
        """Plays best first, those that stayed in to the end ahead of those dropped."""
        played = [candidate for candidate in self.candidates if candidate.trials]
        return sorted(played, key=lambda c: (-c.trials, -c.equity)) if self.position.dice else played

    @property
    def cube(self) -> CubeAction | None:
        if self.decision not in (Decision.DOUBLE, Decision.TAKE) or not self.ranked:
            return None
        no_double, double_take = self.candidates
        return CubeAction(no_double.equity, double_take.equity, beavers=self._beavers)

    @property
    def stopped_early(self) -> bool:
        return all(candidate.stopped for candidate in self.candidates)

    def run(self, trials: int, settings: TrialSettings, pool: Pool, stop_early: bool = True) -> Iterator[int]:
        """Yields the number of trials in each block as it is counted.

        Blocks are counted whole and in order, so the result does not depend on the pool.
        """
        handed_out: deque[list[Candidate]] = deque()

        def tasks() -> Iterator[Callable[[], Trials]]:
            for first in range(0, trials, BLOCK):
                handed_out.append([candidate for candidate in self.candidates if not candidate.stopped])
                for candidate in handed_out[-1]:
                    yield partial(
                        play_trials, self._weights, candidate.start, settings, first, min(BLOCK, trials - first)
                    )

        block: list[Trials] = []
        for result in results_in_order(pool, tasks()):
            block.append(result)
            if len(block) < len(handed_out[0]):
                continue
            for candidate, played in zip(handed_out.popleft(), block, strict=True):
                if not candidate.stopped:
                    self._count(candidate, played)
            block = []
            if stop_early and _LEAST_TRIALS <= max(candidate.trials for candidate in self.candidates) < trials:
                self._stop_what_is_clear()
            yield len(result.values)
            if self.stopped_early:
                return

    def _count(self, candidate: Candidate, played: Trials) -> None:
        # After a play it is the opponent who starts.
        chances, values = (swap_sides(played.chances), -played.values) if self.position.dice else played
        candidate.equities = np.concatenate([candidate.equities, self._table.equity(values, self._table.rows)])
        candidate.chance_totals += chances.sum(axis=0)
        candidate.chance_products += chances.T @ chances

    def _stop_what_is_clear(self) -> None:
        if len(self.candidates) == 1:
            return
        if cube := self.cube:
            no_double, double_take = self.candidates
            gain = double_take.lead_over(no_double) if cube.take else cube.double_pass - no_double.equities
            clear = _is_clear(double_take.equities - cube.double_pass) and _is_clear(gain)
            no_double.stopped = double_take.stopped = clear
            return
        best, *rivals = self.ranked
        for rival in rivals:
            rival.stopped = rival.stopped or _is_clear(best.lead_over(rival))
        best.stopped = all(rival.stopped for rival in rivals)
