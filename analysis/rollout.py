"""Rolls out the best plays or the cube action, a block of trials at a time, until the answer is clear."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Probabilities, from_probabilities, to_probabilities
from barpoint.engine.rules.position import Decision
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.search.blend import opinion_from_trials
from barpoint.engine.search.confidence import no_double_ceiling, odds_of, search_errors
from barpoint.engine.search.trials import BLOCK, Trials, TrialSettings
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .blocks import Start, play_trials
from .review import cube_loss
from .subjects import Subject

# Looking after every block gives chance many tries, so "clear" is stricter than the usual two errors.
_CLEAR_ERRORS = 3
_LEAST_TRIALS = 2 * BLOCK
# The error that the network leaves in a rollout, as a share of 2-ply's.
_TRUNCATED_ERROR, _FULL_ERROR = 0.6, 0.3


class Span(NamedTuple):
    first: int  # the number of a block's first trial
    trials: int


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
    def __init__(self, subject: Subject, cubeless: bool = False) -> None:
        self.subject = subject
        self.position = position = subject.position
        self.cubeless = cubeless and not position.doubled
        stake = stake_of(position, self.cubeless)
        self._table, self._beavers = StakeTable([stake]), stake.beavers
        self.decision = Decision.ROLL if self.cubeless and not position.dice else position.decision
        if position.dice:
            legal = legal_results(position.board, position.dice)
            self.candidates = [
                Candidate(Start(board, stake.flipped(), True), legal[board]) for board in subject.results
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
        if self.decision not in (Decision.DOUBLE, Decision.TAKE) or len(self.ranked) < 2:
            return None
        no_double, double_take = self.candidates
        return CubeAction(no_double.equity, double_take.equity, beavers=self._beavers)

    @property
    def stopped_early(self) -> bool:
        return all(candidate.stopped for candidate in self.candidates)

    @property
    def loss(self) -> float | None:
        """Of the choice that was made, if there was one."""
        made, ranked = self.subject.made, self.ranked
        if made and (cube := self.cube):
            return cube_loss(made.act, cube)
        played = (ranked[0].lead_over(each).mean() for each in ranked if made and each.start.board == made.board)
        return next((max(float(lead), 0.0) for lead in played), None)

    def confidence(self, settings: TrialSettings) -> float:
        """That the first choice is the best of the candidates, counting the network's error as well as the dice."""
        if len(self.ranked) < max(len(self.candidates), 2):
            return 1 / len(self.candidates)
        opinion = opinion_from_trials([candidate.equities[:, None] for candidate in self.candidates], 0)
        equities, chances = opinion.figures[:, 0], np.array(from_probabilities(self.ranked[0].probabilities))
        network = search_errors(self.position, not self.cubeless, chances, np.array(self.subject.drifts))
        share = _TRUNCATED_ERROR if settings.truncate else _FULL_ERROR
        ceiling = no_double_ceiling(self._table, self._table.rows[0], chances)
        if self.cube:
            equities[0] = min(equities[0], ceiling)
        return odds_of(self.position, equities, opinion.dice_covariance + share**2 * network, ceiling).confidence

    def run(
        self, weights: Weights, trials: int, settings: TrialSettings, pool: Pool, stop_early: bool = True
    ) -> Iterator[int]:
        """Yields the number of trials in each block as it is counted.

        Blocks are counted whole and in order, so the result depends neither on the pool nor on which were known.
        """
        spans = [Span(first, min(BLOCK, trials - first)) for first in range(0, trials, BLOCK)]
        awaited: deque[tuple[Candidate, Span]] = deque()

        def lacking(span: Span) -> list[Candidate]:
            return [each for each in self.candidates if not each.stopped and span not in each.played]

        def tasks() -> Iterator[Callable[[], Trials]]:
            for span in spans:
                for candidate in lacking(span):
                    awaited.append((candidate, span))
                    yield partial(play_trials, weights, candidate.start, settings, *span)

        results = results_in_order(pool, tasks())
        for span in spans:
            while lacking(span):
                block = self._summed(next(results))
                candidate, finished = awaited.popleft()
                candidate.played[finished] = block
            for candidate in self.candidates:
                if not candidate.stopped:
                    candidate.count(span)
            if stop_early and _LEAST_TRIALS <= span.first + span.trials < trials:
                self._stop_what_is_clear()
            yield span.trials
            if self.stopped_early:
                return

    def _summed(self, played: Trials) -> Block:
        # After a play it is the opponent who starts.
        chances, values = (swap_sides(played.chances), -played.values) if self.position.dice else played
        return Block(self._table.equity(values, self._table.rows), chances.sum(axis=0), chances.T @ chances)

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
