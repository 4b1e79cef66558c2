"""A player's notes, which are kept apart from the copies and their comments."""

import sqlite3
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct, structs

from barpoint.engine.rules.position import Act

from .copies import Copy
from .counterparts import Place
from .records import digest_of

_Number = Annotated[int, Meta(ge=1, le=10**9)]


class StoredNote(Struct):
    """A row of the table `notes`, less its copy. One without text records a deletion."""

    game: _Number
    move: _Number
    act: Act
    written: float
    text: str
    removed: str = ""

    @property
    def place(self) -> Place:
        return Place(self.game, self.move, Act(self.act))

    @property
    def lines_seen(self) -> set[str]:
        """The digests of those that its writer kept or took out."""
        return digests_of_lines(self.text) | set(self.removed.split())


def read_stored_notes(database: sqlite3.Connection, copy: Copy) -> list[StoredNote]:
    return [StoredNote(*row[1:]) for row in database.execute("SELECT * FROM notes WHERE copy = ?", (copy.digest,))]


def store_note(database: sqlite3.Connection, copy: Copy, note: StoredNote) -> None:
    database.execute("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", (copy.digest, *structs.astuple(note)))


def combined(notes: Iterable[StoredNote], comments: Iterable[str]) -> str:
    """The latest note, and then any lines of earlier notes and of comments that its writer never saw."""
    latest_first = sorted(notes, key=lambda note: (note.written, note.text), reverse=True)
    texts = [(note.text, note.lines_seen) for note in latest_first] + [
        (each, digests_of_lines(each)) for each in comments
    ]
    lines, hidden = [], set[str]()
    for text, seen in texts:
        lines += [line for line in text.split("\n") if text and _digest_of_line(line) not in hidden]
        hidden |= seen
    return "\n".join(lines).strip("\n")


def digests_of_lines(text: str) -> set[str]:
    return set(map(_digest_of_line, text.split("\n"))) if text else set()


def tidy_note(text: str) -> str:
    return "\n".join(text.strip().splitlines())


def _digest_of_line(line: str) -> str:
    """A line is still known after another program has changed its white space."""
    return digest_of(" ".join(line.split()).encode())[:12]
