"""All that is known of a cube action, for putting it into words."""

from dataclasses import dataclass
from functools import cached_property

from barpoint.analysis.race_counts import PIPS_A_ROLL, effective_pips
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import Hint
from barpoint.engine.rules.board import is_race, pips

from .assets import Side, assets_of
from .board_counts import race_lead
from .cube_points import CubePoints
from .threats import Market, Threat

NOTABLE_GAMMONS = 0.1
# A take point that differs from money's by less than this is not worth learning.
NOTABLE_SHIFT = 0.02
# Below this many pips, the wasted ones make the count a poor guide.
_SHORT_RACE = 45
_NAMED_ASSETS = 2


@dataclass(frozen=True)
class CubeCase:
    """Figures are for the doubler."""

    hint: Hint
    cube: CubeAction
    points: CubePoints
    market: Market
    threat: Threat | None
    for_money: tuple[CubeAction, CubePoints] | None  # of the same board and cube, if this is a match

    @property
    def is_answer(self) -> bool:
        return self.hint.position.doubled

    @property
    def doubler(self) -> Side:
        return Side(self.hint.position.points, not self.is_answer)

    @property
    def taker(self) -> Side:
        return self.doubler.other

    @property
    def doubler_is_favourite(self) -> bool:
        return self.hint.probabilities.win > 0.5

    @cached_property
    def is_race(self) -> bool:
        return bool(is_race(self.doubler.board[None])[0])

    @property
    def lead(self) -> float:
        """As a share of the doubler's pips."""
        return race_lead(self.doubler.board) / int(pips(self.doubler.board))

    @cached_property
    def rolls_left(self) -> tuple[float, float] | None:
        """On average, in a short race."""
        if not self.is_race or pips(self.doubler.board) >= _SHORT_RACE:
            return None
        own, other = effective_pips(self.doubler.board)
        return own / PIPS_A_ROLL, other / PIPS_A_ROLL

    @property
    def shift(self) -> float:
        """Of the take point, by the score."""
        return self.points.take_point - self.for_money[1].take_point if self.for_money else 0

    def assets(self, side: Side) -> list[str]:
        is_doubler = side.is_reader == self.doubler.is_reader
        return [] if self.is_race else assets_of(side, is_doubler)[:_NAMED_ASSETS]
