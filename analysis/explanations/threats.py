"""What the doubler's next roll threatens, and how often waiting a turn would lose the market."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.cube.action import SAME
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES
from barpoint.engine.search.next_roll import RollValues

from . import effects
from .market import LOST
from .names import count_rolls, name_rolls

_THREATS = (
    effects.BEARS_OFF_ALL,
    effects.POINTS_ON_A_BLOT,
    effects.HITS,
    effects.EXTENDS_A_PRIME,
    effects.MAKES_A_HOME_POINT,
    effects.GETS_PAST,
    effects.ESCAPES,
    effects.CLEARS_A_POINT,
)
# What the rolls of a threat must add to the mean of all the rolls, in equity.
_LEAST_THREAT = 0.025
_SEQUENCE_CHANCES = np.outer(EXACT_ROLL_CHANCES, EXACT_ROLL_CHANCES)


class Threat(NamedTuple):
    effect: effects.Effect
    rolls: Flags
    equities: Floats

    @property
    def gain(self) -> float:
        return float(EXACT_ROLL_CHANCES[self.rolls] @ (self.equities[self.rolls] - EXACT_ROLL_CHANCES @ self.equities))

    @property
    def is_quiet(self) -> bool:
        """Getting home adds to a lead, where the other threats change the game."""
        return self.effect in (effects.CLEARS_A_POINT, effects.GETS_PAST)

    def clause(self, whose: str) -> str:
        count = count_rolls(self.rolls)
        named = name_rolls(self.rolls, self.equities)
        return f"{count} of {whose} rolls ({named}) {self.effect.phrase(is_singular=count == 1)}"


class Market(NamedTuple):
    """Shares of the sequences of a roll and its reply, if the doubler waits."""

    passed: float  # a double would then be passed
    lost: float  # the game is lost on the way

    @classmethod
    def of(cls, later_doubles: Floats) -> "Market":
        return cls(
            *(float(_SEQUENCE_CHANCES[each].sum()) for each in (later_doubles > 1 + SAME, later_doubles == LOST))
        )

    @property
    def taken(self) -> float:
        return round(1 - self.passed - self.lost, 9)


def main_threat(board: Boards, rolls: RollValues) -> Threat | None:
    """`rolls` are those after a take, where no cash levels the good ones."""
    threats = [Threat(effect, effect.rolls(board, rolls), rolls.equities) for effect in _THREATS]
    return max((each for each in threats if each.gain >= _LEAST_THREAT), key=lambda each: each.gain, default=None)
