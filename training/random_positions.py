"""Gives a board the dice, cube and score of a game that might have reached it."""

import numpy as np

from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.position import Position

_MATCH_LENGTH = 7
_MATCH_SHARE, _TURNED_SHARE = 0.5, 0.3


def at_a_random_score(board: Boards, rolled: bool, rng: np.random.Generator) -> Position:
    """A position for money or in a match. Unless it has `rolled`, the side on roll has the cube to use."""
    low, high = sorted(rng.integers(1, 7, 2).tolist())
    length = _MATCH_LENGTH if rng.random() < _MATCH_SHARE else 0
    first, second = rng.integers(_MATCH_LENGTH - 2, size=2).tolist() if length else (0, 0)
    is_turned = rng.random() < _TURNED_SHARE
    owner = int(rng.integers(2)) if rolled else 1
    return Position(
        board.tobytes(),
        (high, low) if rolled else None,
        cube=2 if is_turned else 1,
        cube_owner=owner if is_turned else None,
        match_length=length,
        score=(first, second),
        jacoby=False,
    )
