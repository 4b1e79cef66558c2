"""Cuts questions into batches by the number of their plays, since one roll may have 1 or 2,000."""

from collections.abc import Iterator, Sequence
from math import ceil, comb

import numpy as np

from barpoint.engine.rules.board import BAR, CHECKERS, Boards
from barpoint.engine.rules.position import Position, stack_boards

from .effort import Effort

# Of the estimates below, which run to twice the true number and more.
_MOST_PLAYS = 250_000
# By whether the roll is a double, and then by the number of points that the mover holds.
_PLAYS = np.array([[(held + 1) ** 2, comb(held + 5, 4)] for held in range(CHECKERS + 1)]).T


def positions_in(seconds: float, effort: Effort, most: int) -> int:
    """About how many take that long."""
    return min(ceil(seconds / effort.cost), most)


def batches(boards: Boards, doubles: Sequence[bool], most_rows: int) -> Iterator[slice]:
    held = (boards[:, : BAR + 1] > 0).sum(axis=1).clip(max=CHECKERS)
    plays_before = np.concatenate([[0], _PLAYS[np.array(doubles, np.intp), held].cumsum()])
    start = 0
    while start < len(boards):
        fitting = int(plays_before.searchsorted(plays_before[start] + _MOST_PLAYS, "right")) - 1
        yield slice(start, end := min(fitting, start + most_rows))
        start = end


def position_batches(positions: Sequence[Position], most_rows: int) -> Iterator[slice]:
    doubles = [len(set(position.dice or ())) == 1 for position in positions]
    return batches(stack_boards(position.board for position in positions), doubles, most_rows)
