"""Rolls out the best plays or the cube action, a block of trials at a time, until the answer is clear."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.hints import (
    ROLLOUT,
    Hint,
    Probabilities,
    RankedPlay,
    RolledOut,
    cube_action,
    from_probabilities,
    with_cube_equities,
)
from barpoint.engine.opinions import Estimate, describe_trials
from barpoint.engine.rules.position import Decision, stack_boards
from barpoint.engine.rules.turn import legal_results
from barpoint.engine.search.confidence import CubeRules, odds_of_cube, odds_of_play
from barpoint.engine.search.posterior import Posterior, measurement_from_trials
from barpoint.engine.search.trials import BLOCK, SIDE_BY_SIDE, Trials
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import INLINE, Pool
from barpoint.protocol.rollout_settings import USUAL_CANDIDATES, RolloutSettings

from .blocks import Span, Start, play_blocks
from .candidates import Block, Candidate, standard_error
from .report import CandidateResult, RolloutReport
from .subjects import Subject, with_candidates

# Looking after every block gives chance many tries, so "clear" is stricter than the usual two errors.
_CLEAR_ERRORS = 3
LEAST_TRIALS = 2 * BLOCK
# Nothing is reported or saved in the middle of a task.
_TASK_SECONDS = 10


def _is_clear(differences: Floats) -> bool:
    return abs(float(differences.mean())) > _CLEAR_ERRORS * standard_error(differences)


def roll_out(
    engine: Engine,
    subject: Subject,
    settings: RolloutSettings,
    top: int = USUAL_CANDIDATES,
    cubeless: bool = False,
    pool: Pool = INLINE,
) -> Iterator[RolloutReport]:
    """Yields what is known after each block of trials. A subject without plays of its own gets the `top` ones."""
    [searched] = with_candidates(engine, [subject], top, cubeless)
    return Rollout(searched, settings, cubeless).run(engine, pool)


class Rollout:
    """The trials of one subject, which has been given its candidates."""

    def __init__(self, subject: Subject, settings: RolloutSettings, cubeless: bool = False) -> None:
        self.subject, self.settings = subject, settings
        position = self.position = subject.position
        self._cubeful = position.doubled or not cubeless
        stake = self._stake = stake_of(position, not self._cubeful)
        self._table = StakeTable([stake])
        self._decision = position.decision if position.dice or (self._cubeful and subject.may_double) else Decision.ROLL
        if position.dice:
            legal = legal_results(position.board, position.dice)
            self.candidates = [
                Candidate(Start(board, stake.flipped(), True), legal[board]) for board in subject.results
            ]
        else:
            stakes = [stake] if self._decision == Decision.ROLL else [stake, stake.taken()]
            self.candidates = [Candidate(Start(position.board, each, False)) for each in stakes]

    @property
    def is_finished(self) -> bool:
        return all(candidate.stopped or candidate.trials >= self.settings.trials for candidate in self.candidates)

    def run(self, engine: Engine, pool: Pool = INLINE) -> Iterator[RolloutReport]:
        """Yields a report after each block that is played. A block counts once every candidate has had it.

        Blocks are counted whole and in order, so the result depends neither on the pool nor on which were known.
        """
        awaited: deque[tuple[Candidate, Span]] = deque()

        def tasks() -> Iterator[Callable[[], list[Trials]]]:
            lacking = ((candidate, span) for span in self._spans() for candidate in self._lacking(span))
            while blocks := list(islice(lacking, self._blocks_a_task(pool))):
                awaited.extend(blocks)
                starts = [(candidate.start, span) for candidate, span in blocks]
                yield partial(play_blocks, engine, starts, self.settings.for_trials)

        results = chain.from_iterable(results_in_order(pool, tasks()))
        for span in self._spans():
            was_known = not self._lacking(span)
            while self._lacking(span):
                block = self._summed(next(results))
                candidate, finished = awaited.popleft()
                candidate.played[finished] = block
                if self._lacking(span):
                    yield self.report()
            self._count(span)
            if not was_known:
                yield self.report()

    def recount(self) -> None:
        """Counts the blocks that were played earlier, up to the first that is missing, and plays none."""
        for span in takewhile(lambda span: not self._lacking(span), self._spans()):
            self._count(span)

    @property
    def trials_played(self) -> int:
        """Of all candidates, whether or not they count yet."""
        return sum(span.trials for candidate in self.candidates for span in candidate.played)

    def take_trials_of(self, earlier: "Rollout") -> None:
        """Of the same decision, played in the same way. Call this before any trials are counted."""
        played = {each.start.board if each.path else at: each.played for at, each in enumerate(earlier.candidates)}
        for at, candidate in enumerate(self.candidates):
            candidate.played |= played.get(candidate.start.board if candidate.path else at, {})

    def report(self) -> RolloutReport:
        ranked = self._ranked()
        results = [self._result_of(candidate, ranked[0]) for candidate in ranked]
        chances = results[0].probabilities if results else Probabilities(0, 0, 0, 0, 0)
        hint = Hint(self.position, self._decision, self.settings.plies, self._cubeful, 0, chances, effort=ROLLOUT)
        equities = list(map(self._comparable_equity, ranked))
        if results and self.position.dice:
            plays = (each.play and each.play._replace(equity=equities[at]) for at, each in enumerate(results))
            hint = replace(hint, equity=equities[0], plays=tuple(play for play in plays if play and play.path))
        elif results:
            hint = with_cube_equities(hint, self._stake, equities[0], equities[-1])
            equities[0] = hint.cube.no_double if hint.cube else hint.equity
            results[0] = replace(results[0], equity=equities[0])
        estimates = RolledOut(dict(enumerate(map(self._estimate_of, ranked, equities)))) if ranked else None
        hint = replace(hint, confidence=self._confidence(hint, ranked), rollout=estimates)
        stopped_early = all(candidate.stopped for candidate in self.candidates)
        return RolloutReport(self.subject, self.settings, hint, tuple(results), stopped_early)

    def _blocks_a_task(self, pool: Pool) -> int:
        """As many as fill a batch, if that leaves work for every worker and does not take too long."""
        blocks = len(self.candidates) * math.ceil(self.settings.trials / BLOCK)
        in_time = _TASK_SECONDS / (BLOCK * self.settings.for_trials.seconds_from(stack_boards([self.position.board])))
        return math.ceil(min(SIDE_BY_SIDE / BLOCK, blocks / pool.size, in_time))

    def _spans(self) -> Iterator[Span]:
        for first in range(0, self.settings.trials, BLOCK):
            if all(candidate.stopped for candidate in self.candidates):
                return
            yield Span(first, min(BLOCK, self.settings.trials - first))

    def _lacking(self, span: Span) -> list[Candidate]:
        return [each for each in self.candidates if not each.stopped and span not in each.played]

    def _count(self, span: Span) -> None:
        for candidate in self.candidates:
            if not candidate.stopped:
                candidate.count(span)
        if self.settings.stop and LEAST_TRIALS <= span.first + span.trials < self.settings.trials:
            self._stop_what_is_clear()

    def _leader(self) -> Candidate:
        """The best of those that are still in."""
        return max((each for each in self.candidates if each.trials), key=lambda each: (each.trials, each.equity))

    def _comparable_equity(self, candidate: Candidate) -> float:
        """A play that was dropped has missed some of the dice, so it is placed by the trials that it shared."""
        leader = self._leader()
        is_level = candidate.trials == leader.trials
        return candidate.equity if is_level else leader.equity - float(leader.lead_over(candidate).mean())

    def _ranked(self) -> list[Candidate]:
        played = [candidate for candidate in self.candidates if candidate.trials]
        return sorted(played, key=lambda each: -self._comparable_equity(each)) if self.position.dice else played

    def _result_of(self, candidate: Candidate, best: Candidate) -> CandidateResult:
        equity, probabilities, play = candidate.equity, candidate.probabilities, None
        if candidate.path is not None:
            play = RankedPlay(candidate.path, candidate.start.board, equity, self.settings.plies, probabilities)
        behind = self._comparable_equity(best) - self._comparable_equity(candidate)
        behind_error = standard_error(best.lead_over(candidate))
        return CandidateResult(play, candidate.trials, equity, candidate.error, probabilities, behind, behind_error)

    def _estimate_of(self, candidate: Candidate, equity: float) -> Estimate:
        settings = self.settings
        return Estimate(
            equity=equity,
            chances=candidate.probabilities,
            level=ROLLOUT,
            plies=settings.plies,
            cubeful=self._cubeful,
            trials=candidate.trials,
            standard_error=candidate.error,
            settings=describe_trials(settings.plies, settings.truncate, settings.seed),
            cubeless_errors=candidate.cubeless_errors(self.position),
            truncate=settings.truncate,
            seed=settings.seed,
            variance_reduction=settings.variance_reduction,
        )

    def _confidence(self, hint: Hint, ranked: list[Candidate]) -> float:
        """The chance that the first choice is the best of the candidates.

        It rests on the equities that rank them, and counts the network's error as well as the dice.
        """
        if len(ranked) < 2 or not self.subject.uncertainty:
            return 1 / len(self.candidates)
        trials = [candidate.equities[:, None] for candidate in self.candidates]
        measurement = measurement_from_trials(trials, self.settings.truncate, self.settings.plies)
        measurement.figures[:, 0] = list(map(self._comparable_equity, self.candidates))
        truths = Posterior([measurement], self.subject.uncertainty).draws()
        if cube := hint.cube:
            rules = CubeRules.of(self.position, self._stake, np.array(from_probabilities(hint.probabilities)))
            equities = np.array([cube.no_double, cube.double_take])
            return odds_of_cube(self.position.doubled, rules, equities, truths).confidence
        return odds_of_play([each is ranked[0] for each in self.candidates].index(True), truths).confidence

    def _summed(self, played: Trials) -> Block:
        # After a play it is the opponent who starts.
        chances, values = (swap_sides(played.chances), -played.values) if self.position.dice else played
        return Block(self._table.equity(values, self._table.rows), chances.sum(axis=0), chances.T @ chances)

    def _stop_what_is_clear(self) -> None:
        if len(self.candidates) == 1:
            return
        if not self.position.dice:
            no_double, double_take = self.candidates
            cube = cube_action(self._stake, no_double.equity, double_take.equity)
            gain = double_take.lead_over(no_double) if cube.take else cube.double_pass - no_double.equities
            is_settled = (self._stake.doubles_freely and cube.take) or _is_clear(gain)
            clear = _is_clear(double_take.equities - cube.double_pass) and is_settled
            no_double.stopped = double_take.stopped = clear
            return
        best = self._leader()
        rivals = [each for each in self.candidates if each is not best]
        for rival in rivals:
            rival.stopped = rival.stopped or _is_clear(best.lead_over(rival))
        best.stopped = all(rival.stopped for rival in rivals)
