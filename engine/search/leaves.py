"""What boards are worth with no lookahead, at several stakes each."""

from collections.abc import Callable
from dataclasses import dataclass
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


class Valuation(NamedTuple):
    chances: Floats  # cubeless outcomes, by board
    values: Floats  # cubeful, by board and stake


@dataclass(frozen=True)
class Leaves:
    """In `rows`, each board has one or more stakes of one game."""

    evaluator: Evaluator
    cube: CubeModel
    table: StakeTable

    def before_roll(self, evaluation: Evaluation, rows: Ints) -> Valuation:
        """The valuation for the side about to roll, and not doubling, after each afterstate."""
        return Valuation(swap_sides(evaluation.chances), self.cube.no_double_values(evaluation, self.table, rows))

    def after_play(self, evaluation: Evaluation, rows: Ints) -> Valuation:
        """The valuation for the side that played."""
        cube = OpponentsCube(self.table, evaluation.afterstates, rows, evaluation.chances)
        return cube.after_action(self.before_roll(evaluation, cube.rows))

    def equity_errors(
        self, evaluation: Evaluation, valuation_of: Callable[[Evaluation, Ints], Valuation], rows: Ints, scales: Ints
    ) -> Floats:
        """The error to expect in the equities that `worth_of` finds at `rows`, on the scale of other rows.

        The network estimates that of a cubeless money equity. The cube and the score can multiply it, or cancel it.
        """
        twice = np.tile(np.arange(len(rows)), 2)
        tried = evaluation.take(twice)
        tried.chances[:, :3] *= np.repeat(_ODDS_TRIED, len(rows))[:, None]
        tried.chances[:] /= np.einsum("no->n", tried.chances)[:, None]
        equities = self.table.equity(valuation_of(tried, rows[twice, None]).values[:, 0], scales[twice])
        # Where the winner is known, only gammons are in doubt, and they count about as they do without a cube.
        cubeful, cubeless = (
            np.abs(each[: len(rows)] - each[len(rows) :]) + 1e-5 for each in (equities, cubeless_equity(tried.chances))
        )
        is_live_match = (self.table.is_live & ~self.table.is_money)[scales]
        is_borrowed = bearoff.in_two_sided_table(evaluation.afterstates) & is_live_match
        return np.where(is_borrowed, MATCH_BEAROFF_ERROR, evaluation.errors) * cubeful / cubeless


class OpponentsCube:
    """The cube action that follows each afterstate.

    Where the `chances` are known roughly, a double is looked at only if it would gain with a dead cube, since the
    taker's recube can only cost more.
    """

    def __init__(self, table: StakeTable, afterstates: Boards, rows: Ints, chances: Floats | None) -> None:
        self._table, self._theirs = table, table.flipped.take(rows)
        may_double = table.can_double.take(self._theirs) & (afterstates[:, OFF] < CHECKERS)[:, None]
        if chances is not None:
            gains = np.einsum("no,nco->nc", chances, table.double_gains.take(self._theirs, axis=0))
            may_double &= gains >= -_SURE_LOSS
        self._doubling = np.flatnonzero(may_double.any(axis=0))
        self._may_double = may_double[:, self._doubling]
        taken = np.where(may_double, table.taken.take(self._theirs), self._theirs)
        # The opponent's stakes, and then those after any double.
        self.rows = np.hstack([self._theirs, taken[:, self._doubling]])

    def after_action(self, before_roll: Valuation) -> Valuation:
        """The valuation for the side that played, from what rolling is worth to its opponent at the `rows`."""
        doubling, stakes = self._doubling, self._theirs.shape[1]
        best, double_take = before_roll.values[:, :stakes], before_roll.values[:, stakes:]
        if len(doubling):
            rows = self._theirs[:, doubling]
            best[:, doubling] = best_values(best[:, doubling], double_take, self._table, rows, self._may_double)
        return Valuation(swap_sides(before_roll.chances), -best)
