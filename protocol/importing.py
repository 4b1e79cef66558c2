"""Recognises a user's file by its content and reads it."""

import io
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act
from barpoint.engine.rules.variation import variation_starting_at
from barpoint.protocol.files import LARGEST_FILE, LARGEST_TABLE, NothingFound, decode, decoded_lines, opened
from barpoint.protocol.ids.id_line import holds_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.bgf_reader import looks_like_bgf, read_bgf
from barpoint.protocol.matchfiles.mat_reader import looks_like_gam, looks_like_mat, read_gam, read_mat
from barpoint.protocol.matchfiles.pos_reader import looks_like_pos, read_pos
from barpoint.protocol.matchfiles.replay import Replayed, all_comments, assumed_stakes, replay, saved_position
from barpoint.protocol.matchfiles.sgf_reader import read_sgf
from barpoint.protocol.matchfiles.sgf_trees import looks_like_sgf, stated_encoding
from barpoint.protocol.matchfiles.sites import as_played_on_its_site
from barpoint.protocol.matchfiles.transcript import Transcript
from barpoint.protocol.matchfiles.xg_reader import looks_like_xg, read_xg
from barpoint.protocol.position_list import PositionList, list_in_file, read_position_list, saved_positions
from barpoint.protocol.tables.csv_table import begins_table, read_csv_table
from barpoint.protocol.tables.workbook import looks_like_workbook, read_workbook

Content = Replayed | PositionList

# The start of an entry or a game in a .mat file, or of a node in SGF.
_MOVE = re.compile(r"(?i)[1-6][1-6]:[ \r\n]|doubles|game +\d|; ?[WB]\[")

_HEAD = 10_000
_CHUNK_BYTES = 1 << 20
# Excel's older format, which it also uses for a workbook with a password.
_OTHER_WORKBOOKS = b"\xd0\xcf\x11\xe0"


class TooManyMoves(InputError):
    def __init__(self, most: int) -> None:
        super().__init__(f"the file has more than the limit of {most:,} decisions")


@dataclass(frozen=True)
class Reading:
    """What the user says about the files. It overrules what they say themselves; None leaves that to them."""

    encoding: str | None = None
    length: int | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    cubeless: bool = False

    @property
    def overrides(self) -> Overrides:
        return Overrides(length=self.length, jacoby=self.jacoby, beavers=self.beavers)

    def applied_to(self, transcript: Transcript) -> Transcript:
        if self.length is None:
            transcript = as_played_on_its_site(transcript)
        else:
            transcript = replace(transcript.at_length(self.length), money_reason=None)
        changes = {name: value for name in ("jacoby", "beavers") if (value := getattr(self, name)) is not None}
        if self.cubeless:
            changes = {"jacoby": False, "cube_limit": 1} | changes
        return replace(transcript, **changes)


_AS_WRITTEN = Reading()


def import_file(path: Path, reading: Reading = _AS_WRITTEN) -> list[Content]:
    with opened(path) as file:
        return import_stream(file, reading)


def import_stream(stream: IO[bytes], reading: Reading = _AS_WRITTEN) -> list[Content]:
    return import_chunks(iter(partial(stream.read, _CHUNK_BYTES), b""), reading)


def import_chunks(chunks: Iterator[bytes], reading: Reading = _AS_WRITTEN) -> list[Content]:
    """Only a table may be larger than LARGEST_FILE, since it alone is never held in memory."""
    with tempfile.SpooledTemporaryFile(LARGEST_FILE) as file:
        if _copied_whole(chunks, file, LARGEST_FILE):
            file.seek(0)
            return import_bytes(file.read(), reading)
        file.seek(0)
        head = file.read(_CHUNK_BYTES)
        top = head.decode(json.detect_encoding(head), errors="replace").splitlines()
        if not looks_like_workbook(head) and not begins_table(top):
            raise InputError(f"it is larger than the limit of {LARGEST_FILE // 10**6} MB")
        file.seek(0, io.SEEK_END)
        if not _copied_whole(chunks, file, LARGEST_TABLE):
            raise InputError(f"it is larger than a table's limit of {LARGEST_TABLE // 10**6} MB")
        if looks_like_workbook(head):
            return [_list_in_workbook(file, reading)]
        with decoded_lines(file, reading.encoding) as lines:
            if (table := read_csv_table(lines)) is None or table.is_empty:
                raise NothingFound("found no position ID in it")
        return [list_in_file(table, reading.overrides)]


def import_bytes(content: bytes, reading: Reading = _AS_WRITTEN) -> list[Content]:
    if transcript := _read_binary(content):
        return _replay_all([transcript], reading)
    if looks_like_workbook(content):
        return [_list_in_workbook(io.BytesIO(content), reading)]
    if content.startswith(_OTHER_WORKBOOKS) or b"opendocument.spreadsheet" in content[:100]:
        raise NothingFound("it is not a text file; save a spreadsheet as .xlsx or CSV, and without a password")
    return import_text(_text_of(content, reading), reading)


def import_text(text: str, reading: Reading = _AS_WRITTEN) -> list[Content]:
    if (transcripts := _read_text(text)) is not None:
        return _replay_all(transcripts, reading)
    return [read_position_list(text, reading.overrides)]


def import_matches(content: bytes, reading: Reading = _AS_WRITTEN, most_moves: int | None = None) -> list[Replayed]:
    """For a caller that has no use for positions. A file with too many moves is refused before they are replayed."""
    if transcript := _read_binary(content):
        text, transcripts = "", [transcript]
    else:
        text = _text_of(content, reading)
        if most_moves and next(islice(_MOVE.finditer(text), most_moves, None), None):
            raise TooManyMoves(most_moves)
        transcripts = _read_text(text) or []
    if most_moves and sum(len(game.entries) for each in transcripts for game in each.games) > most_moves:
        raise TooManyMoves(most_moves)
    contents = _replay_all(transcripts, reading) if transcripts else []
    if not (matches := [each for each in contents if isinstance(each, Replayed)]):
        has_positions = contents or any(map(holds_id, text[:_HEAD].splitlines()))
        raise NothingFound("the file holds positions, not a match" if has_positions else "the file holds no match")
    return matches


def with_positions_as_such(content: Content) -> Content:
    """Programs save an analysed position as a game of one move, which is then no match to rate a player by."""
    if isinstance(content, PositionList) or len(content.match.games) > 1 or content.problems:
        return content
    [game] = content.match.games
    moves = [event for event in game.events if event.action]
    if not moves or any(event.kind == Act.PLAY or not event.before.doubled for event in moves[1:]):
        return content
    last = moves[-1]
    is_rolled_out = any(estimate.trials for opinion in last.opinions for estimate in opinion.estimates.values())
    if variation_starting_at(moves[0].before.board) and not is_rolled_out:
        return content
    return saved_positions({1: GameRecord(last.before, [], all_comments(content.match.details, game), last.opinions)})


def _text_of(content: bytes, reading: Reading) -> str:
    return decode(content, reading.encoding or stated_encoding(content))


def _copied_whole(chunks: Iterator[bytes], file: IO[bytes], most_bytes: int) -> bool:
    for chunk in chunks:
        file.write(chunk)
        if file.tell() > most_bytes:
            return False
    return True


def _list_in_workbook(file: IO[bytes], reading: Reading) -> PositionList:
    table, (sheet, *others) = read_workbook(file)
    listed = list_in_file(table, reading.overrides)
    listed.problems += [
        Problem(table.header_line, f"only the sheet {sheet!r} is read; {other!r} has positions too") for other in others
    ]
    return listed


def _read_binary(content: bytes) -> Transcript | None:
    formats = (looks_like_xg, read_xg), (looks_like_bgf, read_bgf), (looks_like_pos, read_pos)
    return next((read(content) for looks_like, read in formats if looks_like(content)), None)


def _read_text(text: str) -> list[Transcript] | None:
    if looks_like_sgf(text):
        return read_sgf(text)
    if looks_like_mat(text):
        return read_mat(text)
    return [read_gam(text)] if looks_like_gam(text) else None


def _replay_all(transcripts: list[Transcript], reading: Reading) -> list[Content]:
    """A match that cannot be read does not cost the others in its file."""
    contents: list[Content] = []
    saved, assumptions, failures = [], [], []
    for transcript in (reading.applied_to(each) for each in transcripts if each.games):
        line = transcript.games[0].line
        try:
            if game := saved_position(transcript):
                saved.append((line, game))
                assumptions += assumed_stakes(transcript)
            else:
                contents.append(replay(transcript))
        except InputError as error:
            failures.append(Problem(line, str(error)))
    if saved:
        contents.append(replace(saved_positions(dict(saved)), assumptions=list(dict.fromkeys(assumptions))))
    if not contents:
        raise InputError(failures[0].message if failures else "the match has no games")
    contents[0].problems += [Problem(line, f"this match is left out: {reason}") for line, reason in failures]
    if failures and isinstance(contents[0], Replayed):
        contents[0].is_partial = True
    return contents
