"""Adds, reads and deletes the library's matches."""

import sqlite3
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import json

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match
from barpoint.engine.verdict import Verdict

from .database import Library
from .records import pack_match, unpack_match, unpack_verdicts
from .signature import Signature

LARGEST_ID = 2**63 - 1


class Outcome(StrEnum):
    ADDED = "added"
    EXTENDED = "extended"  # the library had only its beginning
    KNOWN = "known"


class Added(NamedTuple):
    id: int
    outcome: Outcome


class NoSuchMatch(InputError):
    def __init__(self, match_id: int) -> None:
        super().__init__(f"the library has no match {match_id}")


class LibraryMatch(NamedTuple):
    """A match, with as much analysis as it has."""

    id: int
    source: str
    match: Match
    players: tuple[str, str]  # its names, once joined
    verdicts: list[Verdict]
    games_judged: int
    weights: str | None
    effort: str | None
    signature: bytes  # as stored; it changes if the moves do


def add_match(library: Library, match: Match, source: str) -> Added:
    """Stores the moves, which then wait to be judged."""
    if not any(game.actions for game in match.games):
        raise InputError("the match has no moves")
    signature, score = Signature.of(match), match.games[-1].final_score()
    facts = (*match.names, *score, match.length, len(match.games), match.details.event, _storable(source))
    try:
        record = json.encode(signature), pack_match(match)
    except UnicodeError as error:
        raise InputError("a name in the match is not valid text") from error
    columns = "name0, name1, score0, score1, length, games, event, source"
    with library.writing() as database:
        known = _find(database, signature)
        if known is None:
            added = database.execute(
                f"INSERT INTO matches ({columns}, date, first_move) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*facts, _day_of(match) or date.today().isoformat(), signature.first_move),
            ).lastrowid
            database.execute("INSERT INTO records VALUES (?, ?, ?, NULL)", (added, *record))
            return Added(added or 0, Outcome.ADDED)
        row, earlier = known
        database.execute("UPDATE matches SET date = coalesce(?, date) WHERE id = ?", (_day_of(match), row["id"]))
        if signature.extent <= earlier.extent:
            return Added(row["id"], Outcome.KNOWN)
        same_seats = (row["name0"], row["name1"], row["length"]) == (*match.names, match.length)
        judged = min(row["games_judged"], signature.games_in_common(earlier)) if same_seats else 0
        if not judged:
            forget_analysis(database, row["id"])
        database.execute(
            f"UPDATE matches SET ({columns}, games_judged) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (*facts, judged, row["id"]),
        )
        database.execute("UPDATE records SET signature = ?, moves = ? WHERE match = ?", (*record, row["id"]))
        return Added(row["id"], Outcome.EXTENDED)


def read_match(library: Library, match_id: int) -> LibraryMatch:
    with library.reading() as database:
        row = _row(database, match_id)
    verdicts = unpack_verdicts(row["verdicts"]) if row["verdicts"] else []
    players, judged = (row["player0"], row["player1"]), (row["games_judged"], row["weights"], row["effort"])
    return LibraryMatch(
        match_id, row["source"], unpack_match(row["moves"]), players, verdicts, *judged, row["signature"]
    )


def read_verdict(library: Library, match_id: int, step: int) -> Verdict:
    with library.reading() as database:
        packed = _row(database, match_id)["verdicts"]
    if not (found := unpack_verdicts(packed, slice(step, step + 1)) if packed else []):
        raise InputError(f"match {match_id} has no analysed decision {step}")
    return found[0]


def weights_of(library: Library, match_id: int) -> str | None:
    """The fingerprint of the weights that judged the match."""
    with library.reading() as database:
        return _row(database, match_id)["weights"]


def match_ids(library: Library) -> list[int]:
    with library.reading() as database:
        return [row["id"] for row in database.execute("SELECT id FROM matches ORDER BY id")]


def delete_matches(library: Library, ids: Sequence[int]) -> None:
    """Deletes them, with the drills and joined names that no other match uses. All are deleted, or none."""
    with library.writing() as database:
        for match_id in dict.fromkeys(ids):
            if not database.execute("DELETE FROM matches WHERE id = ?", (match_id,)).rowcount:
                raise NoSuchMatch(match_id)
        database.execute("DELETE FROM cards WHERE xgid NOT IN (SELECT xgid FROM mistakes)")
        database.execute("DELETE FROM aliases WHERE player NOT IN (SELECT player FROM sides)")


def forget_analysis(database: sqlite3.Connection, match_id: int) -> None:
    for table in ("tallies", "mistakes"):
        database.execute(f"DELETE FROM {table} WHERE match = ?", (match_id,))
    database.execute("UPDATE records SET verdicts = NULL WHERE match = ?", (match_id,))
    database.execute("UPDATE matches SET games_judged = 0, weights = NULL, effort = NULL WHERE id = ?", (match_id,))


def _row(database: sqlite3.Connection, match_id: int) -> sqlite3.Row:
    query = "SELECT * FROM named_matches JOIN records ON match = id WHERE id = ?"
    if (row := database.execute(query, (match_id,)).fetchone()) is None:
        raise NoSuchMatch(match_id)
    return row


def _find(database: sqlite3.Connection, signature: Signature) -> tuple[sqlite3.Row, Signature] | None:
    query = "SELECT matches.*, signature FROM matches JOIN records ON match = id WHERE first_move = ? ORDER BY id"
    for row in database.execute(query, (signature.first_move,)).fetchall():
        if signature.is_same_match(earlier := json.decode(row["signature"], type=Signature)):
            return row, earlier
    return None


def _day_of(match: Match) -> str | None:
    try:
        return date.fromisoformat(match.details.date or "").isoformat()
    except ValueError:
        return None


def _storable(file_name: str) -> str:
    """A file's name need not be valid Unicode."""
    return file_name.encode(errors="replace").decode()
