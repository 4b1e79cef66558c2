"""Remembers what barpoint has written, so that it can tell its own output from a file that somebody has changed.

A CSV file has no room for a checksum, so these are kept apart. Without them, a file only needs `--force`.
"""

import hashlib
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_state_path

FORMAT_VERSION = 1

_FILES_REMEMBERED = 200_000
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS files (place BLOB NOT NULL UNIQUE, content BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS files_by_content ON files (content);
"""


def remember(path: Path) -> None:
    with suppress(sqlite3.Error, OSError), closing(_connect()) as database, database:
        latest = database.execute("REPLACE INTO files VALUES (?, ?)", (_place(path), checksum(path))).lastrowid or 0
        database.execute("DELETE FROM files WHERE rowid <= ?", (latest - _FILES_REMEMBERED,))


def is_unchanged(path: Path) -> bool:
    """Whether the file is just as barpoint wrote it, here or under another name."""
    return _has("content", checksum(path))


def was_changed(path: Path) -> bool:
    """Whether barpoint wrote a file of this name, which now holds something else."""
    return _has("place", _place(path)) and not is_unchanged(path)


def checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _place(path: Path) -> bytes:
    """Users' file names are not kept."""
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).digest()


def _has(column: str, value: bytes) -> bool:
    with suppress(sqlite3.Error, OSError), closing(_connect()) as database:
        return bool(database.execute(f"SELECT 1 FROM files WHERE {column} = ?", (value,)).fetchone())
    return False


def _connect() -> sqlite3.Connection:
    folder = user_state_path("barpoint", appauthor=False, ensure_exists=True)
    database = sqlite3.connect(folder / f"written-{FORMAT_VERSION}.sqlite")
    database.executescript(_SCHEMA)
    return database
