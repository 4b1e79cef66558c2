"""Brings a library of format 1 to 4 up to date. Each of its records becomes the one copy of its match."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from .analyses import forget_analysis
from .copies import Copy, store_copy
from .filing import EVERY_MATCH, index_match, keep_apart, mark_unreadable, settle_digest
from .records import DamagedRecord, digest_of, unpack_verdicts
from .tallies import store_tallies

_TABLES = ("mistakes", "tallies", "records", "matches")
_FIRST_WITH_TODAYS_TALLIES = 3
_MATCHES_IN_A_MOMENT = 100
_FACTS = "id, name0, name1, score0, score1, length, games, date, event, source, games_judged, weights, effort"


@contextmanager
def migrating(database: sqlite3.Connection, version: int) -> Iterator[None]:
    """The new tables are to be made within this."""
    [count] = database.execute("SELECT count(*) FROM matches").fetchone()
    if count > _MATCHES_IN_A_MOMENT:
        logging.getLogger(__name__).warning("Bringing the library's %d matches up to date; this is done once.", count)
    for statement in ("DROP VIEW sides", "DROP VIEW named_matches", "DROP TABLE IF EXISTS openings"):
        database.execute(statement)
    for table in _TABLES:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    yield
    # The numbers of deleted matches are not given out again.
    database.execute("UPDATE sqlite_sequence SET name = 'matches' WHERE name = 'old_matches'")
    database.execute(
        f"INSERT INTO matches ({_FACTS}, first_day, last_day) SELECT {_FACTS}, date, date FROM old_matches"
    )
    database.execute("INSERT INTO analyses SELECT match, verdicts, NULL FROM old_records WHERE verdicts IS NOT NULL")
    if version >= _FIRST_WITH_TODAYS_TALLIES:
        database.execute("INSERT INTO tallies SELECT *, '' FROM old_tallies")
        database.execute("INSERT INTO mistakes SELECT *, '', loss, NULL, NULL FROM old_mistakes")
    for row in database.execute("SELECT * FROM old_matches LEFT JOIN old_records ON match = id ORDER BY id"):
        _keep_record(database, row)
        if version < _FIRST_WITH_TODAYS_TALLIES:
            _tally_again(database, row)
    for table in _TABLES:
        database.execute(f"DROP TABLE old_{table}")


def _keep_record(database: sqlite3.Connection, row: sqlite3.Row) -> None:
    try:
        copy = Copy.of_earlier_format(row["moves"], row["source"], row["date"])
    except DamagedRecord:
        copy = Copy(digest_of(b"%d" % row["id"]), row["source"], row["date"], moves=row["moves"] or b"")
    settle_digest(database, copy, EVERY_MATCH)
    copy.match_id = row["id"]
    store_copy(database, copy)
    if copy.is_readable:
        keep_apart(database, copy, EVERY_MATCH)
        index_match(database, copy.match_id, [copy])
    else:
        database.execute("UPDATE matches SET in_use = ? WHERE id = ?", (copy.digest, copy.match_id))
        mark_unreadable(database, copy.match_id)


def _tally_again(database: sqlite3.Connection, row: sqlite3.Row) -> None:
    try:
        store_tallies(database, row["id"], unpack_verdicts(row["verdicts"]), ())
    except DamagedRecord:
        forget_analysis(database, row["id"])
