"""Reads the library's matches."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from barpoint.analysis.stored_analysis import MatchNotes, Notes
from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match
from barpoint.engine.verdict import Verdict

from .analyses import forget_analysis, match_row
from .copies import read_copies
from .database import Library
from .filing import file_copies, mark_unreadable
from .records import DamagedRecord, unpack_verdicts
from .rollouts import corrected
from .shown import ShownMatch

LARGEST_ID = 2**63 - 1


class LibraryMatch(NamedTuple):
    """A match, with as much analysis as it has."""

    id: int
    source: str
    match: Match
    shown: ShownMatch
    players: tuple[str, str]  # its names, once joined
    searched: list[Verdict]
    verdicts: list[Verdict]  # as any rollouts have corrected them
    had_damaged_analysis: bool
    games_judged: int
    weights: str | None
    effort: str | None


def shown_match(database: sqlite3.Connection, match_id: int) -> ShownMatch:
    """Its copy in use may turn out to be damaged."""
    return _shown_with_row(database, match_id)[0]


def _shown_with_row(database: sqlite3.Connection, match_id: int) -> tuple[ShownMatch, sqlite3.Row]:
    row, copies = match_row(database, match_id), read_copies(database, "match", [match_id])
    return ShownMatch(database, copies, next(copy for copy in copies if copy.digest == row["in_use"])), row


def read_shown(library: Library, match_id: int) -> tuple[ShownMatch, sqlite3.Row]:
    """Also returns the match's row. If the copy in use turns out to be damaged, the next best takes its place."""
    with library.reading() as database:
        shown, row = _shown_with_row(database, match_id)
    if shown.in_use.is_readable:
        return shown, row
    with library.writing() as database:
        if (shown := shown_match(database, match_id)).others:
            file_copies(database, shown.copies)
            return _shown_with_row(database, match_id)
        mark_unreadable(database, match_id)
    raise DamagedRecord(f"the record of match {match_id} is damaged; add its file again to mend it")


def read_match(library: Library, match_id: int) -> LibraryMatch:
    """Damaged analysis is forgotten, so that the match waits for a new one."""
    shown, row = read_shown(library, match_id)
    searched, players = _searched(library, row), (row["player0"], row["player1"])
    method = (row["games_judged"], row["weights"], row["effort"]) if searched is not None else (0, None, None)
    analysis = searched or [], with_library_rollouts(library, searched or []), searched is None
    return LibraryMatch(match_id, row["source"], shown.match, shown, players, *analysis, *method)


def read_verdict(library: Library, match_id: int, step: int) -> Verdict:
    with library.reading() as database:
        row = match_row(database, match_id)
    if not (found := _searched(library, row, slice(step, step + 1))):
        raise InputError(f"match {match_id} has no analysed decision {step}")
    return with_library_rollouts(library, found)[0]


def with_library_rollouts(library: Library, searched: Sequence[Verdict]) -> list[Verdict]:
    with library.reading() as database:
        return corrected(database, searched)


def _searched(library: Library, row: sqlite3.Row, part: slice = slice(None)) -> list[Verdict] | None:
    try:
        verdicts = unpack_verdicts(row["verdicts"], part) if row["games_judged"] else []
    except DamagedRecord:
        with library.writing() as database:
            forget_analysis(database, row["id"])
        return None
    return [replace(verdict, marks=library.marks) for verdict in verdicts]


def read_notes(library: Library, match_id: int, verdict: Verdict) -> Notes:
    """The note on a decision, and other engines' analysis of it; nothing, if the record is damaged."""
    try:
        return MatchNotes(read_shown(library, match_id)[0].match).on(verdict)
    except DamagedRecord:
        return Notes()


def method_of(library: Library, match_id: int) -> tuple[str | None, str | None]:
    """The fingerprint of the weights that judged the match, and the effort."""
    with library.reading() as database:
        row = match_row(database, match_id)
    return row["weights"], row["effort"]


def match_ids(library: Library) -> list[int]:
    with library.reading() as database:
        return [row["id"] for row in database.execute("SELECT id FROM matches ORDER BY id")]


def has_match(library: Library, match_id: int) -> bool:
    with library.reading() as database:
        return bool(database.execute("SELECT 1 FROM matches WHERE id = ?", (match_id,)).fetchone())
