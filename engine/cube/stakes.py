"""What a game is being played for: the cube, the score and the rules, seen by one side.

Values are zero-sum, so the other side's is the negative: points for money, and twice the match winning
chance less one in a match. An equity is a value rescaled so that winning the cube's worth is +1 and losing
it is -1.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from barpoint.engine.rules.position import LARGEST_CUBE, Position, check_score_is_in_table

from .match_equity import winning_chance


class Owner(IntEnum):
    """The cube's owners, in the order of the two-sided bear-off table's columns."""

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

    @property
    def doubles_freely(self) -> bool:
        """Whether a double risks nothing, because losing this game loses the match anyway."""
        return self.can_double and 0 < self.opponent_away <= self.cube

    def flipped(self) -> "Stake":
        owner = _OTHER_VIEW[self.owner]
        return Stake(self.cube, owner, self.opponent_away, self.away, self.jacoby, self.beavers)

    def taken(self) -> "Stake":
        """The stake after this side's double is taken."""
        return Stake(2 * self.cube, Owner.OPPONENT, self.away, self.opponent_away, False, self.beavers)


def stake_of(position: Position, cubeless: bool = False) -> Stake:
    """The stake for the player on roll, before any pending double."""
    if cubeless or position.crawford or position.cube >= position.cube_limit:
        owner = Owner.NOBODY
    elif position.cube_owner is None:
        owner = Owner.CENTRE
    else:
        owner = Owner.OWN if position.cube_owner == position.player else Owner.OPPONENT
    if not position.match_length:
        jacoby = not position.gammons_count and not cubeless
        return Stake(position.cube, owner, jacoby=jacoby, beavers=position.may_beaver and not cubeless)
    check_score_is_in_table(position)
    return Stake(position.cube, owner, position.away(position.player), position.away(1 - position.player))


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
