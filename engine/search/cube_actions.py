"""Searches cube decisions, and says what follows from their equities."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.effort import Effort
from barpoint.engine.rules.board import Boards, flip

from .lookahead import Lookahead

# In equity. An effort that saves time searches no action that is clearer than this.
_CLEAR = 0.12


class CubeEquities(NamedTuple):
    equities: Floats  # no double, then double/take
    chances: Floats
    plies: Ints


def cube_equities(lookahead: Lookahead, boards: Boards, rows: Ints, effort: Effort) -> CubeEquities:
    """No double and double/take, for the side on roll."""
    table, afterstates = lookahead.table, flip(boards)
    stakes = np.stack([rows, table.taken[rows]], axis=1)
    plies = np.full(len(rows), 0 if effort.saves_time else effort.plies)
    chances, values = lookahead.before_roll(afterstates, stakes, plies[0])
    if plies[0] < effort.plies and (close := is_close(table.equity(values, rows[:, None]))).any():
        chances[close], values[close] = lookahead.before_roll(afterstates[close], stakes[close], effort.plies)
        plies[close] = effort.plies
    return CubeEquities(table.equity(values, rows[:, None]), chances, plies)


def is_close(equities: Floats) -> Flags:
    """Whether a deeper search might change the double or its answer."""
    no_double, double_take = equities[:, 0], equities[:, -1]
    return (abs(np.minimum(double_take, 1) - no_double) < _CLEAR) | (abs(double_take - 1) < _CLEAR)
