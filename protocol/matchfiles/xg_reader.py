"""Reads eXtreme Gammon's .xg matches and .xgp positions. XG's player 1 is seat 0, and its analysis is passed over."""

import datetime
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import START
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act
from barpoint.engine.rules.turn import turned
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side
from barpoint.protocol.ids.xgid import cube_limit

from .transcript import (
    CENTRE,
    Entry,
    EntryKind,
    GameTranscript,
    StatedResult,
    Transcript,
    other_variation,
    play_entry,
    signed_cube_entries,
)
from .xg_archive import MAGIC, read_member

_RECORD_SIZE = 2560
_MONEY = 99999
_VARIATIONS = {1: "Nackgammon", 2: "Hypergammon", 3: "Longgammon"}
_ANSWERS = {0: Act.PASS, 1: Act.TAKE, 2: Act.BEAVER}
_DOUBLED, _RACCOON, _MATCH_RESIGNED = 1, 2, 104
_DAY_ZERO = datetime.date(1899, 12, 30)


class _RecordKind(IntEnum):
    MATCH = 0
    GAME = 1
    CUBE = 2
    PLAY = 3
    GAME_END = 4


@dataclass(frozen=True)
class _Record:
    number: int
    data: memoryview

    @property
    def kind(self) -> int:
        return self.data[8]

    @property
    def seat(self) -> int:
        """The seat of a cube record's or a play's player."""
        return int(self.integer(12 if self.kind == _RecordKind.CUBE else 64) < 0)

    @property
    def dice(self) -> tuple[int, int]:
        return self.integer(100), self.integer(104)

    def values(self, form: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from(f"<{form}", self.data, offset)

    def integer(self, offset: int) -> int:
        return self.values("i", offset)[0]

    def text(self, offset: int) -> str:
        return str(self.data[offset : offset + 258], "utf-16-le", "replace").partition("\0")[0].strip()

    def board(self, offset: int) -> bytes | None:
        opposing_bar, *points, own_bar = cells = self.values("26b", offset)
        return board_from_counts(*counts_by_side(points, own_bar, opposing_bar)) if any(cells) else None


def looks_like_xg(content: bytes) -> bool:
    return content.startswith(MAGIC)


def read_xg(content: bytes) -> Transcript:
    data = memoryview(read_member(content, b"temp.xg"))
    starts = range(0, len(data) - _RECORD_SIZE + 1, _RECORD_SIZE)
    records = [_Record(number, data[start : start + _RECORD_SIZE]) for number, start in enumerate(starts, 1)]
    if not records or records[0].kind != _RecordKind.MATCH:
        raise InputError("this XG file holds no match or position")
    games: list[list[_Record]] = []
    for record in records:
        if record.kind == _RecordKind.GAME:
            games.append([record])
        elif games:
            games[-1].append(record)
    transcript = _new_transcript(records[0])
    transcript.games = [_game(game[0], game[1:], alone=len(games) == 1) for game in games]
    return transcript


def _new_transcript(header: _Record) -> Transcript:
    if variation := header.integer(96):
        raise other_variation(_VARIATIONS.get(variation, "another variation"))
    length, limit = header.integer(92), header.integer(612)
    # Old versions have the names only in Windows' code page.
    first, second = (
        header.text(offset) or header.values("41p", old_offset)[0].decode("cp1252", "replace")
        for offset, old_offset in ((880, 9), (1138, 50))
    )
    first_rating, second_rating = (
        round(rating, 2) if 0 < rating < 10**5 else None for rating in header.values("2d", 104)
    )
    [days] = header.values("d", 128)
    date = (_DAY_ZERO + datetime.timedelta(days)).isoformat() if 1 <= days < 10**5 else None
    event, round_, site = (header.text(offset) or None for offset in (622, 1654, 1396))
    crawford, jacoby, beavers = header.values("3?", 100)
    return Transcript(
        0 if length == _MONEY else length,
        (first, second),
        details=Details(date, event, round_, site, (first_rating, second_rating)),
        crawford_rule=crawford,
        jacoby=jacoby,
        beavers=beavers,
        cube_limit=cube_limit(min(limit, 20)) if length == _MONEY and limit > 0 else LARGEST_CUBE,
        is_whole=True,
    )


def _game(header: _Record, records: list[_Record], alone: bool) -> GameTranscript:
    game = GameTranscript(header.number, header.values("2i", 12), crawford=header.values("?", 20)[0])
    for record in records:
        if record.kind == _RecordKind.GAME_END:
            game.result = _result(header, record)
    # XG ends an unfinished turn with a play that has no dice.
    turns = [
        each for each in records if each.kind == _RecordKind.CUBE or (each.kind == _RecordKind.PLAY and any(each.dice))
    ]
    plays = [record for record in turns if record.kind == _RecordKind.PLAY]
    if not turns:
        return game
    is_position = alone and not game.result and len(plays) <= 1
    first = plays[0] if is_position and plays else turns[0]
    game.entries += _set_up(header, first)
    if is_position and plays:
        game.entries.append(Entry(first.number, first.seat, EntryKind.TURN, (max(first.dice), min(first.dice))))
    elif is_position:
        game.entries.append(Entry(first.number, first.seat, EntryKind.TURN))
        if first.integer(16) == _DOUBLED and first.integer(20) not in _ANSWERS:
            game.entries.append(Entry(first.number, first.seat, Act.DOUBLE))
    else:
        for record in turns:
            game.entries += _cube_actions(record) if record.kind == _RecordKind.CUBE else [_play(record)]
    return game


def _set_up(header: _Record, first: _Record) -> Iterator[Entry]:
    """The game's own board is often left empty, so this goes by its first action."""
    is_cube = first.kind == _RecordKind.CUBE
    yield Entry(
        first.number,
        0,
        EntryKind.SET_UP,
        board=first.board(36 if is_cube else 9) or header.board(21) or START.tobytes(),
    )
    if code := first.integer(32 if is_cube else 108):
        yield from signed_cube_entries(first.number, code, positive_seat=0)
    elif 0 < (automatic_doubles := header.integer(64)) < 10:
        yield Entry(header.number, CENTRE, EntryKind.CUBE_VALUE, points=1 << automatic_doubles)


def _cube_actions(record: _Record) -> Iterator[Entry]:
    doubled, answer, answer_to_beaver = record.values("3i", 16)
    if doubled == _DOUBLED:
        yield Entry(record.number, record.seat, Act.DOUBLE)
        if answer in _ANSWERS:
            yield Entry(record.number, 1 - record.seat, _ANSWERS[answer])
        if _ANSWERS.get(answer) == Act.BEAVER and answer_to_beaver == _RACCOON:
            yield Entry(record.number, record.seat, Act.BEAVER)


def _play(record: _Record) -> Entry:
    [was_played] = record.values("?", 2308)
    if not was_played:
        return play_entry(record.number, record.seat, record.dice, None)
    try:
        board = record.board(35)
    except InputError as error:
        return Entry(record.number, record.seat, EntryKind.UNREADABLE, text=str(error))
    if board:
        return play_entry(record.number, record.seat, record.dice, None, turned(board) if record.seat else board)
    points = record.values("8i", 68)
    steps = takewhile(lambda step: step[0] >= 0, zip(points[::2], points[1::2], strict=True))
    text = " ".join(f"{source + 1}/{max(target + 1, 0)}" for source, target in steps)
    return play_entry(record.number, record.seat, record.dice, text)


def _result(header: _Record, end: _Record) -> StatedResult | None:
    winner, points, ending = end.values("3i", 24)
    if not winner or points <= 0:
        return None
    seat = int(winner < 0)
    # Where a whole match is resigned, the points can be more than the score gains.
    gained = end.values("2i", 12)[seat] - header.values("2i", 12)[seat]
    return StatedResult(end.number, seat, gained if 0 < gained < points else points, forfeit=ending == _MATCH_RESIGNED)
