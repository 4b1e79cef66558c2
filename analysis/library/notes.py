"""A player's notes, which are kept apart from the copies and their comments."""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Act

from .copies import Copy
from .counterparts import Place
from .records import digest_of

LONGEST_NOTE = 20_000
_MOMENT = 0.001

_Number = Annotated[int, Meta(ge=1, le=10**9)]


class Writing(Struct):
    """A note as it was once left. One without text records a deletion."""

    written: float
    text: str
    removed: str = ""

    @property
    def lines_seen(self) -> set[str]:
        """The digests of those that its writer kept or took out."""
        return digests_of_lines(self.text) | set(self.removed.split())


class StoredNote(Writing, kw_only=True):
    """A row of the table `notes`, less its copy."""

    game: _Number
    move: _Number
    act: Act

    @property
    def place(self) -> Place:
        return Place(self.game, self.move, Act(self.act))


def read_stored_notes(database: sqlite3.Connection, copy: Copy) -> list[StoredNote]:
    query = "SELECT game, move, act, written, text, removed FROM notes WHERE copy = ?"
    return [StoredNote(**row) for row in database.execute(query, (copy.digest,))]


def store_note(database: sqlite3.Connection, copy: Copy, note: StoredNote) -> None:
    row = copy.digest, *note.place, note.written, note.text, note.removed
    database.execute("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def time_after(earlier: Iterable[float]) -> float:
    """The present, or later if the clock has been put back: of two changes, the later one counts."""
    return max([time.time(), *(each + _MOMENT for each in earlier)])


def rewritten(before: str, text: str, earlier: Sequence[Writing]) -> Writing:
    """What takes the place of the `earlier` writings, when a note that read as `before` is changed to `text`."""
    check_note(text := tidy_note(text), before)
    seen = digests_of_lines(before).union(*(each.lines_seen for each in earlier))
    now = time_after(each.written for each in earlier)
    return Writing(now, text, " ".join(sorted(seen - digests_of_lines(text))))


def check_note(text: str, before: str = "") -> None:
    if len(text) > max(LONGEST_NOTE, len(before)):
        raise InputError(f"a note has at most {LONGEST_NOTE:,} characters")
    if text != text.encode(errors="replace").decode():
        raise InputError("the note is not valid text")


def combined(notes: Iterable[Writing], comments: Iterable[str]) -> str:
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
