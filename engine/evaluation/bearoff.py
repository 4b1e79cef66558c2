"""Look-ups in the bear-off tables, for boards on which both sides have every checker home."""

from functools import cache
from math import comb

import numpy as np

from barpoint.data import BEAROFF_TABLES
from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.board import (
    CHECKERS,
    HOME_BITS,
    OFF,
    OPPONENT_OFF,
    Boards,
    has_contact,
    in_bearoff,
    mask,
)

from .outcomes import OUTCOMES

FORMAT_VERSION = 1
TWO_SIDED_CHECKERS = 6
TWO_SIDED_SIZE = comb(TWO_SIDED_CHECKERS + 6, 6)
# Tables hold 16-bit fractions of this; it is even so that an equity of 0 is exact.
SCALE = 65534

RANKS = np.array([[comb(total + k, k + 1) for total in range(CHECKERS + 1)] for k in range(6)])


@cache
def all_off() -> Floats:
    """[home, n]: the chance to be off within n rolls."""
    return _stored("all_off") / np.float32(SCALE)


@cache
def first_off() -> Floats:
    """[home, n]: the chance to have a checker off within n rolls."""
    return _stored("first_off") / np.float32(SCALE)


@cache
def two_sided() -> Ints:
    """[home on roll, other home, owner]: the equity without doubling now, mapped from -1..1 to 0..SCALE.

    The cube is centred, is the roller's, is the other side's, and is not in use.
    """
    return _stored("two_sided")


def _stored(name: str) -> Ints:
    try:
        with np.load(BEAROFF_TABLES) as stored:
            if stored["format_version"] != FORMAT_VERSION:
                raise BarpointError(f"{BEAROFF_TABLES} is from another release; reinstall barpoint")
            return stored[name]
    except OSError as error:
        raise BarpointError(f"cannot read the bear-off tables ({error}); reinstall barpoint") from error


def home_index(homes: Ints) -> Ints:
    """Ranks rows of checkers on points 1 to 6 so that homes with fewer checkers come first."""
    index, total = np.zeros((2, len(homes)), np.intp)
    for point in range(6):
        total += homes[:, point]
        index += RANKS[point].take(total)
    return index


def in_two_sided_table(boards: Boards) -> Flags:
    needed = CHECKERS - TWO_SIDED_CHECKERS
    few: Flags = (boards[:, OFF] >= needed) & (boards[:, OPPONENT_OFF] <= -needed)
    return few & in_bearoff(boards) if few.any() else few


def afterstate_chances(boards: Boards) -> Floats:
    """The mover's outcomes with the opponent on roll."""
    own, opposing = home_indices(boards)
    own_off, opposing_off = all_off()[own], all_off()[opposing]
    own_finish, opposing_finish = np.diff(own_off), np.diff(opposing_off)
    win = (own_finish * (1 - opposing_off[:, 1:])).sum(axis=1)
    if (small := np.maximum(own, opposing) < TWO_SIDED_SIZE).any():
        win[small] = 1 - two_sided()[opposing[small], own[small], 3] / SCALE

    rolls = first_off().shape[1] - 1
    chances = np.zeros((len(boards), OUTCOMES), np.float32)
    chances[:, 1] = (own_finish[:, :rolls] * (1 - first_off()[opposing, 1:])).sum(axis=1)
    chances[:, 4] = (opposing_finish[:, :rolls] * (1 - first_off()[own, :-1])).sum(axis=1)
    chances[:, 0] = win - chances[:, 1]
    chances[:, 3] = 1 - win - chances[:, 4]
    return np.clip(chances, 0, 1)


def opponent_money_equities(boards: Boards) -> Floats:
    """Exact equities of the opponent, on roll and not doubling: cube centred, theirs, the mover's, dead."""
    own, opposing = home_indices(boards)
    return two_sided()[opposing, own] * np.float32(2 / SCALE) - 1


def mean_rolls(boards: Boards) -> Floats:
    """The rolls the mover needs on average, given that all the mover's checkers are home."""
    return (1 - all_off()[home_index(np.maximum(boards[:, 1:7], 0))]).sum(axis=1)


def off_next_roll(boards: Boards) -> Flags:
    """Where the mover is off, or nothing can stop that with the next roll."""
    sure = boards[:, OFF] >= CHECKERS - 2
    if sure.any():
        few = boards[sure]
        own = mask(few > 0)
        unhindered = (own & ~HOME_BITS == 0) & ~has_contact(own, mask(few < 0))
        sure[sure] = unhindered & (all_off()[home_index(np.maximum(few[:, 1:7], 0)), 1] == 1)
    return sure


def home_indices(boards: Boards) -> tuple[Ints, Ints]:
    """The mover's and the opponent's."""
    return home_index(boards[:, 1:7]), home_index(-boards[:, 24:18:-1])
