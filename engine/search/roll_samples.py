"""A closer look at a sample of a board's rolls, which corrects a quick look at all of them."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.board import WIDTH, Boards
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLL_INDEX

from .leaves import Worth

# Any few in a row have high and low dice alike. The doubles come last, since each counts half as much.
_ORDER = [43, 62, 51, 64, 32, 53, 61, 42, 65, 31, 52, 63, 41, 54, 21, 33, 66, 11, 44, 22, 55]
_PLACES = np.argsort([ROLL_INDEX[divmod(roll, 10)] for roll in _ORDER])
_KEY_WEIGHTS = np.random.default_rng(0).integers(ROLL_COUNT, size=WIDTH).astype(np.int16)


def first_rolls(counts: Ints) -> Flags:
    """A sample by board and roll. All boards get the same rolls, so that rival plays are compared on equal terms."""
    return counts[:, None] > _PLACES


def varied_rolls(boards: Boards, counts: Ints) -> Flags:
    """Other rolls for each reply, so that the samples' errors cancel in the mean over the replies.

    Only the checkers that replied decide which, and so the same reply to rival plays gets the same rolls.
    """
    keys = np.einsum("np,p->n", np.minimum(boards, 0), _KEY_WEIGHTS)
    return (_PLACES + keys[:, None]) % ROLL_COUNT < counts[:, None]


def corrected(quick: Worth, closer: Worth, sample: Flags, trust: Floats | float = 1.0) -> Worth:
    """`closer` is for the sampled rolls. The others move by `trust` times the mean of what those moved."""
    chances, values = (_moved(*columns, sample, trust) for columns in zip(quick, closer, strict=True))
    chances = chances.clip(min=0)
    return Worth(chances / np.einsum("no->n", chances)[:, None], values)


def _moved(quick: Floats, closer: Floats, sample: Flags, trust: Floats | float) -> Floats:
    known = quick.copy()
    known[sample.ravel()] = closer
    if sample.all():
        return known
    # With rolls as the first axis, the reductions run along memory.
    known, quick = (each.reshape(*sample.shape, -1).swapaxes(0, 1).copy() for each in (known, quick))
    scale = trust / np.maximum(sample @ EXACT_ROLL_CHANCES, 1e-9)
    shift = np.einsum("rnc,r,n->nc", known - quick, EXACT_ROLL_CHANCES, scale)
    # A roll after which the game is cashed, or an outcome is impossible, must not be moved past that.
    moved = (known + shift * ~sample.T[..., None]).clip(known.min(axis=0), known.max(axis=0))
    return moved.swapaxes(0, 1).reshape(sample.size, -1)
