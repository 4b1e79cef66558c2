"""What boards are worth with no lookahead, at several stakes each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.cube.action import best_values
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.cube.values import CubeModel
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.error_model import MATCH_BEAROFF_ERROR
from barpoint.engine.evaluation.evaluator import Evaluation, Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity, swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, Boards

# Factors for the odds of winning, about as far each way as a large error.
_ODDS_TRIED = (1.25, 0.8)
# In equity, by a dead cube: a double that loses more than this is not made right by a deeper search.
_SURE_LOSS = 0.02


class Worth(NamedTuple):
    chances: Floats  # cubeless outcomes, by board
    values: Floats  # cubeful, by board and stake


@dataclass(frozen=True)
class Leaves:
    """In `rows`, each board has one or more stakes of one game."""

    evaluator: Evaluator
    cube: CubeModel
    table: StakeTable

    def before_roll(self, evaluation: Evaluation, rows: Ints) -> Worth:
        """The worth for the side about to roll, and not doubling, after each afterstate."""
        return Worth(swap_sides(evaluation.chances), self.cube.no_double_values(evaluation, self.table, rows))

    def after_play(self, evaluation: Evaluation, rows: Ints) -> Worth:
        """The worth for the side that played."""
        before_roll = partial(self.before_roll, evaluation)
        return after_cube_action(self.table, evaluation.afterstates, rows, before_roll, evaluation.chances)

    def equity_errors(
        self, evaluation: Evaluation, worth_of: Callable[[Evaluation, Ints], Worth], rows: Ints, scales: Ints
    ) -> Floats:
        """The error to expect in the equities that `worth_of` finds at `rows`, on the scale of other rows.

        The network estimates that of a cubeless money equity. The cube and the score can multiply it, or cancel it.
        """
        twice = np.tile(np.arange(len(rows)), 2)
        tried = evaluation.take(twice)
        tried.chances[:, :3] *= np.repeat(_ODDS_TRIED, len(rows))[:, None]
        tried.chances[:] /= np.einsum("no->n", tried.chances)[:, None]
        equities = self.table.equity(worth_of(tried, rows[twice, None]).values[:, 0], scales[twice])
        # Where the winner is known, only gammons are in doubt, and they count about as they do without a cube.
        cubeful, cubeless = (
            np.abs(each[: len(rows)] - each[len(rows) :]) + 1e-5 for each in (equities, cubeless_equity(tried.chances))
        )
        is_live_match = (self.table.is_live & ~self.table.is_money)[scales]
        is_borrowed = bearoff.in_two_sided_table(evaluation.afterstates) & is_live_match
        return np.where(is_borrowed, MATCH_BEAROFF_ERROR, evaluation.errors) * cubeful / cubeless


def after_cube_action(
    table: StakeTable, afterstates: Boards, rows: Ints, before_roll: Callable[[Ints], Worth], chances: Floats | None
) -> Worth:
    """The worth for the side that played.

    `before_roll` gives the worth of not doubling to its opponent, at any stakes. Where the `chances` are known roughly,
    a double is looked at only if it would gain with a dead cube, since the taker's recube can only cost more.
    """
    theirs = table.flipped.take(rows)
    may_double = table.can_double.take(theirs) & (afterstates[:, OFF] < CHECKERS)[:, None]
    if chances is not None:
        may_double &= np.einsum("no,nco->nc", chances, table.double_gains.take(theirs, axis=0)) >= -_SURE_LOSS
    doubling = np.flatnonzero(may_double.any(axis=0))
    taken = np.where(may_double, table.taken.take(theirs), theirs)[:, doubling]
    chances, values = before_roll(np.hstack([theirs, taken]))
    best, double_take = values[:, : rows.shape[1]], values[:, rows.shape[1] :]
    best[:, doubling] = best_values(best[:, doubling], double_take, table, theirs[:, doubling], may_double[:, doubling])
    return Worth(swap_sides(chances), -best)
