"""Steers some of the games towards the positions that the network values worst."""

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.rules.board import Boards

from .random_boards import is_playable, mutated, random_boards
from .starts import starting_boards

_FOLLOWED_SHARE = 0.25
_UNUSUAL_SHARE = 0.35


def fresh_boards(rng: np.random.Generator, count: int, race: bool) -> Boards:
    """Random boards; with contact, also the unusual starts, whose long games need the hunters' high lambda."""
    unusual = starting_boards(rng, 0 if race else rng.binomial(count, _UNUSUAL_SHARE), unusual_share=1)
    unusual = unusual[is_playable(unusual, race)]
    return np.concatenate([unusual, random_boards(rng, count - len(unusual), race)])


def hunt_on(boards: Boards, seen: Boards, errors: Floats, rng: np.random.Generator, race: bool) -> Boards:
    """The hunters' next boards, from those they have now and those `seen`, with their `errors`, by turn and game.

    The games that met the largest errors play on, as many again try variations of those games' worst boards, and
    the rest start afresh. An error is the distance to the lambda-return, which finds what a shallow search misses.
    """
    followed = np.argsort(-errors.mean(axis=0))[: int(len(boards) * _FOLLOWED_SHARE)]
    worst = seen[errors.argmax(axis=0)[followed], followed]
    fresh = fresh_boards(rng, len(boards) - 2 * len(followed), race)
    return np.concatenate([boards[followed], mutated(worst, rng, race), fresh])
