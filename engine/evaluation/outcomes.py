"""Rows of six probabilities: win 1, 2 or 3 points, then lose 1, 2 or 3."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.board import BAR_BIT, FAR_HOME_BITS, HOME_BITS, OFF, OPPONENT_OFF, Boards, has_contact, mask

OUTCOMES = 6
POINTS = np.array([1, 2, 3, -1, -2, -3], np.float32)


def swap_sides(chances: Floats) -> Floats:
    return np.concatenate([chances[..., 3:], chances[..., :3]], axis=-1)


def cubeless_equity(chances: Floats) -> Floats:
    return np.einsum("...o,o->...", chances, POINTS)


def certain_wins(points: Ints) -> Floats:
    return np.eye(OUTCOMES, dtype=np.float32)[points - 1]


def impossible_outcomes(boards: Boards) -> Flags:
    own, opposing = mask(boards > 0), mask(boards < 0)
    race = ~has_contact(own, opposing)
    impossible = np.zeros((len(boards), OUTCOMES), bool)
    impossible[:, 1] = boards[:, OPPONENT_OFF] != 0
    impossible[:, 2] = impossible[:, 1] | (race & (opposing & (HOME_BITS | 1) == 0))
    impossible[:, 4] = boards[:, OFF] != 0
    impossible[:, 5] = impossible[:, 4] | (race & (own & (FAR_HOME_BITS | BAR_BIT) == 0))
    return impossible
