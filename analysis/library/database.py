"""The library's file. Every change is one transaction, so a kill or a second writer loses nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.marks import GNUBG_MARKS, Marks
from barpoint.protocol.output.words import folded

from .migration import migrating

SCHEMA_VERSION = 5

_APPLICATION_ID = int.from_bytes(b"barp")
_SECONDS_TO_WAIT = 60


def default_path() -> Path:
    return user_data_path("barpoint", appauthor=False) / "library.sqlite"


class Library:
    """Threads may share one. The file is made by the first write, and holds nothing that depends on the `marks`."""

    def __init__(self, path: Path, marks: Marks = GNUBG_MARKS) -> None:
        self.path, self.marks = path, marks

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected(self.path if self.path.exists() else ":memory:") as database, database:
            database.execute("BEGIN")
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(self.path) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def shrink(self) -> None:
        with self._connected(self.path) as database:
            database.execute("VACUUM")

    @contextmanager
    def _connected(self, target: Path | str) -> Iterator[sqlite3.Connection]:
        try:
            if isinstance(target, Path):
                target.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(target, timeout=_SECONDS_TO_WAIT, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                database.create_function("folded", 1, folded, deterministic=True)
                database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                if _needs_tables(database):
                    _make_tables(database)
                self._check(database)
                yield database
        except (sqlite3.DatabaseError, OSError) as error:
            raise BarpointError(f"cannot use the library {self.path}: {error}") from error

    def _check(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{self.path} is some other program's database, not a barpoint library")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) != SCHEMA_VERSION:
            raise InputError(
                f"{self.path} has library format {version}, and this barpoint reads {SCHEMA_VERSION}; upgrade barpoint"
            )


def _needs_tables(database: sqlite3.Connection) -> bool:
    """Whether it is blank, or a library of an earlier format."""
    program, version = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    is_earlier = program == _APPLICATION_ID and 1 <= version < SCHEMA_VERSION
    return is_earlier or not database.execute("SELECT 1 FROM sqlite_master").fetchone()


def _make_tables(database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Another process may have been first.
        if not _needs_tables(database):
            return
        [version] = database.execute("PRAGMA user_version").fetchone()
        with migrating(database, version) if version else nullcontext():
            pragmas = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}"
            # `executescript` would end the transaction.
            for statement in (files(__package__).joinpath("schema.sql").read_text("utf-8") + pragmas).split(";"):
                database.execute(statement)
