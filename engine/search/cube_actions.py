"""Searches cube decisions."""

from functools import partial
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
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
    appraisal, rows = leaves.evaluator.appraise(afterstates), stakes[:, 0]
    no_double, double_take = leaves.table.equity(leaves.before_roll(afterstates, appraisal, stakes).values.T, rows)
    # The turned cube magnifies an error the more, so its error stands for both.
    after_take = partial(leaves.before_roll, afterstates, rows=stakes[:, 1:])
    errors = leaves.equity_errors(afterstates, appraisal, rows, after_take)
    return no_double - np.minimum(double_take, 1) > _PLAIN_LEAD + _PLAIN_ERRORS * errors
