"""The 21 distinct rolls."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints

Dice = tuple[int, int]

# High die first; the 15 mixed rolls come before the 6 doubles.
ROLLS: Ints = np.array(
    [(high, low) for high in range(2, 7) for low in range(1, high)] + [(die, die) for die in range(1, 7)],
    np.int32,
)
ROLL_DICE: list[Dice] = [(high, low) for high, low in ROLLS.tolist()]
ROLL_COUNT = len(ROLLS)
MIXED_ROLLS = 15
WAYS_TO_ROLL = np.where(ROLLS[:, 0] == ROLLS[:, 1], 1, 2)
EXACT_ROLL_CHANCES = WAYS_TO_ROLL / 36
ROLL_CHANCES = EXACT_ROLL_CHANCES.astype(np.float32)

# ROLL_INDEX[a, b] is the row of ROLLS for dice a and b in either order.
ROLL_INDEX = np.zeros((7, 7), np.intp)
ROLL_INDEX[ROLLS[:, 0], ROLLS[:, 1]] = ROLL_INDEX[ROLLS[:, 1], ROLLS[:, 0]] = np.arange(ROLL_COUNT)


def mean_over_rolls(by_roll: Floats) -> Floats:
    """For columns with 21 rows a board. With the rolls along memory, the order of the sum is the same in any batch."""
    rolls_last = np.ascontiguousarray(by_roll.reshape(-1, ROLL_COUNT, by_roll.shape[1]).swapaxes(1, 2), float)
    return np.einsum("ncr,r->nc", rolls_last, EXACT_ROLL_CHANCES)
