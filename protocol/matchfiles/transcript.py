"""What a match file says happened, before the rules have looked at it."""

from dataclasses import dataclass, field
from enum import Enum, auto

from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.game import Act


class Event(Enum):
    """What a file can record besides the acts of the rules."""

    RACCOON = auto()
    WIN = auto()
    SET_UP = auto()  # the file says where the checkers stand
    CUBE_VALUE = auto()
    CUBE_OWNER = auto()  # the entry's seat, or -1 for the centre
    UNREADABLE = auto()


@dataclass(frozen=True)
class Entry:
    line: int
    seat: int
    kind: Act | Event
    dice: Dice | None = None
    text: str | None = None  # of a play; None if it went unrecorded
    points: int = 0  # of a win, or a cube's value
    board: bytes | None = None  # seen by seat 0: of a set-up, or after a play that is marked as illegal


@dataclass
class GameTranscript:
    line: int
    score: tuple[int, int] | None = None
    entries: list[Entry] = field(default_factory=list)


@dataclass
class Transcript:
    length: int
    names: tuple[str, str] = ("Player 1", "Player 2")
    games: list[GameTranscript] = field(default_factory=list)
    crawford_rule: bool = True
    jacoby: bool = False
    beavers: bool = False
