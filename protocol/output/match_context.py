"""What a reply says of a play besides its equity: the full ID that follows it, and its chance to win the match."""

from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from barpoint.engine.cube.stakes import match_winning_chance, stake_of
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import match_id

from .replies import MatchChanceField, PlayIds

DECIMALS = 5

_STANDING = "player", "cube", "cube_owner", "match_length", "score", "crawford", "jacoby"
_standing = attrgetter(*_STANDING)


class MatchContext(NamedTuple):
    """What follows from a position's turn, cube and score alone, and so is shared by all its plays."""

    match_id: str  # once the turn has passed
    chance_at_zero: float  # to win the match, at an equity of 0
    chance_per_equity: float  # 0 for money

    @classmethod
    def of(cls, position: Position) -> "MatchContext":
        return _context(*_standing(position))

    def chance(self, equity: float) -> float:
        return round(min(max(self.chance_at_zero + self.chance_per_equity * equity, 0.0), 1.0), DECIMALS)

    def chance_field(self, equity: float) -> MatchChanceField:
        """The JSON field, which is empty for money."""
        return {"mwc": self.chance(equity)} if self.chance_per_equity else {}

    def play_ids(self, position_id: str) -> PlayIds:
        return {"position": position_id, "id": f"{position_id}:{self.match_id}"}


@lru_cache(maxsize=1 << 12)
def _context(*standing: Any) -> MatchContext:
    position = Position(**dict(zip(_STANDING, standing, strict=True)))
    following = match_id(replace(position, player=1 - position.player))
    if not position.match_length:
        return MatchContext(following, 0.0, 0.0)
    level, won = (match_winning_chance(stake_of(position), equity) for equity in (0, 1))
    return MatchContext(following, level, won - level)
