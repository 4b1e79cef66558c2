"""Keeps the drills' cards in step with the matches. A card is a position's, and lasts while any match has that."""

import sqlite3
from collections import defaultdict
from contextlib import suppress

from barpoint.analysis.review import questions_of
from barpoint.engine.rules.match import Match
from barpoint.protocol.ids.xgid import xgid

from .records import DamagedRecord, decision_ids


def drilled_positions(database: sqlite3.Connection) -> set[str]:
    return {row["xgid"] for row in database.execute("SELECT xgid FROM cards")}


def positions_of(database: sqlite3.Connection, match_id: int) -> set[str]:
    found = {row["xgid"] for row in database.execute("SELECT xgid FROM mistakes WHERE match = ?", (match_id,))}
    for row in database.execute("SELECT moves FROM records WHERE match = ?", (match_id,)).fetchall():
        with suppress(DamagedRecord):
            found |= decision_ids(row["moves"])
    return found


def drop_unused_cards(database: sqlite3.Connection, positions: set[str]) -> None:
    """Of the cards of these positions. A match that waits for analysis has no mistakes yet, so its moves count."""
    for (match_id,) in database.execute("SELECT id FROM matches").fetchall():
        if not positions:
            return
        positions = positions - positions_of(database, match_id)
    database.executemany("DELETE FROM cards WHERE xgid = ?", ((each,) for each in positions))


def move_cards(database: sqlite3.Connection, before: Match, after: Match) -> None:
    """A position's XGID changes with the rules and the score, which a better copy of its match may have corrected."""

    def ids(match: Match) -> dict[object, list[str]]:
        found: dict[object, list[str]] = defaultdict(list)
        for position in (question.action.position for question in questions_of(match)):
            found[position.board, position.dice, position.doubled, position.cube].append(xgid(position))
        return dict(found)

    drilled, new_ids, moved = drilled_positions(database), ids(after), set()
    for decision, old_ids in ids(before).items():
        for old_id, new_id in zip(old_ids, new_ids.get(decision, []), strict=False):
            if old_id in drilled and old_id not in new_ids[decision]:
                database.execute(
                    "INSERT OR IGNORE INTO cards SELECT ?, due, card FROM cards WHERE xgid = ?", (new_id, old_id)
                )
                moved.add(old_id)
    drop_unused_cards(database, moved)
