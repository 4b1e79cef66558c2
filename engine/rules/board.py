"""The board layout, and facts that follow from boards alone.

A board is a row of 32 int8, seen by one side, the mover. Column p holds point p (1 to 24), with the mover's
checkers positive and the opponent's negative. Bars and trays follow the same signs.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Flags, Ints

Boards = NDArray[np.int8]

WIDTH = 32
OPPONENT_BAR = 0
BAR = 25
OFF = 26
OPPONENT_OFF = 27
# Users' arrays have only the bars and the points.
COLUMNS = BAR + 1
CHECKERS = 15
# In every column of a board that could not be read.
IMPOSSIBLE = -1

# In a mask, bit p stands for column p.
BAR_BIT = 1 << BAR
POINT_BITS = BAR_BIT - 2
HOME_BITS = 0b1111110
FAR_HOME_BITS = HOME_BITS << 18

_DISTANCES = np.array([*range(BAR + 1), *[0] * (WIDTH - BAR - 1)], np.int16)


def make_board(mover: Mapping[int, int], opponent: Mapping[int, int]) -> Boards:
    """One board from each side's checkers by its own point numbers (25 is the bar). Checks nothing."""
    board = np.zeros(WIDTH, np.int8)
    for point, count in mover.items():
        board[point] += count
    for point, count in opponent.items():
        board[BAR - point] -= count
    board[OFF] = CHECKERS - sum(mover.values())
    board[OPPONENT_OFF] = sum(opponent.values()) - CHECKERS
    return board


def boards_from_sides(own: Ints, opposing: Ints) -> Boards:
    """Boards from each side's checkers on its own points 1 to 24 and its bar; IMPOSSIBLE where they do not fit."""
    boards = np.zeros((len(own), WIDTH), np.int8)
    own_off, opposing_off = CHECKERS - own.sum(axis=1), CHECKERS - opposing.sum(axis=1)
    boards[:, 1 : BAR + 1] = own
    shared = np.logical_and(boards[:, :BAR], opposing[:, ::-1]).any(axis=1)
    boards[:, :BAR] -= opposing[:, ::-1]
    boards[:, OFF], boards[:, OPPONENT_OFF] = own_off, -opposing_off
    boards[shared | (own_off < 0) | (opposing_off < 0)] = IMPOSSIBLE
    return boards


def with_trays(rows: Ints) -> Boards:
    """Boards from users' rows. Checks nothing."""
    boards = np.zeros((len(rows), WIDTH), np.int8)
    boards[:, :COLUMNS] = rows
    own, opposing = np.maximum(boards, 0).sum(axis=1), np.minimum(boards, 0).sum(axis=1)
    # Far too many checkers must not wrap around to a possible number.
    boards[:, OFF], boards[:, OPPONENT_OFF] = np.maximum(CHECKERS - own, -100), np.minimum(-CHECKERS - opposing, 100)
    return boards


OPENING_POINTS = {24: 2, 13: 5, 8: 3, 6: 5}
START = make_board(OPENING_POINTS, OPENING_POINTS)
START.flags.writeable = False


def flip(boards: Boards) -> Boards:
    """The same boards as the other side sees them."""
    flipped = np.zeros(boards.shape, np.int8)
    flipped[..., : BAR + 1] = boards[..., BAR::-1]
    flipped[..., OFF] = boards[..., OPPONENT_OFF]
    flipped[..., OPPONENT_OFF] = boards[..., OFF]
    return np.negative(flipped, out=flipped)


def mask(columns: Flags) -> Ints:
    """Packs a comparison on boards into one mask per board, trays left out."""
    return np.packbits(columns.reshape(-1), bitorder="little").view("<i4") & (2 * BAR_BIT - 1)


def highest_bit(masks: Ints) -> Ints:
    """The highest set bit of each mask, or 0 for an empty one."""
    exponents = (masks | 1).astype(np.float32).view(np.int32)
    exponents >>= 23
    exponents -= 127
    return exponents


def lowest_bit(masks: Ints) -> Ints:
    return highest_bit(masks & -masks)


def own_checkers(boards: Boards) -> Ints:
    return (boards * (boards > 0)).astype(np.int16)


def pips(boards: Boards) -> Ints:
    """The mover's pip count."""
    return np.einsum("...p,p->...", own_checkers(boards), _DISTANCES)


def has_contact(own: Ints, opposing: Ints) -> Flags:
    """Whether, by the two sides' masks, any checkers have yet to pass each other."""
    return (opposing != 0) & (own > opposing & -opposing)


def is_race(boards: Boards) -> Flags:
    return ~has_contact(mask(boards > 0), mask(boards < 0))


def in_bearoff(boards: Boards) -> Flags:
    """Whether both sides have all their checkers home."""
    return (mask(boards > 0) & ~HOME_BITS == 0) & (mask(boards < 0) & (2 * BAR_BIT - 1 - FAR_HOME_BITS) == 0)


def points_won(boards: Boards) -> Ints:
    """1, 2 or 3 where the mover has borne off every checker, else 0."""
    won = boards[:, OFF] == CHECKERS
    gammon = won & (boards[:, OPPONENT_OFF] == 0)
    backgammon = gammon & (mask(boards < 0) & (HOME_BITS | 1) != 0)
    return won.astype(np.int8) + gammon + backgammon
