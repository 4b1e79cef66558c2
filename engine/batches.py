"""Cuts questions into batches, by their time and by their plays, since one roll may have 1 or 2,000."""

from collections.abc import Iterator, Sequence
from math import ceil, comb

import numpy as np

from barpoint.engine.rules.board import BAR, CHECKERS, Boards
from barpoint.engine.rules.position import Position, stack_boards

# For a worker's task, after which progress is shown.
TASK_SECONDS = 1
# These bound memory. The plays are counted by the estimates below, which run to twice the true number and more.
MOST_POSITIONS = 4096
_MOST_PLAYS = 250_000
# By whether the roll is a double, and then by the number of points that the mover holds.
_PLAYS = np.array([[(held + 1) ** 2, comb(held + 5, 4)] for held in range(CHECKERS + 1)]).T


def positions_in(seconds: float, seconds_each: float) -> int:
    """How many make a batch, for a caller that can wait so long for each."""
    return min(ceil(seconds / seconds_each), MOST_POSITIONS)


def batches(boards: Boards, doubles: Sequence[bool], seconds: float, seconds_each: float) -> Iterator[slice]:
    held = (boards[:, : BAR + 1] > 0).sum(axis=1).clip(max=CHECKERS)
    plays_before = np.concatenate([[0], _PLAYS[np.array(doubles, np.intp), held].cumsum()])
    start = 0
    while start < len(boards):
        fitting = int(plays_before.searchsorted(plays_before[start] + _MOST_PLAYS, "right")) - 1
        yield slice(start, end := min(fitting, start + positions_in(seconds, seconds_each)))
        start = end


def position_batches(positions: Sequence[Position], seconds: float, seconds_each: float) -> Iterator[slice]:
    doubles = [len(set(position.dice or ())) == 1 for position in positions]
    return batches(stack_boards(position.board for position in positions), doubles, seconds, seconds_each)
