"""What a game is being played for: the cube, the score and the rules, seen by one side.

Values are zero-sum, so the other side's is the negative: points for money, and twice the match winning
chance less one in a match. An equity is a value rescaled so that winning the cube's worth is +1 and losing
it is -1.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LARGEST_CUBE, Position

from .match_equity import FARTHEST_AWAY, winning_chance


class Owner(IntEnum):
    """In the order of the two-sided bear-off table's columns."""

    CENTRE = 0
    OWN = 1
    OPPONENT = 2
    NOBODY = 3  # cubeless play, or the Crawford game


_OTHER_VIEW = [Owner.CENTRE, Owner.OPPONENT, Owner.OWN, Owner.NOBODY]


class Stake(NamedTuple):
    cube: int = 1
    owner: Owner = Owner.NOBODY
    away: int = 0  # 0 for money
    opponent_away: int = 0
    jacoby: bool = False  # gammons do not count until the cube is turned
    beavers: bool = False

    @property
    def can_double(self) -> bool:
        return self.owner <= Owner.OWN and self.cube < (self.away or LARGEST_CUBE)

    def flipped(self) -> "Stake":
        owner = _OTHER_VIEW[self.owner]
        return Stake(self.cube, owner, self.opponent_away, self.away, self.jacoby, self.beavers)

    def taken(self) -> "Stake":
        """After this side's double is taken."""
        return Stake(2 * self.cube, Owner.OPPONENT, self.away, self.opponent_away, False, self.beavers)


def stake_of(position: Position, cubeless: bool = False) -> Stake:
    """For the player on roll, before any pending double."""
    if cubeless or position.crawford:
        owner = Owner.NOBODY
    elif position.cube_owner is None:
        owner = Owner.CENTRE
    else:
        owner = Owner.OWN if position.cube_owner == position.player else Owner.OPPONENT
    if not position.match_length:
        jacoby = position.jacoby and owner == Owner.CENTRE
        return Stake(position.cube, owner, jacoby=jacoby, beavers=position.beavers and not cubeless)
    check_score_is_in_table(position)
    return Stake(position.cube, owner, position.away(position.player), position.away(1 - position.player))


def check_score_is_in_table(position: Position) -> None:
    """Readers call this so that such a position is refused alone, before it can fail a whole batch."""
    if (away := position.match_length - min(position.score)) > FARTHEST_AWAY:
        raise InputError(f"the match equity table ends at {FARTHEST_AWAY} points to go, and a player here needs {away}")


@lru_cache(maxsize=1 << 14)
def payoffs(stake: Stake) -> tuple[float, ...]:
    """The value of each of the six outcomes."""
    sizes = [stake.cube * (1 if stake.jacoby else points) for points in (1, 2, 3)]
    if not stake.away:
        return (*sizes, *(-size for size in sizes))
    post_crawford = 1 in (stake.away, stake.opponent_away)
    wins = [winning_chance(stake.away - size, stake.opponent_away, post_crawford) for size in sizes]
    losses = [winning_chance(stake.away, stake.opponent_away - size, post_crawford) for size in sizes]
    return tuple(2 * chance - 1 for chance in wins + losses)


def equity_of(stake: Stake, value: float) -> float:
    win, _, _, lose, _, _ = payoffs(stake)
    return 2 * (value - lose) / (win - lose) - 1


def match_winning_chance(stake: Stake, equity: float) -> float:
    win, _, _, lose, _, _ = payoffs(stake)
    return (1 + lose + (equity + 1) / 2 * (win - lose)) / 2


class StakeTable:
    """Numbers the given stakes and all that doubling leads to, so that a batch can mix them."""

    def __init__(self, stakes: Sequence[Stake]) -> None:
        self.stakes = list(dict.fromkeys(other for stake in dict.fromkeys(stakes) for other in _family(stake)))
        number = {stake: row for row, stake in enumerate(self.stakes)}
        self.rows = np.array([number[stake] for stake in stakes], np.intp)
        self.flipped = np.array([number[stake.flipped()] for stake in self.stakes], np.intp)
        self.taken = np.array([number.get(stake.taken(), row) for stake, row in number.items()], np.intp)
        self.payoffs = np.array([payoffs(stake) for stake in self.stakes], float).reshape(-1, 6)
        self.cash, self.drop = self.payoffs[:, 0].copy(), self.payoffs[:, 3].copy()
        self.can_double = np.array([stake.can_double for stake in self.stakes], bool)
        self.opponent_can_double = self.can_double[self.flipped]
        self.cube, self.owner, away, opponent_away, _, beavers = np.array(self.stakes).reshape(-1, 6).T
        self.away, self.is_money, self.beavers = away, away == 0, beavers == 1
        # A double that risks nothing comes at once, so no market is ever lost; so too at 2-away, 2-away.
        self.doubles_freely = free = self.can_double & ~self.is_money & (opponent_away <= self.cube)
        self.fully_live = free | free[self.flipped] | ((away == 2) & (opponent_away == 2) & (self.cube == 1))

    def equity(self, values: Floats, rows: Ints) -> Floats:
        return 2 * (values - self.drop[rows]) / (self.cash[rows] - self.drop[rows]) - 1

    def cubeless_value(self, chances: Floats, rows: Ints) -> Floats:
        return np.einsum("no,no->n", chances, self.payoffs.take(rows, axis=0))


@lru_cache(maxsize=1 << 10)
def _family(stake: Stake) -> list[Stake]:
    family = [stake, stake.flipped()]
    if stake.owner != Owner.NOBODY:
        # Even a double that gains nothing can be offered, and then has to be answered.
        dead_from = max(stake.away, stake.opponent_away, 2 * stake.cube) if stake.away else LARGEST_CUBE
        while family[-1].cube < dead_from:
            doubles = [family[-2].taken(), family[-1].taken()]
            family += [doubled.flipped() for doubled in doubles] + doubles
    return family
