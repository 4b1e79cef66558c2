"""Deletes matches and reference positions."""

from collections.abc import Iterable

from .analyses import match_row
from .cards import drilled_positions, drop_unused_cards, positions_of
from .database import Library
from .references import reference_row


def delete(library: Library, matches: Iterable[int] = (), references: Iterable[int] = ()) -> int:
    """The drills and joined names that nothing else uses go too, but rollouts stay. All are deleted, or none.

    Returns how many notes went with them.
    """
    with library.writing() as database:
        drilled, positions, notes = drilled_positions(database), set(), 0
        for match_id in dict.fromkeys(matches):
            notes += match_row(database, match_id)["notes"]
            positions |= drilled & positions_of(database, match_id) if drilled else set()
            database.execute("DELETE FROM matches WHERE id = ?", (match_id,))
        for number in dict.fromkeys(references):
            row = reference_row(database, number)
            notes += bool(row["note"])
            positions |= drilled & {row["xgid"]}
            database.execute("DELETE FROM positions WHERE number = ?", (number,))
        drop_unused_cards(database, positions)
        database.execute("DELETE FROM aliases WHERE player NOT IN (SELECT player FROM sides)")
    return notes


def delete_everything(library: Library) -> None:
    with library.writing() as database:
        for table in ("matches", "positions", "rollouts", "cards", "aliases"):
            database.execute(f"DELETE FROM {table}")
    library.shrink()
