"""Steers some of the games towards the positions that the network values worst."""

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.rules.board import Boards

from .random_boards import mutated, random_boards

_FOLLOWED_SHARE = 0.25


def hunt_on(boards: Boards, seen: Boards, errors: Floats, rng: np.random.Generator, race: bool) -> Boards:
    """The hunters' next boards, from those they have now and those `seen`, with their `errors`, by turn and table.

    The tables that met the largest errors play on, as many again try variations of those tables' worst boards, and
    the rest start afresh. An error is the distance to the lambda-return, which finds what a shallow search misses.
    """
    followed = np.argsort(-errors.mean(axis=0))[: int(len(boards) * _FOLLOWED_SHARE)]
    worst = seen[errors.argmax(axis=0)[followed], followed]
    fresh = random_boards(rng, len(boards) - 2 * len(followed), race)
    return np.concatenate([boards[followed], mutated(worst, rng, race), fresh])
