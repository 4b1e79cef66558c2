"""The alternatives of a choice that has been searched, as positions to search further or to roll out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import Judge
from barpoint.engine.evaluation.error_model import ErrorModel
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.hints import Hint, RankedPlay, from_probabilities
from barpoint.engine.rules.board import flip
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.rules.turn import turned

from .lookahead import Lookahead, Starts
from .posterior import Measurement, Uncertainty
from .trials import TrialSettings, play_trials


@dataclass(frozen=True)
class Alternatives:
    """The plays that reached the hint's depth; or no double and double/take; or the one way in which it can go on."""

    hint: Hint
    plays: list[RankedPlay]
    starts: Starts
    searched: Measurement  # the hint's own
    table: StakeTable
    row: int

    @classmethod
    def of(cls, hint: Hint, table: StakeTable, row: int) -> "Alternatives":
        position, plays = hint.position, [play for play in hint.plays if play.plies == hint.plies]
        if plays:
            figures = [[play.equity, *from_probabilities(play.probabilities)] for play in plays]
        else:
            equities = [hint.cube.no_double, hint.cube.double_take] if hint.cube else [hint.equity]
            figures = [[equity, *from_probabilities(hint.probabilities)] for equity in equities]
        if position.dice:
            boards = [play.board for play in plays] or [turned(position.board)]
            rows = [table.flipped[row]] * len(boards)
        else:
            boards, rows = [position.board] * len(figures), [row, table.taken[row]][: len(figures)]
        starts = Starts(stack_boards(boards), np.array(rows), np.full(len(rows), bool(position.dice)))
        return cls(
            hint, plays, starts, Measurement(np.arange(len(rows)), np.array(figures), max(hint.plies, 1)), table, row
        )

    def for_the_decider(self, results: Floats) -> Floats:
        """Turns the values and outcomes of the side on roll at the starts into the decider's equities and outcomes."""
        values, chances = results[..., :1], results[..., 1:]
        if self.hint.position.dice:
            values, chances = -values, swap_sides(chances)
        return np.concatenate([self.table.equity(values, np.array(self.row)), chances], axis=-1)


def uncertainties_of(lookahead: Lookahead, choices: Sequence[Alternatives], model: ErrorModel) -> list[Uncertainty]:
    """Asks the bare network about all the alternatives."""
    if not choices:
        return []
    leaves, starts = lookahead.leaves, _joined([choice.starts for choice in choices])
    scales = np.repeat([choice.row for choice in choices], [len(choice.starts.rows) for choice in choices])
    bare, estimates = np.empty((2, len(scales)))
    for are_plays in (False, True):
        if len(part := np.flatnonzero(starts.may_double == are_plays)):
            evaluation = leaves.evaluator.evaluate(flip(starts.boards[part]))
            worth_of, rows = (leaves.after_play, scales) if are_plays else (leaves.before_roll, starts.rows)
            bare[part] = leaves.table.equity(worth_of(evaluation, rows[part, None]).values[:, 0], scales[part])
            estimates[part] = leaves.equity_errors(evaluation, worth_of, rows[part], scales[part])

    drifts = np.concatenate([choice.searched.figures[:, 0] for choice in choices]) - bare
    ends = np.cumsum([len(choice.starts.rows) for choice in choices])[:-1]
    return [
        Uncertainty(tuple(own_estimates.tolist()), tuple(own_drifts.tolist()), bool(choice.hint.position.dice), model)
        for choice, own_estimates, own_drifts in zip(
            choices, np.split(estimates, ends), np.split(drifts, ends), strict=True
        )
    ]


def ask(lookahead: Lookahead, groups: Sequence[Starts], judge: Judge, first_trial: int, trials: int) -> list[Floats]:
    """For each group, by start and trial: the value and the outcomes. A search counts as one trial."""
    starts = _joined(groups)
    if judge.trials:
        # Each judge has its own dice, so that their errors are independent.
        settings = TrialSettings(seed=judge.truncate, truncate=judge.truncate, plies=judge.plies)
        start, number = np.divmod(np.arange(len(starts.rows) * trials), trials)
        chances, values = play_trials(lookahead, starts.take(start), first_trial + number, settings)
    else:
        chances, values = lookahead.on_roll(starts, judge.plies)
    results = np.column_stack([values, chances]).reshape(len(starts.rows), -1, 1 + OUTCOMES)
    return np.split(results, np.cumsum([len(group.rows) for group in groups])[:-1])


def _joined(groups: Sequence[Starts]) -> Starts:
    return Starts(*(np.concatenate(column) for column in zip(*groups, strict=True)))
