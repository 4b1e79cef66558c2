"""The games of the match so far, and the place in them that the shell has reached."""

from dataclasses import dataclass, field, replace

from barpoint.engine.rules.events import Event, SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation

from .state import MatchState


@dataclass
class Cursor:
    games: list[GameRecord] = field(default_factory=list)
    game_number: int = 0  # from 0
    steps_taken: int = 0  # the number of that game's events that lie behind

    @property
    def game(self) -> GameRecord:
        return self.games[self.game_number]

    @property
    def next_event(self) -> Event | None:
        return next(iter(self.game.events[self.steps_taken :]), None) if self.games else None

    @property
    def is_at_end(self) -> bool:
        return self.next_event is None and self.game_number >= len(self.games) - 1

    def begin_game(self, start: Position, variation: Variation, replacing: bool) -> None:
        self.games[self.game_number if replacing else len(self.games) :] = [GameRecord(start, variation=variation)]
        self.game_number, self.steps_taken = len(self.games) - 1, 0

    def add(self, event: Event) -> None:
        """Whatever lay ahead is dropped."""
        game, rules = self.game, event.before
        del self.games[self.game_number + 1 :], game.events[self.steps_taken :]
        if not event.before.doubled or (isinstance(event.kind, SetUp) and not event.after.doubled):
            # A double that a command has withdrawn would leave the game unreadable in a file.
            while game.events and game.events[-1].kind in (Act.DOUBLE, Act.BEAVER):
                game.events.pop()
        if not game.has_actions:
            # Commands may change the rules after `new game`, and a file holds them once for the whole game.
            game.start = replace(game.start, jacoby=rules.jacoby, beavers=rules.beavers, cube_limit=rules.cube_limit)
        game.add(event)
        self.steps_taken = len(game.events)

    def go_to(self, game_number: int, steps_taken: int = 0) -> MatchState:
        """Stops at the ends of the record. Returns the state there, with the dice of a play that is to follow."""
        self.game_number = min(max(game_number, 0), len(self.games) - 1)
        self.steps_taken = min(max(steps_taken, 0), len(self.game.events))
        if event := self.next_event:
            return MatchState.of(event.before, self.game_number)
        return MatchState.at_end_of(self.game, self.game_number)
