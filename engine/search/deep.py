"""Asks an effort's judges about the choices that a search has left in doubt, until they are clear or do not matter."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.effort import Effort, Judge
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.hints import Hint, from_probabilities, to_probabilities, with_cube_equities
from barpoint.engine.rules.position import stack_boards

from .blend import Opinion, blend, opinion_from_trials
from .confidence import Odds, no_double_ceiling, odds_of, search_errors
from .lookahead import Lookahead, Starts
from .trials import TrialSettings, play_block

# One round of a rollout, in which each first roll comes up once.
_ROUND = 36
_TRIALS_A_CHUNK = 512
_TIE = 1e-4


class _Choice:
    """One position's options, with what the judges have said of them."""

    def __init__(self, hint: Hint, row: int, lookahead: Lookahead, plies: int, named: Collection[bytes]) -> None:
        self._hint, self._row, self._table = hint, row, lookahead.table
        self._plays = [play for play in hint.plays if play.plies == plies]
        if self._plays:
            boards, rows = [play.board for play in self._plays], [self._table.flipped[row]] * len(self._plays)
            first = [[play.equity, *from_probabilities(play.probabilities)] for play in self._plays]
        else:
            equities = [hint.cube.no_double, hint.cube.double_take] if hint.cube else [hint.equity]
            boards, rows = [hint.position.board] * len(equities), [row, self._table.taken[row]][: len(equities)]
            first = [[equity, *from_probabilities(hint.probabilities)] for equity in equities]
        self.starts = Starts(stack_boards(boards), np.array(rows), np.full(len(rows), bool(self._plays)))
        self._named = np.array([bool(self._plays) and board in named for board in boards])
        self._depths = np.full(len(rows), plies)
        self._opinions: dict[Judge | None, Opinion] = {None: Opinion(np.arange(len(rows)), np.array(first), 1)}
        self._trials: dict[Judge, list[Floats]] = {}

    def weigh_up(self, bare: Floats) -> None:
        """`bare` is what the network alone says of the `starts`."""
        hint, first = self._hint, self._opinions[None].figures
        drifts = first[:, 0] - self._for_the_decider(bare)[:, 0]
        self._errors = search_errors(hint.position, hint.cubeful, first[0, 1:], drifts)
        # Plays tie where the opponent will cash whatever is played, and then there is nothing to find out.
        self._is_tie = len(self._plays) > 1 and abs(first[0, 0] - first[1, 0]) + abs(drifts[:2]).max() < _TIE
        self._conclude()

    def options_for(self, judge: Judge, first_trial: int, thorough: bool) -> Ints:
        if self._hint.position.dice and not self._plays:
            return np.arange(0)
        wanted: Flags = self._odds.gains > judge.worth_asking
        if not first_trial:
            wanted |= self._named
        insisted = thorough and not first_trial
        if not (wanted.any() or insisted):
            return np.arange(0)
        wanted[self._figures[:, 0].argmax() if self._plays else slice(None)] = True
        if first_trial:
            # An option that was dropped has missed some of the dice.
            wanted &= [len(each) == first_trial for each in self._trials[judge]] if judge in self._trials else False
        return np.flatnonzero(wanted) if wanted.sum() > 1 or not first_trial else np.arange(0)

    def hear(self, judge: Judge, options: Ints, results: Floats) -> None:
        """`results` are by option and trial, for the side on roll at the `starts`."""
        figures = self._for_the_decider(results)
        if judge.trials:
            trials = self._trials.setdefault(judge, [np.empty((0, 1 + OUTCOMES))] * len(self._depths))
            for option, fresh in zip(options, figures, strict=True):
                trials[option] = np.concatenate([trials[option], fresh])
            self._opinions[judge] = opinion_from_trials(trials, judge.error)
        else:
            self._opinions[judge] = Opinion(options, figures[:, 0], judge.error)
            self._depths[options] = judge.plies
        self._conclude()

    def hint(self) -> Hint:
        hint = replace(self._hint, confidence=self._odds.confidence)
        if len(self._opinions) == 1:
            return hint
        chances = self._figures[:, 1:].clip(min=0)
        equities, depths = self._figures[:, 0].tolist(), self._depths.tolist()
        probabilities = to_probabilities(chances / chances.sum(axis=1, keepdims=True))
        if not self._plays:
            hint = replace(hint, plies=depths[0], probabilities=probabilities[0])
            return with_cube_equities(hint, stake_of(hint.position, not hint.cubeful), equities[0], equities[-1])
        judged = [
            play._replace(equity=equity, plies=depth, probabilities=each)
            for play, equity, depth, each in zip(self._plays, equities, depths, probabilities, strict=True)
        ]
        judged.sort(key=lambda play: -round(play.equity, 6))
        return hint.led_by((*judged, *hint.plays[len(judged) :]))

    def _for_the_decider(self, results: Floats) -> Floats:
        """From values and outcomes to equities and outcomes."""
        values, chances = results[..., :1], results[..., 1:]
        if self._plays:
            values, chances = -values, swap_sides(chances)
        return np.concatenate([self._table.equity(values, np.array(self._row)), chances], axis=-1)

    def _conclude(self) -> None:
        self._figures, covariance = blend(list(self._opinions.values()), self._errors)
        ceiling = math.inf
        if self._hint.cube:
            ceiling = no_double_ceiling(self._table, self._row, self._opinions[None].figures[0, 1:])
            self._figures[0, 0] = min(self._figures[0, 0], ceiling)
        odds = odds_of(self._hint.position, self._figures[:, 0], covariance, ceiling)
        self._odds = Odds(1.0, 0 * odds.gains) if self._is_tie else odds


def look_again(
    lookahead: Lookahead, hints: Sequence[Hint], effort: Effort, named: Sequence[Collection[bytes]]
) -> Iterator[tuple[list[Hint], float]]:
    """Yields the hints after each step, and the share of the most work that is done. They are for the table's rows."""
    choices = [
        _Choice(hint, row, lookahead, effort.plies, plays)
        for hint, row, plays in zip(hints, lookahead.table.rows.tolist(), named, strict=True)
    ]
    everything = [choice.starts for choice in choices]
    for choice, bare in zip(choices, _ask(lookahead, everything, Judge(0, 0, 0), 0), strict=True):
        choice.weigh_up(bare[:, 0])
    yield [choice.hint() for choice in choices], 0.0

    steps = [(judge, first) for judge in effort.judges for first in range(0, judge.trials or 1, _ROUND)]
    for done, (judge, first) in enumerate(steps, 1):
        wanted = [(choice, choice.options_for(judge, first, effort.thorough)) for choice in choices]
        if asked := [(choice, options) for choice, options in wanted if len(options)]:
            results = _ask(lookahead, [choice.starts.take(options) for choice, options in asked], judge, first)
            for (choice, options), result in zip(asked, results, strict=True):
                choice.hear(judge, options, result)
            yield [choice.hint() for choice in choices], done / len(steps)


def _ask(lookahead: Lookahead, groups: Sequence[Starts], judge: Judge, first_trial: int) -> list[Floats]:
    """For each group, by start and trial: the value and the outcomes. A search counts as one trial."""
    starts = Starts(*(np.concatenate(column) for column in zip(*groups, strict=True)))
    count = _ROUND if judge.trials else 1
    results = np.empty((len(starts.rows) * count, 1 + OUTCOMES))

    def play(searcher: Lookahead, part: Ints) -> None:
        # Each judge has its own dice, so that their errors are independent.
        settings = TrialSettings(seed=judge.truncate, truncate=judge.truncate, plies=judge.plies)
        games = starts.take(part // count)
        results[part, 1:], results[part, 0] = play_block(searcher, games, settings, first_trial, part % count)

    if judge.trials:
        lookahead.in_chunks(play, np.arange(len(results)), _TRIALS_A_CHUNK, least_each=_ROUND // 2)
    else:
        results[:, 1:], results[:, :1] = lookahead.on_roll(starts, judge.plies)
    ends = np.cumsum([len(group.rows) for group in groups])
    return np.split(results.reshape(-1, count, 1 + OUTCOMES), ends[:-1])
