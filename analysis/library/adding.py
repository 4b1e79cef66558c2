"""Adds a match to the library, or merges it with the copy that is there."""

import sqlite3
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import json

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match

from .cards import move_cards
from .database import Library
from .indexing import index_match
from .merging import Merge
from .recognition import Likeness, Pair, begin_alike, likeness
from .records import DamagedRecord, is_damaged, pack_match, reading_record, unpack_match
from .signature import Signature
from .tallies import forget_analysis, store_what_holds

_SAME_FACTS = "(name0, name1, score0, score1, length, games) = (?, ?, ?, ?, ?, ?)"


class Outcome(StrEnum):
    ADDED = "added"
    EXTENDED = "extended"  # the library's record of it has gained something
    KNOWN = "known"


class OnCopy(StrEnum):
    """What to do if the library has the match already."""

    MERGE = "merge"
    REPLACE = "replace"  # merge, but let the new copy prevail
    KEEP_BOTH = "keep both"


class Added(NamedTuple):
    id: int
    outcome: Outcome
    remarks: list[str]  # on what was merged, and what was not


class _Stored(NamedTuple):
    id: int
    signature: Signature


def add_match(library: Library, match: Match, source: str, on_copy: OnCopy = OnCopy.MERGE) -> Added:
    """Stores the moves, which then wait to be judged."""
    if not any(game.actions for game in match.games):
        raise InputError("the match has no moves")
    try:
        # So that it can be compared with stored matches, it is given the form that they come back in.
        match = unpack_match(pack_match(match))
    except UnicodeError as error:
        raise InputError("a name in the match is not valid text") from error
    with library.writing() as database:
        return add_to(database, match, source, on_copy)


def add_to(
    database: sqlite3.Connection,
    match: Match,
    source: str,
    on_copy: OnCopy = OnCopy.MERGE,
    others: Container[int] = (),
    wanted_id: int | None = None,
) -> Added:
    """`others` are known to be other matches. A new match gets the `wanted_id` if that is free."""
    if on_copy == OnCopy.KEEP_BOTH:
        return Added(_insert(database, match, source, wanted_id), Outcome.ADDED, [])
    signature = Signature.of(match)
    similar = list(_similar(database, match, signature, others))
    copies = [(each, found) for each in similar if (found := likeness(each.signature, signature))]
    if not copies and (unreadable := _unreadable_twin(database, match)):
        return _merge(database, unreadable, match, [], prevails=False)
    if not copies:
        alike = [each.id for each in similar if begin_alike(each.signature, signature)]
        remarks = [f"it begins as match {each} does, but is another match" for each in alike[:1]]
        return Added(_insert(database, match, source, wanted_id), Outcome.ADDED, remarks)
    (best, found), *rest = sorted(copies, key=lambda copy: (-copy[1].agreed, copy[1].differed, copy[0].id != wanted_id))
    added = _merge(database, best.id, _seated(match, found), found.pairs, on_copy == OnCopy.REPLACE)
    for other, _ in rest:
        if likeness(best.signature, other.signature):
            added.remarks.append(f"match {other.id} looks like a copy of it, and counts too until it is deleted")
        else:
            # The library had the match in parts, which only this copy shows to belong together.
            added = _absorb(database, added, other)
    return added


def _similar(
    database: sqlite3.Connection, match: Match, signature: Signature, others: Container[int]
) -> Iterator[_Stored]:
    """Faults may have left a record too few plays to be found by, and then its facts must do."""
    rows = database.execute(
        "SELECT id FROM matches WHERE first_move = ?"
        f" UNION SELECT id FROM matches WHERE {_SAME_FACTS} AND NOT EXISTS (SELECT 1 FROM openings WHERE match = id)"
        " UNION SELECT match FROM openings WHERE key IN (SELECT value FROM json_each(?)) ORDER BY 1",
        (signature.first_move, *_facts(match), json.encode(signature.keys).decode()),
    )
    for (match_id,) in rows.fetchall():
        if match_id not in others:
            with suppress(DamagedRecord):
                yield _Stored(match_id, _signature(database, match_id))


def _unreadable_twin(database: sqlite3.Connection, match: Match) -> int | None:
    """A record of which neither the moves nor the signature can be read is known by its facts."""
    for (match_id,) in database.execute(f"SELECT id FROM matches WHERE {_SAME_FACTS}", _facts(match)).fetchall():
        try:
            _signature(database, match_id)
        except DamagedRecord:
            return match_id
    return None


def _facts(match: Match) -> tuple[object, ...]:
    return *match.names, *match.games[-1].final_score(), match.length, len(match.games)


def _signature(database: sqlite3.Connection, match_id: int) -> Signature:
    with suppress(DamagedRecord), reading_record("signature"):
        return json.decode(_column(database, match_id, "signature"), type=Signature)
    return Signature.of(unpack_match(_column(database, match_id, "moves")))


def _column(database: sqlite3.Connection, match_id: int, name: str) -> bytes:
    row = database.execute(f"SELECT {name} FROM records WHERE match = ?", (match_id,)).fetchone()
    return row[0] if row else b""


def _insert(database: sqlite3.Connection, match: Match, source: str, wanted_id: int | None) -> int:
    is_taken = database.execute("SELECT 1 FROM matches WHERE id = ?", (wanted_id,)).fetchone()
    # A file's name need not be valid Unicode.
    row = None if is_taken else wanted_id, date.today().isoformat(), source.encode(errors="replace").decode()
    inserted = database.execute(
        "INSERT INTO matches (id, date, source, name0, name1, score0, score1, length, games, first_move)"
        " VALUES (?, ?, ?, '', '', 0, 0, 0, 0, '')",
        row,
    )
    match_id = inserted.lastrowid or 0
    database.execute("INSERT INTO records VALUES (?, '', '', NULL)", (match_id,))
    _write(database, match_id, match)
    return match_id


def _write(database: sqlite3.Connection, match_id: int, match: Match) -> None:
    database.execute("UPDATE records SET moves = ? WHERE match = ?", (pack_match(match), match_id))
    with suppress(ValueError):
        day = date.fromisoformat(match.details.date or "").isoformat()
        database.execute("UPDATE matches SET date = ? WHERE id = ?", (day, match_id))
    index_match(database, match_id, match)


def _seated(copy: Match, found: Likeness) -> Match:
    return copy.mirrored() if found.is_mirrored else copy


def _merge(database: sqlite3.Connection, match_id: int, copy: Match, pairs: list[Pair], prevails: bool) -> Added:
    try:
        stored = unpack_match(_column(database, match_id, "moves"))
    except DamagedRecord:
        merged, remarks = copy, ["its record could not be read, and is replaced"]
        _write(database, match_id, merged)
    else:
        merge = Merge(stored, copy, pairs, prevails)
        merged, remarks = merge.match, merge.remarks
        if pack_match(merged) == pack_match(stored):
            if is_damaged(_column(database, match_id, "verdicts")):
                forget_analysis(database, match_id)
                remarks.append("its analysis could not be read, and is made again")
            return Added(match_id, Outcome.KNOWN, remarks)
        _write(database, match_id, merged)
        move_cards(database, stored, merged)
    row = database.execute("SELECT * FROM matches JOIN records ON match = id WHERE id = ?", (match_id,)).fetchone()
    with suppress(DamagedRecord):
        store_what_holds(database, match_id, row["verdicts"], row["weights"], row["effort"])
    return Added(match_id, Outcome.EXTENDED, remarks)


def _absorb(database: sqlite3.Connection, added: Added, part: _Stored) -> Added:
    with suppress(DamagedRecord):
        match, whole = (unpack_match(_column(database, each, "moves")) for each in (part.id, added.id))
        found = likeness(Signature.of(whole), part.signature)
        # Games of another length can only be ones that the whole has anyway.
        if found and (match.length == whole.length or all(place is not None for place, _ in found.pairs)):
            remarks = [*added.remarks, f"match {part.id} is a part of it, and is merged into it"]
            remarks += _merge(database, added.id, _seated(match, found), found.pairs, prevails=False).remarks
            database.execute("DELETE FROM matches WHERE id = ?", (part.id,))
            move_cards(database, match, unpack_match(_column(database, added.id, "moves")))
            return Added(added.id, Outcome.EXTENDED, remarks)
    return added
