"""Asks an effort's judges about the choices that a search has left in doubt, until they are clear or do not matter."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.effort import Effort, Judge
from barpoint.engine.evaluation.error_model import ErrorModel
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.hints import Hint, to_probabilities, with_cube_equities

from .alternatives import Alternatives, ask, uncertainties_of
from .confidence import CubeRules, odds_of_cube, odds_of_play
from .lookahead import Lookahead
from .posterior import Measurement, Posterior, Uncertainty, measurement_from_trials
from .trials import BLOCK, ROUND


class _JudgedChoice:
    """One position's alternatives, with what the judges have said of them."""

    def __init__(self, alternatives: Alternatives, uncertainty: Uncertainty, named: Collection[bytes]) -> None:
        self.alternatives, self._uncertainty = alternatives, uncertainty
        self._stake = alternatives.table.stakes[alternatives.row]
        count = len(alternatives.starts.rows)
        self._named = np.array([play.board in named for play in alternatives.plays] or [False] * count)
        self._depths = np.full(count, alternatives.hint.plies)
        self._measurements: dict[Judge | None, Measurement] = {None: alternatives.searched}
        self._trials: dict[Judge, list[Floats]] = {}
        self._conclude()

    def alternatives_for(self, judge: Judge, first_trial: int, thorough: bool) -> Ints:
        if self.alternatives.hint.position.dice and not self.alternatives.plays:
            return np.arange(0)
        wanted: Flags = self._odds.gains > judge.worth_asking
        if not first_trial:
            wanted |= self._named
        insisted = thorough and not first_trial
        if not (wanted.any() or insisted):
            return np.arange(0)
        wanted[self._figures[:, 0].argmax() if self.alternatives.plays else slice(None)] = True
        if first_trial:
            # An alternative that was dropped has missed some of the dice.
            wanted &= [len(each) == first_trial for each in self._trials[judge]] if judge in self._trials else False
        return np.flatnonzero(wanted) if wanted.sum() > 1 or not first_trial else np.arange(0)

    def hear(self, judge: Judge, asked: Ints, results: Floats) -> None:
        """`results` are by alternative and trial, for the side on roll at the alternatives' starts."""
        figures = self.alternatives.for_the_decider(results)
        if judge.trials:
            trials = self._trials.setdefault(judge, [np.empty((0, 1 + OUTCOMES))] * len(self._depths))
            for alternative, fresh in zip(asked, figures, strict=True):
                trials[alternative] = np.concatenate([trials[alternative], fresh])
            self._measurements[judge] = measurement_from_trials(trials, judge.truncate, judge.plies)
        else:
            self._measurements[judge] = Measurement(asked, figures[:, 0], judge.plies)
            self._depths[asked] = judge.plies
        self._conclude()

    def hint(self) -> Hint:
        hint = replace(self.alternatives.hint, confidence=self._odds.confidence)
        if len(self._measurements) == 1:
            return hint
        chances = self._figures[:, 1:].clip(min=0)
        equities, depths = self._figures[:, 0].tolist(), self._depths.tolist()
        probabilities = to_probabilities(chances / chances.sum(axis=1, keepdims=True))
        if not self.alternatives.plays:
            hint = replace(hint, plies=depths[0], probabilities=probabilities[0])
            return with_cube_equities(hint, self._stake, equities[0], equities[-1])
        judged = [
            play._replace(equity=equity, plies=depth, probabilities=each)
            for play, equity, depth, each in zip(self.alternatives.plays, equities, depths, probabilities, strict=True)
        ]
        judged.sort(key=lambda play: -round(play.equity, 6))
        return hint.led_by((*judged, *hint.plays[len(judged) :]))

    def _conclude(self) -> None:
        posterior, position = (
            Posterior(list(self._measurements.values()), self._uncertainty),
            self.alternatives.hint.position,
        )
        self._figures = posterior.figures
        if self.alternatives.hint.cube:
            rules = CubeRules.of(position, self._stake, self.alternatives.searched.figures[0, 1:])
            self._figures[0, 0] = min(self._figures[0, 0], rules.no_double_ceiling)
            self._odds = odds_of_cube(position.doubled, rules, self._figures[:, 0], posterior.draws())
        else:
            self._odds = odds_of_play(int(self._figures[:, 0].argmax()), posterior.draws())


def look_again(
    lookahead: Lookahead, hints: Sequence[Hint], effort: Effort, named: Sequence[Collection[bytes]], model: ErrorModel
) -> Iterator[tuple[list[Hint], float]]:
    """Yields the hints after each step, and the share of the most work that is done. They are for the table's rows."""
    table = lookahead.table
    alternatives = [Alternatives.of(hint, table, row) for hint, row in zip(hints, table.rows.tolist(), strict=True)]
    choices = list(map(_JudgedChoice, alternatives, uncertainties_of(lookahead, alternatives, model), named))
    yield [choice.hint() for choice in choices], 0.0

    steps = [(judge, first, count) for judge in effort.judges for first, count in _rounds(judge)]
    for done, (judge, first, count) in enumerate(steps, 1):
        wanted = [(choice, choice.alternatives_for(judge, first, effort.thorough)) for choice in choices]
        if asked := [(choice, rows) for choice, rows in wanted if len(rows)]:
            results = ask(
                lookahead, [choice.alternatives.starts.take(rows) for choice, rows in asked], judge, first, count
            )
            for (choice, rows), result in zip(asked, results, strict=True):
                choice.hear(judge, rows, result)
            yield [choice.hint() for choice in choices], done / len(steps)


def _rounds(judge: Judge) -> Iterator[tuple[int, int]]:
    """The first trial and the number of trials of each. What a short round has not settled will take many more."""
    first = 0
    while first < (judge.trials or 1):
        count = min(max(first, ROUND), BLOCK, (judge.trials or 1) - first)
        yield first, count
        first += count
