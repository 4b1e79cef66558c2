"""Stores what follows from a match's moves: its facts, its signature and keys, and its condition."""

import sqlite3

from msgspec import json

from barpoint.engine.rules.match import Match

from .damage import Condition, condition_of, damage_of
from .records import DamagedRecord, unpack_match
from .signature import Signature


def index_match(database: sqlite3.Connection, match_id: int, match: Match) -> None:
    signature = Signature.of(match)
    facts = *match.names, *match.games[-1].final_score(), match.length, len(match.games), match.details.event
    damage = "\n".join(damage_of(match)) or None
    database.execute(
        "UPDATE matches SET (name0, name1, score0, score1, length, games, event, variation, first_move, condition,"
        " damage) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        (*facts, match.variation, signature.first_move, condition_of(match), damage, match_id),
    )
    database.execute("UPDATE records SET signature = ? WHERE match = ?", (json.encode(signature), match_id))
    database.execute("DELETE FROM openings WHERE match = ?", (match_id,))
    database.executemany("INSERT INTO openings VALUES (?, ?)", ((key, match_id) for key in signature.keys))


def index_all(database: sqlite3.Connection) -> None:
    for (match_id,) in database.execute("SELECT match FROM records").fetchall():
        [packed] = database.execute("SELECT moves FROM records WHERE match = ?", (match_id,)).fetchone()
        try:
            index_match(database, match_id, unpack_match(packed))
        except DamagedRecord as error:
            mark_unreadable(database, match_id, error)


def mark_unreadable(database: sqlite3.Connection, match_id: int, error: DamagedRecord) -> None:
    marks = Condition.DAMAGED, str(error).capitalize(), match_id
    database.execute("UPDATE matches SET condition = ?, damage = ? WHERE id = ?", marks)
