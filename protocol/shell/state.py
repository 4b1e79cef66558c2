"""What the shell remembers, and the table of its commands."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.engine.search.ranking import DEFAULT_EFFORT, FULL_WIDTH, KEEP_ALL, Filter
from barpoint.protocol.external.fibs import board_line
from barpoint.protocol.output.diagram import draw_board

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
    prune: bool = True
    cube_prune: bool = True
    move_filters: dict[tuple[int, int], Filter] = field(default_factory=dict)  # by search depth and stage
    cube_in_use: bool = True
    layout: Layout = field(default_factory=Layout)
    prompt: str | None = None
    dice: random.Random = field(default_factory=random.Random)
    games_played: int = 0
    finished: bool = False

    def play_engine(self) -> Engine:
        """Uses barpoint's own filters unless the user has set some for this depth."""
        effort = DEFAULT_EFFORT if self.prune else DEFAULT_EFFORT._replace(pruning=FULL_WIDTH.pruning)
        if first := self.move_filters.get((self.plies, 0)):
            effort = effort._replace(early_filter=first, last_filter=KEEP_ALL)
        last = self.move_filters.get((self.plies, self.plies - 1), effort.last_filter)
        return self.engine.with_effort(effort._replace(last_filter=last))

    def cube_engine(self) -> Engine:
        return self.engine if self.cube_prune else self.engine.with_effort(FULL_WIDTH)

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
