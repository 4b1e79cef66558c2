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
from barpoint.engine.evaluation.evaluator import Appraisal, Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity, swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, Boards

# Factors for the odds of winning, about as far each way as a large error.
_ODDS_TRIED = (1.25, 0.8)


class Worth(NamedTuple):
    chances: Floats  # cubeless outcomes, by board
    values: Floats  # cubeful, by board and stake


@dataclass(frozen=True)
class Leaves:
    """In `rows`, each board has one or more stakes of one game."""

    evaluator: Evaluator
    cube: CubeModel
    table: StakeTable

    def before_roll(self, afterstates: Boards, appraisal: Appraisal, rows: Ints) -> Worth:
        """The worth for the side about to roll, and not doubling, after each afterstate."""
        values = self.cube.no_double_values(afterstates, appraisal, self.table, rows)
        return Worth(swap_sides(appraisal.chances), values)

    def after_play(self, afterstates: Boards, appraisal: Appraisal, rows: Ints) -> Worth:
        """The worth for the side that played."""
        return after_cube_action(self.table, afterstates, rows, partial(self.before_roll, afterstates, appraisal))

    def equity_errors(
        self, afterstates: Boards, appraisal: Appraisal, rows: Ints, worth_of: Callable[[Appraisal], Worth]
    ) -> Floats:
        """The error to expect in the equities of `worth_of`, on the scale of `rows`.

        The network estimates that of a cubeless money equity. The cube and the score can multiply it, or cancel it.
        """
        equities, cubeless = [], []
        for odds in _ODDS_TRIED:
            chances = appraisal.chances * np.repeat(np.array([odds, 1], np.float32), 3)
            chances /= chances.sum(axis=1, keepdims=True)
            equities.append(self.table.equity(worth_of(appraisal._replace(chances=chances)).values[:, 0], rows))
            cubeless.append(cubeless_equity(chances))
        # Where the winner is known, only gammons are in doubt, and they count about as they do without a cube.
        leverage = (np.abs(equities[0] - equities[1]) + 1e-5) / (np.abs(cubeless[0] - cubeless[1]) + 1e-5)
        is_borrowed = bearoff.in_two_sided_table(afterstates) & (self.table.is_live & ~self.table.is_money)[rows]
        return np.where(is_borrowed, MATCH_BEAROFF_ERROR, appraisal.errors) * leverage


def after_cube_action(
    table: StakeTable, afterstates: Boards, rows: Ints, before_roll: Callable[[Ints], Worth]
) -> Worth:
    """The worth for the side that played.

    `before_roll` gives the worth of not doubling to its opponent, at any stakes.
    """
    theirs = table.flipped.take(rows)
    may_double = table.can_double.take(theirs)
    doubling = np.flatnonzero(may_double.any(axis=0))
    taken = np.where(may_double, table.taken.take(theirs), theirs)[:, doubling]
    chances, values = before_roll(np.hstack([theirs, taken]))
    best, double_take = values[:, : rows.shape[1]], values[:, rows.shape[1] :]
    going_on = afterstates[:, OFF] < CHECKERS
    best[:, doubling] = best_values(best[:, doubling], double_take, table, theirs[:, doubling], going_on)
    return Worth(swap_sides(chances), -best)
