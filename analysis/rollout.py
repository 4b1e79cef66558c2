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
from barpoint.engine.hints import Probabilities, cube_action, from_probabilities, to_probabilities
from barpoint.engine.rules.position import Decision
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.search.belief import Belief, Opinion, opinion_from_trials
from barpoint.engine.search.confidence import CubeRules, odds_of_cube, odds_of_play
from barpoint.engine.search.trials import BLOCK, Trials, TrialSettings
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .blocks import Start, play_trials
from .review import cube_loss
from .subjects import Subject

# Looking after every block gives chance many tries, so "clear" is stricter than the usual two errors.
_CLEAR_ERRORS = 3
_LEAST_TRIALS = 2 * BLOCK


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
        self._stake = stake = stake_of(position, self.cubeless)
        self._table = StakeTable([stake])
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
        return cube_action(self._stake, no_double.equity, double_take.equity)

    @property
    def stopped_early(self) -> bool:
        return all(candidate.stopped for candidate in self.candidates)

    def is_finished(self, trials: int) -> bool:
        return all(candidate.stopped or candidate.trials >= trials for candidate in self.candidates)

    @property
    def loss(self) -> float | None:
        """Of the choice that was made, if there was one."""
        made, ranked = self.subject.made, self.ranked
        if made and (cube := self.cube):
            return cube_loss(made.act, cube)
        played = (ranked[0].lead_over(each).mean() for each in ranked if made and each.start.board == made.board)
        return next((max(float(lead), 0.0) for lead in played), None)

    def confidence(self, settings: TrialSettings) -> float:
        """That the first choice is the best of the candidates.

        It counts the network's error as well as the dice, and what 2-ply said as well as the trials.
        """
        ranked, subject = self.ranked, self.subject
        if len(ranked) < max(len(self.candidates), 2) or not subject.doubts:
            return 1 / len(self.candidates)
        trials = [candidate.equities[:, None] for candidate in self.candidates]
        opinions = [opinion_from_trials(trials, settings.truncate, settings.plies)]
        if subject.searched:
            opinions.append(Opinion(opinions[0].options, np.array(subject.searched)[:, None], rolls=2))
        truths = Belief(opinions, subject.doubts).draws()
        if cube := self.cube:
            rules = CubeRules.of(self.position, self._stake, np.array(from_probabilities(ranked[0].probabilities)))
            equities = np.array([cube.no_double, cube.double_take])
            return odds_of_cube(self.position.doubled, rules, equities, truths).confidence
        return odds_of_play([each is ranked[0] for each in self.candidates].index(True), truths).confidence

    def run(
        self, weights: Weights | None, trials: int, settings: TrialSettings, pool: Pool, stop_early: bool = True
    ) -> Iterator[int]:
        """Yields the number of trials in each block as it is counted.

        Blocks are counted whole and in order, so the result depends neither on the pool nor on which were known.
        Without `weights` it plays nothing, and ends at the first block that is not known.
        """
        spans = [Span(first, min(BLOCK, trials - first)) for first in range(0, trials, BLOCK)]
        awaited: deque[tuple[Candidate, Span]] = deque()

        def lacking(span: Span) -> list[Candidate]:
            return [each for each in self.candidates if not each.stopped and span not in each.played]

        def tasks() -> Iterator[Callable[[], Trials]]:
            for span in spans:
                for candidate in lacking(span):
                    awaited.append((candidate, span))
                    assert weights
                    yield partial(play_trials, weights, candidate.start, settings, *span)

        results = results_in_order(pool, tasks())
        for span in spans:
            if not weights and lacking(span):
                return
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
            is_settled = (self._stake.doubles_freely and cube.take) or _is_clear(gain)
            clear = _is_clear(double_take.equities - cube.double_pass) and is_settled
            no_double.stopped = double_take.stopped = clear
            return
        best, *rivals = self.ranked
        for rival in rivals:
            rival.stopped = rival.stopped or _is_clear(best.lead_over(rival))
        best.stopped = all(rival.stopped for rival in rivals)
