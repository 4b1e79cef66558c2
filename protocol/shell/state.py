"""What the shell remembers, and the table of its commands."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.position import Position

from ..diagram import draw_board
from ..fibs import board_line
from .layout import Layout


@dataclass
class State:
    """A command works on a copy, which is kept only if the command succeeds."""

    engine: Engine
    names: tuple[str, str]
    position: Position | None = None
    rules: Position = field(default_factory=Position)  # the length, score and rules of the next game
    plies: int = 2
    cube_plies: int = 2
    cubeful: bool = True
    cube_in_use: bool = True
    layout: Layout = field(default_factory=Layout)
    prompt: str | None = None
    dice: random.Random = field(default_factory=random.Random)
    games_played: int = 0
    finished: bool = False

    def current(self) -> Position:
        if self.position is None:
            raise InputError("No game in progress (type `new game' to start one).")
        return self.position

    def load(self, position: Position) -> None:
        self.position = position.check()
        self.rules = replace(
            self.rules, match_length=position.match_length, score=position.score, crawford=position.crawford
        )

    def board(self) -> str:
        if self.layout.rawboard:
            return board_line(self.current(), self.names)
        return draw_board(self.current(), self.names) + "\n"

    def seat(self, words: list[str]) -> int:
        for seat, name in enumerate(self.names):
            if words and (words[0] == str(seat) or name.lower().startswith(words[0].lower())):
                return seat
        raise InputError(f"You must specify a player: 0, 1, {self.names[0]} or {self.names[1]}.")


# Takes the state, the command's keywords in full and its arguments; returns what to print.
Handler = Callable[[State, str, list[str]], str]


class Command(NamedTuple):
    run: Handler
    summary: str


class Commands(dict[str, Command]):
    def add(self, summary: str, *names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.update(dict.fromkeys(names, Command(handler, summary)))
            return handler

        return register
