"""Stores reference positions and their answers."""

import sqlite3
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from msgspec import json

from barpoint.analysis.kinds import kind_of
from barpoint.analysis.sameness import plain_form
from barpoint.analysis.wording import advice
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid, xgids

from .records import DamagedRecord, pack_verdicts, reading_record, unpack_verdicts
from .reference_record import Reference
from .rollouts import corrected


class NoSuchReference(InputError):
    def __init__(self, number: int) -> None:
        super().__init__(f"the library has no position P{number}")


def reference_row(database: sqlite3.Connection, number: int) -> sqlite3.Row:
    row: sqlite3.Row | None = database.execute("SELECT * FROM positions WHERE number = ?", (number,)).fetchone()
    if row is None:
        raise NoSuchReference(number)
    return row


def row_at(database: sqlite3.Connection, position: Position) -> sqlite3.Row | None:
    query = "SELECT * FROM positions WHERE key = ?"
    row: sqlite3.Row | None = database.execute(query, (xgid(plain_form(position)),)).fetchone()
    return row


def reference_in(row: sqlite3.Row) -> Reference:
    """If the record is damaged, what queries read of it stands in."""
    with suppress(DamagedRecord), reading_record("position"):
        return json.decode(zlib.decompress(row["record"]), type=Reference)
    return Reference(row["xgid"], row["source"], row["added"], (row["note"],)).tagged(row["tags"].splitlines())


def insert_reference(database: sqlite3.Connection, reference: Reference, position: Position, number: int | None) -> int:
    """It gets that `number` if it is free."""
    is_taken = number and database.execute("SELECT 1 FROM positions WHERE number = ?", (number,)).fetchone()
    type_ = "checker" if position.dice else "" if position.decision == Decision.ROLL else "cube"
    facts = xgid(plain_form(position)), reference.xgid, type_, kind_of(position.points), reference.source
    cursor = database.execute(
        "INSERT INTO positions (number, key, xgid, type, kind, source, added, note, tags, record)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (None if is_taken else number, *facts, reference.added, *_columns(reference)),
    )
    return cursor.lastrowid or 0


def update_reference(database: sqlite3.Connection, number: int, reference: Reference) -> None:
    query = "UPDATE positions SET (note, tags, record) = (?, ?, ?) WHERE number = ?"
    database.execute(query, (*_columns(reference), number))


def answer_in(row: sqlite3.Row) -> Verdict | None:
    """The verdict on the best choice, as it was searched. One that is damaged can be made again."""
    with suppress(DamagedRecord):
        return next(iter(unpack_verdicts(row["answer"])), None) if row["answer"] else None
    return None


def store_answers(database: sqlite3.Connection, answers: dict[int, Verdict], weights: str, effort: str) -> None:
    database.executemany(
        "UPDATE positions SET (weights, effort, answer) = (?, ?, ?) WHERE number = ?",
        [(weights, effort, pack_verdicts([answer]), number) for number, answer in answers.items()],
    )
    _index(database, answers)


def index_answers(database: sqlite3.Connection, forms: Collection[Position]) -> None:
    """After a change to the rollouts of these positions."""
    keys = xgids([*forms, *(replace(form, doubled=True) for form in forms if not form.dice)])
    query = "SELECT * FROM positions WHERE key IN (SELECT value FROM json_each(?))"
    rows = database.execute(query, (json.encode(keys).decode(),)).fetchall()
    _index(database, {row["number"]: answer for row in rows if (answer := answer_in(row))})


def _index(database: sqlite3.Connection, answers: dict[int, Verdict]) -> None:
    for number, verdict in zip(answers, corrected(database, list(answers.values())), strict=True):
        hint = verdict.hint
        rollout = replace(verdict, played=next(iter(hint.plays), None)).rollout or (None, None)
        database.execute(
            "UPDATE positions SET (has_choice, best, equity, trials, standard_error) = (?, ?, ?, ?, ?)"
            " WHERE number = ?",
            (bool(hint.cube or hint.plays[1:]), advice(hint), round(hint.equity, 5), *rollout, number),
        )


def _columns(reference: Reference) -> tuple[str, str, bytes]:
    return reference.note, "\n".join(reference.tags), zlib.compress(json.encode(reference))
