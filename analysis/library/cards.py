"""Stores the drills' cards. A card is a position's, and lasts while any match or reference position has that."""

import sqlite3
from contextlib import suppress
from itertools import chain

from fsrs import Card

from barpoint.protocol.ids.xgid import xgid

from .counterparts import place_of
from .records import DamagedRecord, stored_match
from .shown import ShownMatch


def read_card(text: str) -> Card | None:
    """None if it is damaged."""
    try:
        return Card.from_json(text)
    except (LookupError, TypeError, ValueError, RecursionError):
        return None


def stored_card(database: sqlite3.Connection, position: str) -> Card | None:
    row = database.execute("SELECT card FROM cards WHERE xgid = ?", (position,)).fetchone()
    return read_card(row["card"]) if row else None


def store_card(database: sqlite3.Connection, position: str, card: Card) -> None:
    database.execute("REPLACE INTO cards VALUES (?, ?, ?)", (position, card.due.timestamp(), card.to_json()))


def keep_later_card(database: sqlite3.Connection, position: str, card: Card) -> None:
    if not (stored := stored_card(database, position)) or answered_at(card) > answered_at(stored):
        store_card(database, position, card)


def answered_at(card: Card) -> float:
    return card.last_review.timestamp() if card.last_review else 0


def drilled_positions(database: sqlite3.Connection) -> set[str]:
    return {row["xgid"] for row in database.execute("SELECT xgid FROM cards")}


def positions_of(database: sqlite3.Connection, match_id: int) -> set[str]:
    found = {row["xgid"] for row in database.execute("SELECT xgid FROM mistakes WHERE match = ?", (match_id,))}
    for row in database.execute("SELECT moves FROM copies WHERE match = ?", (match_id,)).fetchall():
        with suppress(DamagedRecord):
            found |= stored_match(row["moves"]).decision_ids()
    return found


def drop_unused_cards(database: sqlite3.Connection, positions: set[str]) -> None:
    """Looks only at these positions. A match that waits for analysis has no mistakes yet, so its moves count."""
    query = "SELECT 1 FROM positions WHERE xgid = ?"
    positions = {each for each in positions if not database.execute(query, (each,)).fetchone()}
    for (match_id,) in database.execute("SELECT id FROM matches").fetchall():
        if not positions:
            return
        positions = positions - positions_of(database, match_id)
    database.executemany("DELETE FROM cards WHERE xgid = ?", ((each,) for each in positions))


def bring_cards_along(database: sqlite3.Connection, shown: ShownMatch) -> None:
    """Gives the copy in use the others' cards. A position's XGID changes with the seats, the rules and the score."""
    own = shown.in_use.stored.decision_ids() if shown.others else set()
    for copy in shown.others:
        if not any(stored_card(database, each) for each in copy.stored.decision_ids() - own):
            continue
        for question in chain(*copy.questions.values()):
            if card := stored_card(database, xgid(position := question.action.position)):
                other = shown.counterparts(copy, shown.in_use).get(place_of(question), question).action.position
                if (other.board, other.dice) == (position.board, position.dice):
                    keep_later_card(database, xgid(other), card)
