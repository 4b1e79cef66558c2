"""Reads eXtreme Gammon's .xg matches and .xgp positions."""

import datetime
from collections.abc import Iterator
from functools import partial

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act
from barpoint.engine.rules.turn import turned
from barpoint.engine.rules.variation import Variation, other_game, variation_named
from barpoint.protocol.ids.xgid import cube_limit

from .transcript import (
    CENTRE,
    Entry,
    EntryKind,
    GameTranscript,
    StatedResult,
    Transcript,
    play_entry,
    signed_cube_entries,
)
from .xg_archive import DAMAGED, MAGIC, read_members
from .xg_notes import XgNotes
from .xg_records import Record, RecordKind, records_of

_RECORD_SIZE = 2560
_MONEY = 99999
_VARIATIONS = {0: "Backgammon", 1: "Nackgammon", 2: "Hypergammon", 3: "Longgammon"}
_ANSWERS = {0: Act.PASS, 1: Act.TAKE, 2: Act.BEAVER}
_DOUBLED, _RACCOON, _MATCH_RESIGNED = 1, 2, 104
_CUBE_COMMENT, _PLAY_COMMENT = 292, 2524
_DAY_ZERO = datetime.date(1899, 12, 30)


def looks_like_xg(content: bytes) -> bool:
    return content.startswith(MAGIC)


def read_xg(content: bytes) -> Transcript:
    if (match := read_members(content, [b"temp.xg"]).get(b"temp.xg")) is None:
        raise InputError(DAMAGED)
    records, notes = records_of(match, _RECORD_SIZE), XgNotes(content)
    if not records or records[0].kind != RecordKind.MATCH:
        raise InputError("this XG file holds no match or position")
    games: list[list[Record]] = []
    for record in records:
        if record.kind == RecordKind.GAME:
            games.append([record])
        elif games:
            games[-1].append(record)
    transcript = _new_transcript(records[0], notes)
    transcript.games = [_game(game[0], game[1:], notes, transcript.variation, alone=len(games) == 1) for game in games]
    return transcript


def _new_transcript(header: Record, notes: XgNotes) -> Transcript:
    if header.integer(96) not in _VARIATIONS:
        raise other_game(None)
    variation = variation_named(_VARIATIONS[header.integer(96)])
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
    comment = notes.comment(header, 576, 580) or None
    crawford, jacoby, beavers = header.values("3?", 100)
    return Transcript(
        0 if length == _MONEY else length,
        (first, second),
        details=Details(date, event, round_, site, (first_rating, second_rating), comment=comment),
        crawford_rule=crawford,
        jacoby=jacoby,
        beavers=beavers,
        cube_limit=cube_limit(min(limit, 20)) if length == _MONEY and limit > 0 else LARGEST_CUBE,
        variation=variation,
        is_whole=True,
    )


def _game(header: Record, records: list[Record], notes: XgNotes, variation: Variation, alone: bool) -> GameTranscript:
    game = GameTranscript(header.number, header.values("2i", 12), crawford=header.values("?", 20)[0])
    game.comment(notes.comment(header, 56, 60))
    for record in records:
        if record.kind == RecordKind.GAME_END:
            game.result = _result(header, record)
    # XG ends an unfinished turn with a play that has no dice.
    turns = [
        each for each in records if each.kind == RecordKind.CUBE or (each.kind == RecordKind.PLAY and any(each.dice))
    ]
    plays = [record for record in turns if record.kind == RecordKind.PLAY]
    if not turns:
        return game
    is_position = alone and not game.result and len(plays) <= 1
    first = plays[0] if is_position and plays else turns[0]
    game.entries += _set_up(header, first, variation)
    if is_position:
        _add_position(game, turns[0] if turns[0].kind == RecordKind.CUBE else None, first, notes)
        return game
    unturned = None
    for record in turns:
        if record.kind == RecordKind.PLAY:
            game.entries.append(_play(record))
            _add_notes_of_turn(game, unturned, record, notes)
            unturned = None
        elif record.integer(16) == _DOUBLED:
            _add_cube_actions(game, record, notes)
        else:
            unturned = record
    if unturned:
        game.comment(notes.comment(unturned, _CUBE_COMMENT))
    return game


def _add_position(game: GameTranscript, cube: Record | None, record: Record, notes: XgNotes) -> None:
    play = record if record.kind == RecordKind.PLAY else None
    dice = (max(play.dice), min(play.dice)) if play else None
    game.entries.append(Entry(record.number, record.seat, EntryKind.TURN, dice))
    if not play and record.integer(16) == _DOUBLED and record.integer(20) not in _ANSWERS:
        game.entries.append(Entry(record.number, record.seat, Act.DOUBLE))
    _add_notes_of_turn(game, cube, play, notes)


def _add_notes_of_turn(game: GameTranscript, cube: Record | None, play: Record | None, notes: XgNotes) -> None:
    for record, offset in ((cube, _CUBE_COMMENT), (play, _PLAY_COMMENT)):
        game.comment(notes.comment(record, offset) if record else "")
    game.opinions[len(game.entries)] = partial(notes.of_turn, cube, play)


def _set_up(header: Record, first: Record, variation: Variation) -> Iterator[Entry]:
    """The game's own board is often left empty, so this goes by its first action."""
    is_cube = first.kind == RecordKind.CUBE
    board = first.board(36 if is_cube else 9) or header.board(21) or variation.board
    yield Entry(first.number, 0, EntryKind.SET_UP, board=board)
    if code := first.integer(32 if is_cube else 108):
        yield from signed_cube_entries(first.number, code, positive_seat=0)
    elif 0 < (automatic_doubles := header.integer(64)) < 10:
        yield Entry(header.number, CENTRE, EntryKind.CUBE_VALUE, points=1 << automatic_doubles)


def _add_cube_actions(game: GameTranscript, record: Record, notes: XgNotes) -> None:
    answer, answer_to_beaver = record.values("2i", 20)
    game.entries.append(Entry(record.number, record.seat, Act.DOUBLE))
    game.comment(notes.comment(record, _CUBE_COMMENT))
    game.opinions[len(game.entries)] = partial(notes.of_cube_action, record)
    if answer in _ANSWERS:
        game.entries.append(Entry(record.number, 1 - record.seat, _ANSWERS[answer]))
        game.opinions[len(game.entries)] = partial(notes.of_cube_action, record)
    if _ANSWERS.get(answer) == Act.BEAVER and answer_to_beaver == _RACCOON:
        game.entries.append(Entry(record.number, record.seat, Act.BEAVER))


def _play(record: Record) -> Entry:
    [was_played] = record.values("?", 2308)
    if not was_played:
        return play_entry(record.number, record.seat, record.dice, None)
    try:
        board = record.board(35)
    except InputError as error:
        return Entry(record.number, record.seat, EntryKind.UNREADABLE, text=str(error))
    if board:
        return play_entry(record.number, record.seat, record.dice, None, turned(board) if record.seat else board)
    text = " ".join(f"{source}/{target}" for source, target in record.steps("8i", 68))
    return play_entry(record.number, record.seat, record.dice, text)


def _result(header: Record, end: Record) -> StatedResult | None:
    winner, points, ending = end.values("3i", 24)
    if not winner or points <= 0:
        return None
    seat = int(winner < 0)
    # Where a whole match is resigned, the points can be more than the score gains.
    gained = end.values("2i", 12)[seat] - header.values("2i", 12)[seat]
    return StatedResult(end.number, seat, gained if 0 < gained < points else points, forfeit=ending == _MATCH_RESIGNED)
