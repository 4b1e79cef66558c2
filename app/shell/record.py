"""The games of the match so far, step by step, and the place in them that the shell has reached."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from barpoint.engine.rules.game import Action, Game

from .table import Phase, Table

if TYPE_CHECKING:
    from barpoint.analysis.review import Verdict


class Kind(StrEnum):
    MOVE = "move"
    DOUBLE = "double"
    TAKE = "take"
    DROP = "drop"
    RESIGN = "resign"
    SET_BOARD = "set board"
    SET_DICE = "set dice"
    SET_CUBE = "set cube value"
    SET_OWNER = "set cube owner"

    @property
    def is_set_up(self) -> bool:
        return self.startswith("set")

    @property
    def moves_pieces(self) -> bool:
        """Whether it is a set-up of the checkers or the cube."""
        return self.is_set_up and self != Kind.SET_DICE


@dataclass(frozen=True)
class Step:
    kind: Kind
    seat: int
    before: Table
    after: Table
    action: Action | None = None  # what the engine can judge; a set-up or an answer to a beaver has none
    verdicts: tuple["Verdict", ...] = ()  # once analysed; a play's begin with one on not doubling, if it could

    def mapped(self, change: Callable[[Table], Table]) -> "Step":
        action = self.action and replace(self.action, position=change(Table(self.action.position)).position)
        return replace(self, before=change(self.before), after=change(self.after), action=action, verdicts=())


@dataclass
class GameRecord:
    start: Table
    steps: list[Step] = field(default_factory=list)
    imported: Game | None = None  # as its file had it, until it is changed

    @property
    def end(self) -> Table:
        return self.steps[-1].after if self.steps else self.start

    @property
    def result(self) -> tuple[int, int] | None:
        """The winner and the points."""
        if self.end.phase <= Phase.PLAYING:
            return None
        last = self.steps[-1]
        winner = last.seat if last.kind == Kind.MOVE else 1 - last.seat
        return winner, last.after.position.score[winner] - last.before.position.score[winner]

    @property
    def verdicts(self) -> list["Verdict"]:
        return [verdict for step in self.steps for verdict in step.verdicts]

    def change_all(self, change: Callable[[Table], Table]) -> None:
        self.start, self.steps = change(self.start), [step.mapped(change) for step in self.steps]
        self.imported = None


@dataclass
class Record:
    games: list[GameRecord] = field(default_factory=list)
    game_number: int = 0  # from 0
    steps_taken: int = 0  # of that game

    @property
    def game(self) -> GameRecord:
        return self.games[self.game_number]

    @property
    def next_step(self) -> Step | None:
        return next(iter(self.game.steps[self.steps_taken :]), None) if self.games else None

    @property
    def is_at_end(self) -> bool:
        return self.next_step is None and self.game_number >= len(self.games) - 1

    def begin_game(self, start: Table, replacing: bool) -> None:
        self.games[self.game_number if replacing else len(self.games) :] = [GameRecord(start)]
        self.game_number, self.steps_taken = len(self.games) - 1, 0

    def add(self, step: Step) -> None:
        """Whatever lay ahead is dropped."""
        steps = self.game.steps
        del self.games[self.game_number + 1 :], steps[self.steps_taken :]
        # A play holds its own dice, and a set-up replaces the like one just before it.
        replaced = Kind.SET_DICE if step.kind == Kind.MOVE else step.kind
        if steps and replaced.is_set_up and (steps[-1].kind, steps[-1].seat) == (replaced, step.seat):
            steps.pop()
        steps.append(step)
        self.steps_taken, self.game.imported = len(steps), None

    def go_to(self, game_number: int, steps_taken: int = 0) -> Table:
        """As near as there is. Returns the table there, with the dice of a play that is to follow."""
        self.game_number = min(max(game_number, 0), len(self.games) - 1)
        self.steps_taken = min(max(steps_taken, 0), len(self.game.steps))
        return step.before if (step := self.next_step) else self.game.end

    def swap_seats(self) -> None:
        for game in self.games:
            game.change_all(Table.mirrored)
            game.steps = [replace(step, seat=1 - step.seat) for step in game.steps]
