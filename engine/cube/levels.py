"""A level is a stake without its owner. The cube models value all of a level's owners at once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.rules.position import LARGEST_CUBE

from .stakes import Owner, Stake, equity_of, payoffs

# By owner: centre, own, opponent.
_OWN_ACCESS = np.array([[True], [True], [False]])
_OPPONENT_ACCESS = np.array([[True], [False], [True]])


class Levels:
    """Numbers the levels of a stake table's stakes. Arrays with two axes are by owner and level."""

    def __init__(self, stakes: Sequence[Stake]) -> None:
        numbers: dict[Stake, int] = {}
        self.of_stake = np.array([numbers.setdefault(level_of(stake), len(numbers)) for stake in stakes], np.intp)
        levels = list(numbers)
        self.doubled = np.array([numbers.get(level_of(level.taken()), row) for level, row in numbers.items()], np.intp)
        # The levels that one game can reach all have different rungs.
        self.rung = np.array([_rung(level) for level in levels], np.intp)
        self.payoffs = np.array([payoffs(level) for level in levels], float).T
        self.equities = np.array([_equities(level, level) for level in levels]).T
        self.doubled_equities = np.array([_equities(level, level.taken()) for level in levels]).T
        self.inputs = np.array([_inputs(level) for level in levels], np.float32)

        cube, _, away, opponent_away, jacoby, _ = np.array(levels).T
        self.is_money, self.jacoby = away == 0, jacoby == 1
        self.can_double = np.array([level.can_double for level in levels]) & _OWN_ACCESS
        self.opponent_can_double = np.array([level.flipped().can_double for level in levels]) & _OPPONENT_ACCESS
        self.is_live = (self.can_double | self.opponent_can_double)[Owner.CENTRE]
        # A double that risks nothing comes at once, so no market is ever lost; so too at 2-away, 2-away.
        free = (self.can_double & (opponent_away <= cube)) | (self.opponent_can_double & (away <= cube))
        self.fully_live = ~self.is_money & (free | ((away == 2) & (opponent_away == 2) & (cube == 1)))


def level_of(stake: Stake) -> Stake:
    """For money the cube's value only scales the game, and a beaver can be right only under the Jacoby rule."""
    if stake.owner == Owner.NOBODY or stake.cube >= LARGEST_CUBE:
        return Stake(stake.cube, Owner.NOBODY, stake.away, stake.opponent_away)
    if not stake.away:
        return Stake(1, Owner.CENTRE, jacoby=stake.jacoby, beavers=stake.beavers and stake.jacoby)
    return Stake(stake.cube, Owner.CENTRE, stake.away, stake.opponent_away)


def squash(equities: Floats) -> Floats:
    """Lopsided scores give equities far beyond a network's usual range."""
    return equities / (1 + np.abs(equities) / 4)


def _rung(level: Stake) -> int:
    return 0 if level.owner == Owner.NOBODY else level.cube.bit_length() + level.jacoby


@lru_cache(maxsize=1 << 14)
def _equities(level: Stake, ending_at: Stake) -> list[float]:
    """The equities of the six outcomes, on the level's scale."""
    return [equity_of(level, value) for value in payoffs(ending_at)]


@lru_cache(maxsize=1 << 12)
def _inputs(level: Stake) -> list[float]:
    """What a cube network knows of the stake. It is never the score itself, so lessons carry over to any score."""
    doubled = level.taken()._replace(owner=level.owner)
    sides = [level, level.flipped()]
    _, gammon, backgammon, _, lose_gammon, lose_backgammon = _equities(level, level)
    win_2, gammon_2, _, lose_2, lose_gammon_2, _ = _equities(level, doubled)
    win_4, _, _, lose_4, _, _ = _equities(level, doubled.taken())
    prices = [gammon - 1, backgammon - gammon, lose_gammon + 1, lose_backgammon - lose_gammon]
    after_takes = [win_2 - 1, gammon_2 - win_2, lose_2 + 1, lose_gammon_2 - lose_2, win_4 - 1, lose_4 + 1]
    return [
        level.away == 0,
        level.jacoby,
        level.beavers,
        level.away == level.opponent_away == 2 * level.cube,
        *(side.can_double for side in sides),
        *(side.doubles_freely for side in sides),
        *(side.can_double for side in (doubled, doubled.flipped())),
        *squash(np.array(prices + after_takes)) / 2,
    ]
