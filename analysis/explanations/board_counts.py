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
# The opponent's bar point. Two checkers there or beyond are an anchor.
FAR_BAR_POINT = 18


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
        prime=prime(after),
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


def checkers_to_escape(board: Boards) -> int:
    """The back checkers, and those on the opponent's bar point."""
    return int(board[FAR_BAR_POINT : BAR + 1].clip(0).sum())


def buried_checkers(board: Boards) -> int:
    """Those on the two lowest points, and any on the 3-point that do not hold it."""
    _, ace, two, three = board[:4].clip(0).tolist()
    return int(ace + two + (three - 2 if three >= 2 else three))


def hit_points(before: Boards, after: Boards) -> list[int]:
    return [point for point in range(1, BAR) if before[point] == -1 and after[point] >= 0]


def home_points(board: Boards) -> int:
    return int((board[1:7] >= 2).sum())


def anchors(board: Boards) -> list[int]:
    return [point for point in points_held(board) if point >= FAR_BAR_POINT]


def race_lead(board: Boards) -> int:
    return int(pips(flip(board))) - int(pips(board))


def exposed_blots(board: Boards) -> list[int]:
    """The mover's blots that an opposing checker has yet to pass, the highest first."""
    return [point for point in range(BAR - 1, rearmost_opponent(board), -1) if board[point] == 1]


def rearmost_opponent(board: Boards) -> int:
    """By the mover's numbers, so 0 is the bar."""
    return next((point for point in range(BAR) if board[point] < 0), BAR)


def rearmost_checker(board: Boards) -> int:
    return BAR - rearmost_opponent(flip(board))


def prime(board: Boards) -> int:
    return len(_prime_points(board))


def checkers_behind_prime(board: Boards) -> int:
    """The opponent's."""
    return int(-board[: min(_prime_points(board), default=0)].clip(max=0).sum())


def _prime_points(board: Boards) -> list[int]:
    runs = groupby(range(rearmost_opponent(board) + 1, BAR), lambda point: board[point] >= 2)
    return max((list(run) for is_held, run in runs if is_held), key=len, default=[])


def has_exposed_blot(boards: Boards) -> Flags:
    """Whether an opposing checker has yet to pass one of the mover's blots."""
    is_ahead_of_opponent = np.logical_or.accumulate(boards[..., :BAR] < 0, axis=-1)
    return ((boards[..., :BAR] == 1) & is_ahead_of_opponent).any(axis=-1)


def crossovers(board: Boards) -> int:
    """The moves from one quarter of the board to the next that bring all the mover's checkers home."""
    return sum(int(board[point]) * ((point - 1) // 6) for point in range(1, BAR + 1) if board[point] > 0)


def pips_to_home(board: Boards) -> int:
    return sum(int(board[point]) * (point - 6) for point in range(7, BAR + 1) if board[point] > 0)


def _shots(board: Boards) -> tuple[int, int]:
    replies = plays_for_all_rolls(flip(board)[None])
    is_hit = (board[:BAR] == 1) & (flip(replies.boards)[:, :BAR] < 1)
    return _ways(replies.turn[is_hit.any(axis=1)]), _ways(replies.turn[is_hit[:, :FAR_HOME].any(axis=1)])


def _ways(rolls: Ints) -> int:
    return int(WAYS_TO_ROLL[np.unique(rolls)].sum())
