"""What an explanation holds."""

from dataclasses import dataclass
from typing import NamedTuple

from barpoint.engine.rules.action import Action
from barpoint.engine.rules.dice import Dice

from .board_counts import BoardCounts
from .cube_points import CubePoints
from .loss_parts import LossParts

# The rolls are those of the search at this depth, whatever the effort of the hint.
PLIES = 2
# A smaller difference is about the size of that search's own error.
LEAST_EXPLAINED = 0.01


class ExplainedRoll(NamedTuple):
    """One of the next 21 rolls: the opponent's after a play, or the doubler's after a cube action."""

    dice: Dice
    difference: float  # by which the best choice is ahead of the other, if this roll comes
    plays: tuple[Action | None, Action | None]  # after the best choice and after the other; None if the game is over
    market_losers: tuple[Dice, ...] = ()  # for a cube action: the replies after which a later double is passed


@dataclass(frozen=True)
class Explanation:
    """Figures are for the player who decides. Pairs have the best choice first."""

    paragraphs: tuple[str, ...]
    play: str | None = None  # the best choice; this and all that follows is empty where there is no choice
    against: str | None = None
    loss: float = 0.0
    rolls: tuple[ExplainedRoll, ...] = ()
    # For plays:
    parts: LossParts | None = None
    boards: tuple[BoardCounts, BoardCounts] | None = None
    answers: tuple[str | None, str | None] = (None, None)  # take, pass or beaver, where the opponent doubles first
    # For cube actions:
    points: CubePoints | None = None

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)


def paragraphs_of(*groups: list[str]) -> tuple[str, ...]:
    """A paragraph for each group that has any sentences."""
    return tuple(" ".join(sentences) for sentences in groups if sentences)
