"""What a match file holds, to tell whether writing over it would lose anything."""

from collections.abc import Sequence
from typing import NamedTuple

from barpoint.engine.rules.game import GameRecord


class Contents(NamedTuple):
    games: float  # infinite if the file has more than was read of it
    moves: frozenset[tuple[object, ...]] = frozenset()

    @classmethod
    def of(cls, games: Sequence[GameRecord]) -> "Contents":
        actions = ((number, action) for number, game in enumerate(games) for action in game.actions)
        moves = (
            (number, action.position.board, action.position.dice, action.act, action.board)
            for number, action in actions
            if action.board or not action.position.dice  # a roll that is yet to be played is no move
        )
        return cls(len(games), frozenset(moves))

    def include(self, other: "Contents") -> bool:
        return self.games >= other.games and self.moves >= other.moves
