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
# Players do not call a smaller loss an error, and the search could have it the wrong way round.
LEAST_EXPLAINED = 0.02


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
    caveat: str = ""  # why its figures are not those of the hint's list
    # For cube actions:
    points: CubePoints | None = None

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def beside_the_list(self) -> tuple[str, ...]:
        """The paragraphs, for where the hint's own figures are shown too."""
        return (*self.paragraphs, self.caveat) if self.caveat else self.paragraphs
