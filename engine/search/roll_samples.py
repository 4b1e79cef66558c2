"""A closer look at a sample of a board's rolls, which corrects a quick look at all of them."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.board import Boards, flip, pips
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_INDEX, mean_over_rolls

from .leaves import Worth

# Any few in a row have high and low dice alike. The doubles come last, since each counts half as much.
_ORDER = [43, 62, 51, 64, 32, 53, 61, 42, 65, 31, 52, 63, 41, 54, 21, 33, 66, 11, 44, 22, 55]
_PLACES = np.argsort([ROLL_INDEX[divmod(roll, 10)] for roll in _ORDER])
# Replies that differ by a pip then begin their samples about a sample's length apart.
_PLACES_A_PIP = 5


def first_rolls(counts: Ints) -> Flags:
    """A sample by board and roll. All boards get the same rolls, so that rival plays are compared on equal terms."""
    return counts[:, None] > _PLACES


def varied_rolls(boards: Boards, counts: Ints) -> Flags:
    """Other rolls for each reply, so that the samples' errors cancel in the mean over the replies.

    The pips of the side that replied decide which, so after rival plays the same roll gets the same sample.
    """
    keys = _PLACES_A_PIP * pips(flip(boards))
    return (_PLACES + keys[:, None]) % ROLL_COUNT < counts[:, None]


def corrected(quick: Worth, closer: Worth, sample: Flags, trust: float = 1.0) -> Worth:
    """`closer` is for the sampled rolls. The others move by `trust` times the mean of what those moved."""
    chances, values = (_moved(*columns, sample, trust) for columns in zip(quick, closer, strict=True))
    chances = chances.clip(min=0)
    # A board without a sample stays just as it was.
    return Worth(
        chances / np.where(sample.any(axis=1).repeat(ROLL_COUNT), np.einsum("no->n", chances), 1)[:, None], values
    )


def _moved(quick: Floats, closer: Floats, sample: Flags, trust: float) -> Floats:
    known = quick.astype(float)
    known[sample.ravel()] = closer
    shift = trust * mean_over_rolls(known - quick) / np.maximum(mean_over_rolls(sample.reshape(-1, 1) * 1.0), 1e-9)
    # With rolls as the first axis, the reductions run along memory.
    known = known.reshape(*sample.shape, -1).swapaxes(0, 1).copy()
    # A roll after which the game is cashed, or an outcome is impossible, must not be moved past that.
    moved = (known + shift * ~sample.T[..., None]).clip(known.min(axis=0), known.max(axis=0))
    return moved.swapaxes(0, 1).reshape(sample.size, -1)
