"""What a reply says of a play besides its equity: the full ID that follows it, and its chance to win the match."""

from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from barpoint.engine.cube.stakes import match_winning_chance, stake_of
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import match_id

DECIMALS = 5

_STANDING = "player", "cube", "cube_owner", "match_length", "score", "crawford", "jacoby"
_standing = attrgetter(*_STANDING)


class Sequel(NamedTuple):
    """It is the same for all the plays of a position, whatever the board."""

    match_id: str  # once the turn has passed
    chance_at_zero: float  # to win the match, at an equity of 0
    chance_per_equity: float  # 0 for money

    @classmethod
    def of(cls, position: Position) -> "Sequel":
        return _sequel(*_standing(position))

    def chance(self, equity: float, name: str = "mwc") -> dict[str, float]:
        """As a JSON field; there is none for money."""
        chance = min(max(self.chance_at_zero + self.chance_per_equity * equity, 0.0), 1.0)
        return {name: round(chance, DECIMALS)} if self.chance_per_equity else {}

    def play_ids(self, position_id: str) -> dict[str, str]:
        return {"position": position_id, "id": f"{position_id}:{self.match_id}"}


@lru_cache(maxsize=1 << 12)
def _sequel(*standing: Any) -> Sequel:
    position = Position(**dict(zip(_STANDING, standing, strict=True)))
    following = match_id(replace(position, player=1 - position.player))
    if not position.match_length:
        return Sequel(following, 0.0, 0.0)
    level, won = (match_winning_chance(stake_of(position), equity) for equity in (0, 1))
    return Sequel(following, level, won - level)
