"""What can be counted on the board after a play."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Ints
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, OPPONENT_BAR, Boards, flip, is_race, pips
from barpoint.engine.rules.dice import WAYS_TO_ROLL
from barpoint.engine.rules.plays import plays_for_all_rolls

# The lowest point of the opponent's home board.
FAR_HOME = 19


class BoardCounts(NamedTuple):
    """For the side that played, and by its numbers for the points. Rolls are counted out of 36."""

    hits: int
    shots: int  # the opponent's rolls that can hit
    outside_shots: int  # those that can hit outside the opponent's home board, where a hit costs ground
    blots: int
    points: tuple[int, ...]  # that it holds, the highest first
    prime: int  # the most points in a row in front of an opposing checker
    back_checkers: int  # on the bar or in the opponent's home board
    off: int
    pips: tuple[int, int]  # its own, and the opponent's
    contact: bool


def count_board(before: Boards, after: Boards) -> BoardCounts:
    """Both boards are seen by the side that played."""
    shots, outside_shots = (0, 0) if after[OFF] == CHECKERS else _shots(after)
    return BoardCounts(
        hits=hits_made(before, after),
        shots=shots,
        outside_shots=outside_shots,
        blots=int((after[1:BAR] == 1).sum()),
        points=points_held(after),
        prime=_prime(after),
        back_checkers=back_checkers(after),
        off=int(after[OFF]),
        pips=(int(pips(after)), int(pips(flip(after)))),
        contact=not is_race(after[None])[0],
    )


def hits_made(before: Boards, after: Boards) -> int:
    return int(before[OPPONENT_BAR] - after[OPPONENT_BAR])


def points_held(board: Boards) -> tuple[int, ...]:
    return tuple(point for point in range(BAR - 1, 0, -1) if board[point] >= 2)


def back_checkers(board: Boards) -> int:
    return int(board[FAR_HOME : BAR + 1].clip(0).sum())


def has_exposed_blot(boards: Boards) -> Flags:
    """Whether an opposing checker has yet to pass one of the mover's blots."""
    is_ahead_of_opponent = np.logical_or.accumulate(boards[..., :BAR] < 0, axis=-1)
    return ((boards[..., :BAR] == 1) & is_ahead_of_opponent).any(axis=-1)


def blotting_rolls(board: Boards) -> int:
    """The mover's rolls that expose a blot, however they are played."""
    plays = plays_for_all_rolls(board[None])
    return 36 - _ways(plays.turn[~has_exposed_blot(plays.boards)])


def crossovers(board: Boards) -> int:
    """The moves from one quarter of the board to the next that bring all the mover's checkers home."""
    return sum(int(board[point]) * ((point - 1) // 6) for point in range(1, BAR + 1) if board[point] > 0)


def _shots(board: Boards) -> tuple[int, int]:
    replies = plays_for_all_rolls(flip(board)[None])
    is_hit = (board[:BAR] == 1) & (flip(replies.boards)[:, :BAR] < 1)
    return _ways(replies.turn[is_hit.any(axis=1)]), _ways(replies.turn[is_hit[:, :FAR_HOME].any(axis=1)])


def _ways(rolls: Ints) -> int:
    return int(WAYS_TO_ROLL[np.unique(rolls)].sum())


def _prime(board: Boards) -> int:
    rearmost = next((point for point in range(BAR) if board[point] < 0), BAR)
    runs = groupby(range(rearmost + 1, BAR), lambda point: board[point] >= 2)
    return max((len(list(run)) for is_held, run in runs if is_held), default=0)
