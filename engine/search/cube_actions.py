"""Searches cube decisions."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.cube.action import after_double
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.rules.board import Boards, flip

from .leaves import Leaves
from .lookahead import Lookahead

# Not doubling is plainly right if it leads by this much equity, and by so many of the network's errors besides.
# It is the lead from which neither XG nor gnubg counts a decision.
_PLAIN_LEAD, _PLAIN_ERRORS = 0.2, 2


class CubeEquities(NamedTuple):
    equities: Floats  # no double, then double/take
    chances: Floats
    plies: Ints


def cube_equities(lookahead: Lookahead, boards: Boards, rows: Ints, plies: int, may_settle: Flags) -> CubeEquities:
    """No double and double/take, for the side on roll. Where it `may_settle`, a plain no-double stays at 0-ply."""
    table, afterstates = lookahead.table, flip(boards)
    stakes = np.stack([rows, table.taken[rows]], axis=1)
    depths = np.full(len(rows), plies)
    if plies and may_settle.any():
        depths[may_settle & _is_plain_no_double(lookahead.leaves, afterstates, stakes)] = 0

    chances, values = np.empty((len(rows), OUTCOMES), np.float32), np.empty(stakes.shape)
    for depth in set(depths.tolist()):
        part = depths == depth
        chances[part], values[part] = lookahead.before_roll(afterstates[part], stakes[part], depth)
    return CubeEquities(table.equity(values, rows[:, None]), chances, depths)


def _is_plain_no_double(leaves: Leaves, afterstates: Boards, stakes: Ints) -> Flags:
    evaluation, rows = leaves.evaluator.evaluate(afterstates), stakes[:, 0]
    no_double, double_take = leaves.table.equity(leaves.before_roll(evaluation, stakes).values.T, rows)
    # The turned cube magnifies an error the more, so its error stands for both.
    errors = leaves.equity_errors(evaluation, leaves.before_roll, stakes[:, 1], rows)
    return no_double - after_double(double_take) > _PLAIN_LEAD + _PLAIN_ERRORS * errors
