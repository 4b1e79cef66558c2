"""A game or match against the engine. The browser stores it, and each request replays it through the rules."""

from typing import Any

from barpoint.engine.cube.match_equity import FARTHEST_AWAY
from barpoint.engine.effort import MAX_PLIES, at_plies
from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Act, Game, Match
from barpoint.engine.rules.partial_play import PartialPlay
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.ids.gnubg_ids import read_position_id
from barpoint.protocol.ids.pasted import read_dice

from .fields import field, number_field

FORMAT_VERSION = 1
ENGINE, HUMAN = 0, 1

_MOST_EVENTS = 12_000


class SavedGame:
    """Events are `open SEAT DICE`, `roll DICE`, `play POSITION_ID`, `double`, `take` and `pass`.

    Moves, as `SOURCE/TARGET`, are the part of the current play that the human has made so far.
    """

    def __init__(self, stored: Any) -> None:
        if field(stored, "format_version", int) != FORMAT_VERSION:
            raise InputError(f"this barpoint reads saved games of format {FORMAT_VERSION}")
        self.effort = at_plies(number_field(stored, "plies", MAX_PLIES))
        self.match = Match(("barpoint", "You"), number_field(stored, "length", FARTHEST_AWAY))
        self.moves = [str(move) for move in field(stored, "moves", list)]
        self._events: list[str] = []
        events = field(stored, "events", list)
        if len(events) > _MOST_EVENTS:
            raise InputError(f"a saved game has at most {_MOST_EVENTS} events")
        for event in events:
            self.record(str(event))

    def stored(self) -> dict[str, Any]:
        settings = {"format_version": FORMAT_VERSION, "length": self.match.length, "plies": self.effort.plies}
        return settings | {"events": self._events, "moves": self.moves}

    @property
    def game(self) -> Game:
        if not self.match.games:
            raise InputError("the game has not been opened")
        return self.match.games[-1]

    def following_game(self) -> Game | None:
        """Money play is a single game."""
        if not self.match.games:
            return Game(Position(match_length=self.match.length, jacoby=False, beavers=False))
        return self.game.next_game() if self.game.over and self.match.length else None

    def partial_play(self) -> PartialPlay:
        position = self.game.position
        if not position.dice or position.player != HUMAN:
            raise InputError("it is not your move")
        partial = PartialPlay.begin(position.board, position.dice)
        for move in self.moves:
            onward = {f"{source}/{target}": step for (source, target), step in partial.moves().items()}
            if move not in onward:
                raise InputError(f"{move[:10]} is not a legal move here")
            partial = onward[move]
        return partial

    def record(self, event: str) -> None:
        match event.split():
            case ["open", "0" | "1" as seat, dice] if game := self.following_game():
                game.open_with(int(seat), read_dice(dice))
                self.match.games.append(game)
            case ["roll", dice]:
                self.game.roll(read_dice(dice))
            case ["play", result] if rolled := self.game.position.dice:
                board, legal = read_position_id(result), legal_results(self.game.position.board, rolled)
                if board not in legal:
                    raise InputError(f"the saved game has an illegal play, to {result}")
                self.game.play(board, legal[board])
            case ["double" | "take" | "pass" as act]:
                self.game.act_on_cube(Act(act))
            case _:
                raise InputError(f"{event[:40]!r} cannot happen at this point of the game")
        self._events.append(event)
