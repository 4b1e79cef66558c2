"""A match or money session against the engine. The browser stores it, and each request replays it through the rules."""

from dataclasses import replace
from datetime import date
from typing import Annotated

from msgspec import Meta, Struct, field, json, structs

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.effort import MAX_PLIES, Effort, at_plies, at_skill, effort_named
from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.game import GameRecord, with_running_score
from barpoint.engine.rules.match import Details, Match
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.ids.gnubg_ids import read_position_id
from barpoint.protocol.ids.pasted import read_dice

from .reading import Index, read_json

FORMAT_VERSION = 4
ENGINE, HUMAN = 0, 1
MOST_EVENTS = 12_000
SKILL_NAMES: dict[float, str] = {25: "Beginner", 15: "Casual", 10: "Intermediate", 7: "Advanced", 4: "Expert"}

Length = Annotated[int, Meta(ge=0, le=FARTHEST_AWAY)]
_Events = Annotated[list[str], Meta(max_length=MOST_EVENTS)]
_Points = Annotated[int, Meta(ge=0, lt=1 << 15)]


class Stored(Struct):
    """Events are `open SEAT DICE`, `roll DICE`, `play POSITION_ID`, `double`, `take`, `pass` and `resign SIZE`."""

    length: Length = 0
    opponent: str | float = "2-ply"  # an effort, or a skill
    score: tuple[_Points, _Points] = (0, 0)  # of a money session, before the first of these events
    events: _Events = field(default_factory=list)
    moves: list[str] = field(default_factory=list)  # the part of the current play that the human has made
    begun: date = field(default_factory=date.today)
    games_kept: Index = 0  # in the library
    kept_as: Index | None = None
    # Format 2 lacks the next three.
    variation: Variation = Variation.BACKGAMMON
    games_deleted: Index = 0  # which the library's entry lacks: they were deleted there, or are of an earlier day
    unkept: list["Stored"] = field(default_factory=list)  # earlier matches, which the library could not take
    # When each game was last played, by its place. Format 3 lacks it.
    days: dict[int, date] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


class _Version(Struct):
    format_version: int


class _FormatOne(Struct):
    length: Length
    plies: Annotated[int, Meta(ge=0, le=MAX_PLIES)]
    events: _Events
    moves: list[str]


def read_stored(text: str) -> Stored:
    subject = "the saved game"
    version = read_json(text, _Version, subject).format_version
    if version == 1:
        old = read_json(text, _FormatOne, subject)
        return Stored(old.length, at_plies(old.plies).name, events=old.events, moves=old.moves)
    if not 2 <= version <= FORMAT_VERSION:
        raise InputError(f"this barpoint reads saved games of formats 1 to {FORMAT_VERSION}, not {version}")
    return structs.replace(read_json(text, Stored, subject), format_version=FORMAT_VERSION)


def _skill_name(rating: float) -> str:
    return f"{SKILL_NAMES.get(rating, 'a player')} (PR {rating:g})"


class SavedGame:
    def __init__(self, stored: Stored) -> None:
        self.stored, opponent = stored, stored.opponent
        self.effort: Effort = effort_named(opponent) if isinstance(opponent, str) else at_skill(opponent)
        self.opponent_name = opponent if isinstance(opponent, str) else _skill_name(opponent)
        details = Details(stored.begun.isoformat(), f"Against {self.opponent_name}")
        self.match = Match(("barpoint", "You"), stored.length, details=details)
        for event in stored.events:
            self._replay(event)

    @property
    def text(self) -> str:
        return json.encode(self.stored).decode()

    @property
    def game(self) -> GameRecord:
        if not self.match.games:
            raise InputError("the game has not been opened")
        return self.match.games[-1]

    @property
    def finished(self) -> Match:
        return replace(self.match, games=[game for game in self.match.games if game.over])

    @property
    def is_under_way(self) -> bool:
        """Whether the human has begun the current game, and not finished it."""
        return not self.game.over and any(action.position.decider == HUMAN for action in self.game.actions)

    def day_of(self, place: int) -> str:
        return self.stored.days.get(place, self.stored.begun).isoformat()

    def for_the_library(self, games: list[GameRecord]) -> Match:
        """Those of the games that its entry there has. A money session's entry counts only its own points."""
        days = [self.day_of(place) for place in range(self.stored.games_deleted, len(games))]
        dated = zip(games[self.stored.games_deleted :], days, strict=True)
        games = [replace(game, date=None if day == days[0] else day) for game, day in dated]
        games = games if self.match.length else with_running_score(games, (0, 0))
        return replace(self.match, games=games, details=replace(self.match.details, date=days[0]))

    def following_game(self) -> GameRecord | None:
        if not self.match.games:
            variation = self.stored.variation
            rules = Position(variation.board, match_length=self.match.length, jacoby=False, beavers=False)
            return GameRecord(replace(rules, score=self.stored.score).check(), variation=variation)
        return self.game.next_game() if self.game.over else None

    def record(self, event: str) -> None:
        self._replay(event)
        self.stored.events.append(event)
        self.stored.moves = []
        self.stored.days[len(self.match.games) - 1] = date.today()

    def _replay(self, event: str) -> None:
        match event.split():
            case ["open", "0" | "1" as seat, dice] if game := self.following_game():
                game.open_with(int(seat), read_dice(dice))
                self.match.games.append(game)
            case ["roll", dice]:
                self.game.roll(read_dice(dice))
            case ["play", result]:
                self.game.apply(Action(self.game.position, Act.PLAY, read_position_id(result)))
            case ["double" | "take" | "pass" as act]:
                self.game.apply(Action(self.game.position, Act(act)))
            case ["resign", "1" | "2" | "3" as size]:
                self.game.resign(HUMAN, int(size))
            case _:
                raise InputError(f"{event[:40]!r} cannot happen at this point of the game")
