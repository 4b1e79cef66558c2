"""Tells whether two records are of the same match, though formats differ in seats, names and last moves."""

from hashlib import blake2s
from itertools import takewhile
from typing import NamedTuple, Self

from msgspec import Struct

from barpoint.engine.rules.events import Action
from barpoint.engine.rules.match import Match

_DIGITS = 6
# So many rolls and plays never agree by chance.
_TELLING_ACTIONS = 20


class _GameSignature(NamedTuple):
    actions: str  # some digits for each
    points: int  # 0 while it is unfinished

    def begins(self, other: "_GameSignature") -> bool:
        return other.actions.startswith(self.actions)


class Signature(Struct):
    games: list[_GameSignature]
    names: list[str]
    date: str | None

    @classmethod
    def of(cls, match: Match) -> Self:
        games = [_GameSignature("".join(map(_digest, game.actions)), game.points) for game in match.games]
        return cls(games, sorted(name.casefold() for name in match.names), match.details.date)

    @property
    def first_move(self) -> str:
        return self.games[0].actions[:_DIGITS]

    @property
    def extent(self) -> tuple[int, int]:
        """Greater for the record that tells more of a match."""
        return sum(len(game.actions) for game in self.games), sum(game.points > 0 for game in self.games)

    def is_same_match(self, other: "Signature") -> bool:
        """One of them may stop earlier."""
        pairs = [sorted(pair) for pair in zip(self.games, other.games, strict=False)]
        if not all(shorter.begins(longer) for shorter, longer in pairs):
            return False
        if sum(len(shorter.actions) for shorter, _ in pairs) >= _TELLING_ACTIONS * _DIGITS:
            return True
        same_day = self.date == other.date or None in (self.date, other.date)
        same_ends = all(shorter == longer or not shorter.points for shorter, longer in pairs)
        return self.names == other.names and same_day and same_ends

    def games_in_common(self, other: "Signature") -> int:
        return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(self.games, other.games, strict=False))))


def _digest(action: Action) -> str:
    position = action.position
    return blake2s(position.board + bytes(position.dice or ()) + action.act.encode()).hexdigest()[:_DIGITS]
