"""The copies of matches, each stored as it was read."""

import sqlite3
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import date
from functools import cached_property
from itertools import groupby, repeat
from typing import Self

from msgspec import json

from barpoint.analysis.review import Question, questions_of
from barpoint.engine.rules.match import Match

from .recognition import are_copies
from .records import DamagedRecord, StoredMatch, digest_of, pack_match, reading_record, stored_match, unpack_match
from .signature import Merit, Signature

_UNKNOWN = Signature([], ("", ""), None, Merit(), [])


@dataclass(eq=False)
class Copy:
    """A row of the table `copies`."""

    digest: str
    source: str
    added: str
    chosen_at: float = 0
    label: str | None = None
    labelled_at: float = 0
    match_id: int = 0  # until it is filed
    stored_signature: bytes = b""
    moves: bytes = b""
    id: int = 0

    @classmethod
    def of(cls, match: Match, source: str, added: str) -> Self:
        moves = pack_match(match)
        # A file's name need not be valid Unicode.
        return cls(digest_of(zlib.decompress(moves)), source.encode(errors="replace").decode(), added, moves=moves)

    @classmethod
    def of_earlier_format(cls, moves: bytes, source: str, day: str) -> Self:
        """`day` was that of the match, or if that was not clear the one on which it was added."""
        record = unpack_match(moves)
        copy = cls.of(record, source, date.today().isoformat() if day == record.details.date else day)
        copy.record = record
        return copy

    @cached_property
    def record(self) -> Match:
        return unpack_match(self.moves)

    @cached_property
    def stored(self) -> StoredMatch:
        return stored_match(self.moves)

    @cached_property
    def is_readable(self) -> bool:
        """It has a signature only if it was unpacked once."""
        with suppress(DamagedRecord):
            return bool(self.signature.games and self.stored)
        return False

    @cached_property
    def questions(self) -> dict[int, list[Question]]:
        """By the number of the game."""
        return {game: list(each) for game, each in groupby(questions_of(self.record), lambda question: question.game)}

    @cached_property
    def signature(self) -> Signature:
        with suppress(DamagedRecord), reading_record("signature"):
            return json.decode(self.stored_signature, type=Signature)
        with suppress(DamagedRecord):
            return Signature.of(self.record)
        return _UNKNOWN

    @property
    def rank(self) -> tuple[Merit, str]:
        """The better copy's is the greater. The digest settles a tie, so that the order of adding never does."""
        return self.signature.merit, self.digest


def read_copies(database: sqlite3.Connection, column: str, values: Iterable[object]) -> list[Copy]:
    """Those that have one of the values in that column, in the order in which they were added."""
    query = f"SELECT * FROM copies WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [Copy(*row) for row in database.execute(query, (json.encode(list(values)).decode(),))]


def copies_like(database: sqlite3.Connection, copy: Copy) -> list[Copy]:
    keys = json.encode(copy.signature.sought_keys).decode()
    rows = database.execute("SELECT DISTINCT copy FROM runs WHERE key IN (SELECT value FROM json_each(?))", (keys,))
    found = read_copies(database, "id", [row[0] for row in rows])
    return [each for each in found if each.id != copy.id and are_copies(copy.signature, each.signature)]


def store_copy(database: sqlite3.Connection, copy: Copy, earlier: Copy | None = None) -> None:
    """If it takes the row of an `earlier` copy, that one's notes and the user's later choices stay."""
    if earlier:
        copy.id, copy.match_id, copy.source = earlier.id, earlier.match_id, earlier.source
        copy.added, copy.chosen_at = min(copy.added, earlier.added), max(copy.chosen_at, earlier.chosen_at)
        if earlier.labelled_at >= copy.labelled_at:
            copy.label, copy.labelled_at = earlier.label, earlier.labelled_at
    copy.stored_signature = json.encode(copy.signature)
    stored = database.execute(
        "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, nullif(?, 0)) ON CONFLICT (id) DO UPDATE"
        " SET (digest, added, chosen_at, label, labelled_at, signature, moves) = (?1, ?3, ?4, ?5, ?6, ?8, ?9)",
        astuple(copy),
    )
    copy.id = copy.id or stored.lastrowid or 0
    database.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?)", zip(copy.signature.own_keys, repeat(copy.id)))


def label_as_one(database: sqlite3.Connection, copies: list[Copy]) -> None:
    """From now on these are one match, and no copy with another label joins them."""
    label, now = min(copy.digest for copy in copies), time.time()
    for copy in copies:
        copy.label, copy.labelled_at = label, now
        database.execute("UPDATE copies SET label = ?, labelled_at = ? WHERE id = ?", (label, now, copy.id))
