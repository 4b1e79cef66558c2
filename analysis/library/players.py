"""The players in the library, and the joining of one player's several names."""

import sqlite3
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from barpoint.engine.errors import InputError
from barpoint.protocol.output.words import folded

from .database import Library


class LibraryPlayer(NamedTuple):
    name: str
    matches: int
    other_names: list[str]


class Joined(NamedTuple):
    player: str
    meetings: int  # matches in which the player now sits on both sides


def players(library: Library) -> list[LibraryPlayer]:
    """The most frequent first, who is likely to be the user. barpoint itself comes last."""
    with library.reading() as database:
        aliases = _aliases(database)
        counts = database.execute(
            "SELECT player, count(DISTINCT match) FROM sides GROUP BY 1 ORDER BY player = 'barpoint', 2 DESC, 1"
        ).fetchall()
    return [
        LibraryPlayer(name, count, [alias for alias in aliases if aliases[alias] == name]) for name, count in counts
    ]


def player_named(database: sqlite3.Connection, name: str) -> str:
    """Finds a player by any of the player's names, whatever its case."""
    known = _name_meant(database, name)
    return _aliases(database).get(known, known)


def join_names(library: Library, name: str, others: Sequence[str]) -> Joined:
    """From now on the `others` count as the player called `name`."""
    with library.writing() as database:
        player = player_named(database, name)
        for other in {player_named(database, each) for each in others}:
            add_alias(database, other, player)
        query = "SELECT count(*) FROM named_matches WHERE player0 = ? AND player1 = player0 AND name0 != name1"
        return Joined(player, database.execute(query, (player,)).fetchone()[0])


def add_alias(database: sqlite3.Connection, name: str, player: str) -> None:
    """A name that is joined already stays with its player."""
    aliases = _aliases(database)
    if name not in aliases and name != (player := aliases.get(player, player)):
        database.execute("UPDATE aliases SET player = ? WHERE player = ?", (player, name))
        database.execute("INSERT INTO aliases VALUES (?, ?)", (name, player))


def separate_name(library: Library, name: str) -> None:
    """Undoes the joining of one name, or of all that were joined to it."""
    with library.writing() as database:
        known = _name_meant(database, name)
        if not database.execute("DELETE FROM aliases WHERE ? IN (name, player)", (known,)).rowcount:
            raise InputError(f"{known!r} is not joined to another name")


def _aliases(database: sqlite3.Connection) -> dict[str, str]:
    return {row["name"]: row["player"] for row in database.execute("SELECT * FROM aliases")}


def _name_meant(database: sqlite3.Connection, typed: str) -> str:
    rows = database.execute(
        "SELECT name0 FROM matches UNION SELECT name1 FROM matches "
        "UNION SELECT name FROM aliases UNION SELECT player FROM aliases"
    )
    names = [row[0] for row in rows]
    if typed in names:
        return typed
    alike = [name for name in names if folded(name) == folded(typed)]
    if len(alike) == 1:
        return alike[0]
    guesses = " or ".join(map(repr, alike or get_close_matches(typed[:200], names)))
    raise InputError(f"there is no player {typed[:200]!r}" + (f"; do you mean {guesses}?" if guesses else ""))
