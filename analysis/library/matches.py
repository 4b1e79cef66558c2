"""Reads and deletes the library's matches."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from barpoint.analysis.stored_analysis import MatchNotes, Notes
from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match
from barpoint.engine.verdict import Verdict

from .cards import drilled_positions, drop_unused_cards, positions_of
from .database import Library
from .indexing import mark_unreadable
from .records import DamagedRecord, unpack_match, unpack_verdicts
from .tallies import forget_analysis

LARGEST_ID = 2**63 - 1


class NoSuchMatch(InputError):
    def __init__(self, match_id: int) -> None:
        super().__init__(f"the library has no match {match_id}")


class LibraryMatch(NamedTuple):
    """A match, with as much analysis as it has."""

    id: int
    source: str
    date: str  # when it was played, or else added
    match: Match
    players: tuple[str, str]  # its names, once joined
    verdicts: list[Verdict]
    games_judged: int
    weights: str | None
    effort: str | None
    packed: bytes  # the match as stored
    had_damaged_analysis: bool


def read_match(library: Library, match_id: int) -> LibraryMatch:
    """Damage that this finds is marked, and damaged analysis is forgotten, so that the match waits for a new one."""
    with library.reading() as database:
        row = _row(database, match_id)
    try:
        match = unpack_match(row["moves"])
    except DamagedRecord as error:
        with library.writing() as database:
            mark_unreadable(database, match_id, error)
        raise DamagedRecord(f"the record of match {match_id} is damaged; add its file again to mend it") from error
    verdicts = _verdicts(library, row)
    done, weights, effort = (
        (0, None, None) if verdicts is None else (row["games_judged"], row["weights"], row["effort"])
    )
    players = row["player0"], row["player1"]
    return LibraryMatch(
        match_id,
        row["source"],
        row["date"],
        match,
        players,
        verdicts or [],
        done,
        weights,
        effort,
        row["moves"],
        verdicts is None,
    )


def read_verdict(library: Library, match_id: int, step: int) -> Verdict:
    with library.reading() as database:
        row = _row(database, match_id)
    if not (found := _verdicts(library, row, slice(step, step + 1))):
        raise InputError(f"match {match_id} has no analysed decision {step}")
    return found[0]


def _verdicts(library: Library, row: sqlite3.Row, part: slice = slice(None)) -> list[Verdict] | None:
    try:
        verdicts = unpack_verdicts(row["verdicts"], part) if row["games_judged"] else []
    except DamagedRecord:
        with library.writing() as database:
            forget_analysis(database, row["id"])
        return None
    return [replace(verdict, marks=library.marks) for verdict in verdicts]


def read_notes(library: Library, match_id: int, verdict: Verdict) -> Notes:
    """The note on a decision, and other engines' analysis of it; nothing, if the record is damaged."""
    with library.reading() as database:
        packed = _row(database, match_id)["moves"]
    try:
        return MatchNotes(unpack_match(packed)).on(verdict)
    except DamagedRecord:
        return Notes()


def weights_of(library: Library, match_id: int) -> str | None:
    """The fingerprint of the weights that judged the match."""
    with library.reading() as database:
        return _row(database, match_id)["weights"]


def match_ids(library: Library) -> list[int]:
    with library.reading() as database:
        return [row["id"] for row in database.execute("SELECT id FROM matches ORDER BY id")]


def has_match(library: Library, match_id: int) -> bool:
    with library.reading() as database:
        return bool(database.execute("SELECT 1 FROM matches WHERE id = ?", (match_id,)).fetchone())


def delete_matches(library: Library, ids: Sequence[int]) -> None:
    """Deletes them, with the drills and joined names that no other match uses. All are deleted, or none."""
    with library.writing() as database:
        drilled, positions = drilled_positions(database), set()
        for match_id in dict.fromkeys(ids):
            positions |= drilled & positions_of(database, match_id) if drilled else set()
            if not database.execute("DELETE FROM matches WHERE id = ?", (match_id,)).rowcount:
                raise NoSuchMatch(match_id)
        drop_unused_cards(database, positions)
        database.execute("DELETE FROM cards WHERE NOT EXISTS (SELECT 1 FROM matches)")
        database.execute("DELETE FROM aliases WHERE player NOT IN (SELECT player FROM sides)")


def _row(database: sqlite3.Connection, match_id: int) -> sqlite3.Row:
    query = "SELECT * FROM named_matches JOIN records ON match = id WHERE id = ?"
    if (row := database.execute(query, (match_id,)).fetchone()) is None:
        raise NoSuchMatch(match_id)
    return row
