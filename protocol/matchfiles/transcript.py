"""What a match file says happened, before the rules have looked at it."""

import datetime
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position
from barpoint.engine.rules.variation import Variation

UNNAMED = ("Player 1", "Player 2")
CENTRE = -1

# A file's figures can be read only once the position is known that they are about.
OpinionReader = Callable[[Position], tuple[Opinion, ...]]


class EntryKind(Enum):
    """What a file can record besides the acts of the rules."""

    SET_UP = auto()  # the file says where the checkers stand; the entry's seat is on roll, until another acts
    TURN = auto()  # or who is on roll, perhaps with dice
    CUBE_VALUE = auto()
    CUBE_OWNER = auto()  # the entry's seat, or CENTRE
    GAP = auto()  # the next position does not follow from the last
    STRAY = auto()  # text that is no action, and can be passed over
    UNREADABLE = auto()


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    seat: int
    kind: Act | EntryKind
    dice: Dice | None = None  # a play has none if the player's turn came, and no roll
    text: str | None = None  # of a play: empty if left blank, and None if marked as unrecorded
    points: int = 0  # the cube's value, as set or as doubled to
    board: bytes | None = None  # seen by seat 0: of a set-up, or after a play if the file gives that
    edit: Callable[[bytes], bytes] | None = None  # of a set-up that changes the board as it stands, seen likewise


class StatedResult(NamedTuple):
    line: int
    winner: int
    points: int  # 0 if not given
    ends_match: bool = False  # the file says so
    is_unrated: bool = False  # nobody resigned: it is a forfeit or a settlement, or moves are missing


@dataclass(slots=True)
class GameTranscript:
    line: int
    score: tuple[int, int] | None = None
    entries: list[Entry] = field(default_factory=list)
    result: StatedResult | None = None
    crawford: bool | None = None  # whether this is the Crawford game, in formats that mark it
    comments: dict[int, list[str]] = field(default_factory=dict)  # by the number of entries before them
    opinions: dict[int, OpinionReader] = field(default_factory=dict)  # likewise
    faults: tuple[str, ...] = ()  # of the file that this one was made from
    date: str | None = None  # if it is not the match's

    def comment(self, text: str) -> None:
        """Comments on the last entry, or on the game if it has none yet."""
        if text := text.strip():
            self.comments.setdefault(len(self.entries), []).append(text)


@dataclass
class Transcript:
    """A rule that the file does not mention is None. So are those of money play where a match leaves them unused."""

    length: int
    names: tuple[str, str] = UNNAMED
    games: list[GameTranscript] = field(default_factory=list)
    details: Details = field(default_factory=Details)
    crawford_rule: bool | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    cube_limit: int = LARGEST_CUBE
    variation: Variation = Variation.BACKGAMMON
    is_whole: bool = False  # the format shows that the file was not cut short, so it may stop in mid-game
    has_side_lines: bool = False  # which are not read
    money_reason: str | None = None  # why it is taken for money play, if it does not say so
    is_barpoints: bool = False  # so its length is the one that the user had it judged at
    has_unused_analysis: bool = False

    def at_length(self, length: int) -> "Transcript":
        """Stored analysis holds only for the stakes at which it was made."""
        if length == self.length:
            return self
        games = [replace(game, opinions={}) for game in self.games]
        return replace(self, length=length, games=games, has_unused_analysis=any(game.opinions for game in self.games))


def cube_entries(line: int, value: int, owner: int) -> list[Entry]:
    return [Entry(line, CENTRE, EntryKind.CUBE_VALUE, points=value), Entry(line, owner, EntryKind.CUBE_OWNER)]


def signed_cube_entries(line: int, code: int, positive_seat: int) -> list[Entry]:
    """XG's code is the cube's logarithm, with the sign for its owner."""
    owner = CENTRE if code == 0 else positive_seat if code > 0 else 1 - positive_seat
    return cube_entries(line, 1 << min(abs(code), 20), owner)


def play_entry(line: int, seat: int, dice: tuple[int, int], text: str | None, board: bytes | None = None) -> Entry:
    if not any(dice) and "/" not in (text or ""):
        return Entry(line, seat, Act.PLAY)
    if not 1 <= min(dice) <= max(dice) <= 6:
        return Entry(line, seat, EntryKind.UNREADABLE, text=f"{dice[0]}{dice[1]}: {text or ''}")
    return Entry(line, seat, Act.PLAY, (max(dice), min(dice)), text, board=board)


def read_date(text: str) -> str | None:
    """Only a date with the year first is rewritten, since 01/02/2024 has two meanings."""
    if parts := re.match(r"(\d{4})[-./](\d\d?)[-./](\d\d?)\b", text):
        with suppress(ValueError):
            return datetime.date(*map(int, parts.groups())).isoformat()
    return text if re.search("[1-9]", text) else None


def read_rating(text: str) -> float | None:
    """Such as `1600.00/35`, where the second number is the player's experience."""
    number = re.match(r"\s*(\d{1,5}(?:[.,]\d{1,6})?)", text)
    return float(number[1].replace(",", ".")) or None if number else None
