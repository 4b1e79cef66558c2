"""The copies of matches, each stored as it was read."""

import sqlite3
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from hashlib import blake2s
from itertools import groupby, repeat
from typing import Self

from msgspec import json

from barpoint.analysis.review import Question, questions_of
from barpoint.engine.rules.match import Match

from .recognition import are_copies
from .records import DamagedRecord, pack_match, reading_record, unpack_match
from .signature import Signature

_UNKNOWN = Signature([], ("", ""), None, [])


@dataclass(eq=False)
class Copy:
    """A row of the table `copies`."""

    digest: str
    source: str
    added: str
    chosen: float = 0
    label: str | None = None
    labelled: float = 0
    match: int = 0  # until it is filed
    stored_signature: bytes = b""
    moves: bytes = b""
    id: int = 0

    @classmethod
    def of(cls, match: Match, source: str, added: str) -> Self:
        moves = pack_match(match)
        # A file's name need not be valid Unicode.
        return cls(digest_of(zlib.decompress(moves)), source.encode(errors="replace").decode(), added, moves=moves)

    @cached_property
    def record(self) -> Match:
        return unpack_match(self.moves)

    @cached_property
    def is_readable(self) -> bool:
        with suppress(DamagedRecord):
            return bool(self.record)
        return False

    @cached_property
    def questions(self) -> dict[int, list[Question]]:
        """By the number of the game."""
        return {game: list(each) for game, each in groupby(questions_of(self.record), lambda question: question.game)}

    @cached_property
    def signature(self) -> Signature:
        with suppress(DamagedRecord), reading_record("signature"):
            return json.decode(self.stored_signature, type=Signature)
        return Signature.of(self.record) if self.is_readable else _UNKNOWN

    @property
    def merit(self) -> tuple[list[int], str]:
        return self.signature.merit, self.digest


def digest_of(content: bytes) -> str:
    return blake2s(content, digest_size=12).hexdigest()


def read_copies(database: sqlite3.Connection, column: str, values: Iterable[object]) -> list[Copy]:
    """Those that have one of the values in that column, in the order in which they were added."""
    query = f"SELECT * FROM copies WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY id"
    return [Copy(*row) for row in database.execute(query, (json.encode(list(values)).decode(),))]


def copies_like(database: sqlite3.Connection, copy: Copy) -> list[Copy]:
    keys = json.encode(copy.signature.keys(are_sought=True)).decode()
    rows = database.execute("SELECT DISTINCT copy FROM runs WHERE key IN (SELECT value FROM json_each(?))", (keys,))
    found = read_copies(database, "id", [row[0] for row in rows])
    return [each for each in found if each.id != copy.id and are_copies(copy.signature, each.signature)]


def store_copy(database: sqlite3.Connection, copy: Copy, earlier: Copy | None = None) -> None:
    """In the place of an `earlier` one, it keeps that one's notes, and the user's later choices."""
    if earlier:
        copy.id, copy.match, copy.source, copy.added = earlier.id, earlier.match, earlier.source, earlier.added
        copy.chosen = max(copy.chosen, earlier.chosen)
        if earlier.labelled >= copy.labelled:
            copy.label, copy.labelled = earlier.label, earlier.labelled
    copy.stored_signature = json.encode(copy.signature)
    stored = database.execute(
        "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, nullif(?, 0)) ON CONFLICT (id) DO UPDATE"
        " SET (digest, chosen, label, labelled, signature, moves) = (?1, ?4, ?5, ?6, ?8, ?9)",
        astuple(copy),
    )
    copy.id = copy.id or stored.lastrowid or 0
    database.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?)", zip(copy.signature.keys(), repeat(copy.id)))


def label_as_one(database: sqlite3.Connection, copies: list[Copy]) -> None:
    """From now on these are one match, and no copy with another label joins them."""
    label, now = min(copy.digest for copy in copies), time.time()
    for copy in copies:
        copy.label, copy.labelled = label, now
        database.execute("UPDATE copies SET label = ?, labelled = ? WHERE id = ?", (label, now, copy.id))
