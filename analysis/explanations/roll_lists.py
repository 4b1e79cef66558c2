"""Names a set of rolls as players do."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.rules.dice import ROLL_DICE, ROLLS, WAYS_TO_ROLL, Dice
from barpoint.protocol.output.words import listed

_MOST_NAMED, _EXAMPLES = 7, 3


def roll_name(dice: Dice) -> str:
    return "{}{}".format(*dice)


def count_rolls(chosen: Flags) -> int:
    """Out of 36."""
    return int(WAYS_TO_ROLL[chosen].sum())


def name_rolls(chosen: Flags, weights: Floats) -> str:
    """As in "any 6, 51 and 42", with the weightiest first. Of a long list there are only examples."""
    order = [roll for roll in np.argsort(-weights, kind="stable").tolist() if chosen[roll]]
    numbers = [die for die in range(6, 0, -1) if chosen[np.any(die == ROLLS, axis=1)].all()]
    names = [f"any {die}" for die in numbers]
    names += [roll_name(ROLL_DICE[roll]) for roll in order if not set(ROLL_DICE[roll]) & set(numbers)]
    if len(names) > _MOST_NAMED:
        return f"such as {listed([roll_name(ROLL_DICE[roll]) for roll in order[:_EXAMPLES]])}"
    return listed(names)
