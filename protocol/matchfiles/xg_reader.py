"""Reads eXtreme Gammon's .xg matches and .xgp positions."""

import datetime
from dataclasses import replace
from functools import partial

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act
from barpoint.engine.rules.turn import turned
from barpoint.engine.rules.variation import other_game, variation_named
from barpoint.protocol.ids.xgid import cube_limit

from .transcript import (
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
_DOUBLED, _RACCOON = 1, 2
# Of a game's endings. A settlement is the usual ending with this much added.
_MATCH_RESIGNED, _SETTLED = 104, 1000
_FIRST_VERSION_WITH_UNICODE = 24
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
    for game in games:
        _add_game(transcript, records[0], game, notes, is_alone=len(games) == 1)
    return transcript


def _new_transcript(header: Record, notes: XgNotes) -> Transcript:
    if header.integer(96) not in _VARIATIONS:
        raise other_game(None)
    variation = variation_named(_VARIATIONS[header.integer(96)])
    length, limit = header.integer(92), header.integer(612)
    has_unicode = header.integer(552) not in range(1, _FIRST_VERSION_WITH_UNICODE)

    def text(offset: int, old_offset: int, old_size: int) -> str:
        """Old versions have only the field in Windows' code page."""
        return (has_unicode and header.text(offset)) or header.old_text(old_offset, old_size)

    first_rating, second_rating = (
        round(rating, 2) if 0 < rating < 10**5 else None for rating in header.values("2d", 104)
    )
    [days] = header.values("d", 128)
    date = (_DAY_ZERO + datetime.timedelta(days)).isoformat() if 1 <= days < 10**5 else None
    event, round_, site = text(622, 136, 129) or None, text(1654, 417, 129) or None, text(1396, 283, 129) or None
    comment = notes.comment(*header.values("2i", 576)) or None
    crawford, jacoby, beavers = header.values("3?", 100)
    return Transcript(
        0 if length == _MONEY else length,
        (text(880, 9, 41), text(1138, 50, 41)),
        details=Details(date, event, round_, site, (first_rating, second_rating), comment=comment),
        crawford_rule=crawford,
        jacoby=jacoby if length == _MONEY else None,
        beavers=beavers if length == _MONEY else None,
        cube_limit=cube_limit(min(limit, 20)) if length == _MONEY and limit > 0 else LARGEST_CUBE,
        variation=variation,
        is_whole=True,
    )


def _add_game(transcript: Transcript, match: Record, records: list[Record], notes: XgNotes, is_alone: bool) -> None:
    header, *rest = records
    game = GameTranscript(header.number, header.values("2i", 12), crawford=header.values("?", 20)[0])
    game.comment(notes.comment(*header.values("2i", 56)))
    game.result = _result(header, rest)
    transcript.games.append(game)
    # XG ends an unfinished turn with a play that has no dice.
    turns = [each for each in rest if each.kind == RecordKind.CUBE or (each.kind == RecordKind.PLAY and any(each.dice))]
    if not turns:
        return
    plays = [record for record in turns if record.kind == RecordKind.PLAY]
    is_position = is_alone and not game.result and len(plays) <= 1
    first = plays[0] if is_position and plays else turns[0]
    # The game's own board is often left empty, so this goes by its first action.
    game.entries += _set_up(header, first, first.board_before or header.board(21) or transcript.variation.board)
    if is_position:
        _add_position(game, turns[0] if turns[0].kind == RecordKind.CUBE else None, first, notes)
        numbers = [*match.values("2i", 576), *header.values("2i", 56), turns[0].comment_number]
        transcript.details, game.comments = replace(transcript.details, comment=None), {}
        game.comment(notes.comment_on_position(list(dict.fromkeys([*numbers, first.comment_number]))))
    else:
        _add_turns(game, header, turns, notes)


def _add_position(game: GameTranscript, cube: Record | None, record: Record, notes: XgNotes) -> None:
    play = record if record.kind == RecordKind.PLAY else None
    dice = (max(play.dice), min(play.dice)) if play else None
    game.entries.append(Entry(record.number, record.seat, EntryKind.TURN, dice))
    if not play and record.integer(16) == _DOUBLED and record.integer(20) not in _ANSWERS:
        game.entries.append(Entry(record.number, record.seat, Act.DOUBLE))
    game.opinions[len(game.entries)] = partial(notes.of_turn, cube, play)


def _add_turns(game: GameTranscript, header: Record, turns: list[Record], notes: XgNotes) -> None:
    unturned = None
    for previous, record in zip([None, *turns], turns, strict=False):
        if previous:
            game.entries += _changes_between(previous, game.entries[-1], record, header)
        if record.kind == RecordKind.PLAY:
            game.entries.append(_play(record))
            game.comment(notes.comment(*(each.comment_number for each in (unturned, record) if each)))
            game.opinions[len(game.entries)] = partial(notes.of_turn, unturned, record)
            unturned = None
        elif record.integer(16) == _DOUBLED:
            _add_cube_actions(game, record, notes)
        else:
            unturned = record
    if unturned:
        game.comment(notes.comment(unturned.comment_number))


def _changes_between(previous: Record, last: Entry, record: Record, header: Record) -> list[Entry]:
    """If `previous` is a play, `last` is its entry."""
    try:
        board = record.board_before
        expected = previous.board_before if previous.kind == RecordKind.CUBE else last.board
    except InputError:
        return []
    follows = expected in (None, board)
    # An edit is marked on both records of its turn.
    is_set_up_already = follows and previous.kind == RecordKind.CUBE and previous.is_edited
    if not board or is_set_up_already or (follows and not record.is_edited):
        return []
    gap = [] if record.is_edited else [Entry(record.number, record.seat, EntryKind.GAP)]
    return gap + _set_up(header, record, board)


def _set_up(header: Record, record: Record, board: bytes) -> list[Entry]:
    """The records' cubes leave out the game's automatic doubles."""
    value, owner = signed_cube_entries(record.number, record.cube_code, positive_seat=0)
    automatic_doubles = header.integer(64) if 0 < header.integer(64) < 10 else 0
    value = replace(value, points=value.points << automatic_doubles)
    return [Entry(record.number, record.seat, EntryKind.SET_UP, board=board), value, owner]


def _add_cube_actions(game: GameTranscript, record: Record, notes: XgNotes) -> None:
    answer, answer_to_beaver = record.values("2i", 20)
    game.entries.append(Entry(record.number, record.seat, Act.DOUBLE))
    game.comment(notes.comment(record.comment_number))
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


def _result(header: Record, records: list[Record]) -> StatedResult | None:
    last_of_kind = {record.kind: record for record in records}
    end, gap = last_of_kind.get(RecordKind.GAME_END), last_of_kind.get(RecordKind.MISSING_MOVES)
    if not (stating := end or gap):
        return None
    winner, points = stating.values("2i", 24)
    if not winner or points <= 0:
        return None
    seat = int(winner < 0)
    if not end:
        return StatedResult(stating.number, seat, points, is_unrated=True)
    # The points can be more than the score gains where a match is resigned, and fewer after automatic doubles.
    gained, ending = end.values("2i", 12)[seat] - header.values("2i", 12)[seat], end.integer(32)
    points = gained if gained > 0 and (gained < points or header.integer(64) > 0) else points
    is_unrated = bool(gap) or ending == _MATCH_RESIGNED or ending >= _SETTLED
    return StatedResult(end.number, seat, points, is_unrated=is_unrated)
