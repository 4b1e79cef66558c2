"""A match in brief: just what it takes to know another copy of it, whatever its format, seats and names."""

import re
from hashlib import blake2s
from typing import NamedTuple, Self

from msgspec import Struct

from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import flip, own_checkers
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Position

from .damage import faults_of

# A game is looked up by every run of so many actions near its start, so that one fault there does not hide it.
_RUN, _RUNS = 4, 9


class GameSignature(NamedTuple):
    actions: list[str]  # as `action_codes` gives them
    winner: int | None
    points: int
    is_played_out: bool
    is_sound: bool  # its file had no fault, and its moves lead to its result

    @property
    def keys(self) -> set[str]:
        codes = [code[1:] for code in self.actions[: _RUN + _RUNS - 1]]
        return {" ".join(codes[at : at + _RUN]) for at in range(len(codes) - _RUN + 1)}

    def mirrored(self) -> Self:
        actions = [f"{1 - int(code[0])}{code[1:]}" for code in self.actions]
        return self._replace(actions=actions, winner=None if self.winner is None else 1 - self.winner)


class Signature(Struct):
    games: list[GameSignature]
    names: tuple[str, str]
    date: str | None

    @classmethod
    def of(cls, match: Match) -> Self:
        games = [
            GameSignature(action_codes(game), game.winner, game.points, game.margin > 0, _is_sound(game))
            for game in match.games
        ]
        return cls(games, match.names, match.details.date)

    @property
    def actions(self) -> list[str]:
        """The codes of all its actions, without their seats."""
        return [code[1:] for game in self.games for code in game.actions]

    @property
    def first_move(self) -> str:
        return next(iter(self.actions), "")

    @property
    def keys(self) -> set[int]:
        keys = (key.encode() for game in self.games for key in game.keys)
        return {int.from_bytes(blake2s(key, digest_size=6).digest()) for key in keys}

    def mirrored(self) -> "Signature":
        return Signature([game.mirrored() for game in self.games], self.names[::-1], self.date)


def _is_sound(game: GameRecord) -> bool:
    """Not every record keeps its faults, and a game that a fault has cut short looks like a forfeit."""
    return not faults_of(game) and not game.is_forfeit


def action_codes(game: GameRecord) -> list[str]:
    """For each action: the seat, and then the cube action, or the dice and a digest of the checkers that moved.

    The board is left out, so that the plays after a mistyped one still agree with those of a good copy.
    """
    actions = game.actions
    return [_code(action, following) for action, following in zip(actions, [*actions[1:], None], strict=False)]


def without_dice(code: str) -> str:
    return re.sub(r"(?<=^.)\d\d", "", code)


def _code(action: Action, following: Action | None) -> str:
    position = action.position
    if not position.dice:
        return f"{position.decider}{action.act}"
    if action.board:
        after = flip(Position(action.board).points)
    else:
        after = (following or action).position.seen_by(position.player)
    moved = (own_checkers(after) - own_checkers(position.points)).tobytes()
    return f"{position.player}{position.dice[0]}{position.dice[1]}{blake2s(moved, digest_size=2).hexdigest()}"
