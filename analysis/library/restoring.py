"""Reads an export back into a library, which may hold some of it already."""

import re
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import json

from barpoint.engine.errors import InputError

from .adding import Added, Outcome, add_to
from .database import SCHEMA_VERSION, Library
from .drills import restore_card
from .export import LISTING, ExportedMatch, ExportHead
from .players import add_alias
from .records import DamagedRecord, reading_record, unpack_match
from .tallies import store_what_holds

_LONGEST_LINE = 200_000_000


@dataclass
class Restored:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # with the reasons


def restore(library: Library, folder: Path, on_progress: Callable[[int], object]) -> Restored:
    """`folder` may also be the export's file of JSON itself. A damaged line does not hold up the rest."""
    path, restored = folder / LISTING if folder.is_dir() else folder, Restored()
    if not path.is_file():
        raise InputError(f"there is no {path}; `library add` takes match files")
    lines, ids = _lines(path), set[int]()
    _, first = next(lines, (1, b""))
    _check_version(path, first)
    for number, line in lines:
        try:
            added = _restore_match(library, line, ids, restored.left_out)
        except InputError as error:
            restored.left_out.append(f"{path}:{number}: this match is left out: {error}")
        else:
            ids.add(added.id)
            restored.outcomes[added.outcome] += 1
            restored.remarks += [f"match {added.id}: {remark}" for remark in added.remarks]
        on_progress(1)
    try:
        with reading_record("names and drills"):
            head = json.decode(first, type=ExportHead)
        restored.left_out += _restore_head(library, head)
    except DamagedRecord as error:
        restored.left_out.append(f"{path}: {error}")
    return restored


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, line


def _check_version(path: Path, head: bytes) -> None:
    if not (found := re.search(rb'"format_version" ?: ?(\d{1,9})', head)) or b'"drills"' not in head:
        raise InputError(f"{path} is not the {LISTING} of a library's export, in UTF-8")
    if not 1 <= (version := int(found[1])) <= SCHEMA_VERSION:
        raise InputError(
            f"{path} has format {version}, and this barpoint reads 1 to {SCHEMA_VERSION}; upgrade barpoint"
        )


def _restore_match(library: Library, line: bytes, restored_ids: set[int], left_out: list[str]) -> Added:
    with reading_record("moves"):
        exported = json.decode(line, type=ExportedMatch)
        match = unpack_match(zlib.compress(exported.moves, 0))
        for action in (action for game in match.games for action in game.actions):
            action.position.check()
    with library.writing() as database:
        # Matches that the exported library kept apart stay apart.
        added = add_to(database, match, exported.source, others=restored_ids, wanted_id=exported.id)
        if added.outcome == Outcome.ADDED:
            database.execute("UPDATE matches SET date = ? WHERE id = ?", (exported.date.isoformat(), added.id))
        try:
            _restore_analysis(database, added.id, exported)
        except DamagedRecord as error:
            left_out.append(f"match {added.id} waits for a new analysis: {error}")
    return added


def _restore_analysis(database: sqlite3.Connection, match_id: int, exported: ExportedMatch) -> None:
    [games_judged] = database.execute("SELECT games_judged FROM matches WHERE id = ?", (match_id,)).fetchone()
    if not games_judged and exported.weights and exported.effort:
        store_what_holds(database, match_id, zlib.compress(exported.verdicts, 0), exported.weights, exported.effort)


def _restore_head(library: Library, head: ExportHead) -> list[str]:
    """Returns what was left out."""
    with library.writing() as database:
        for name, player in head.names.items():
            add_alias(database, name, player)
        return [
            f"the drill of {position} is damaged"
            for position, card in head.drills.items()
            if not restore_card(database, position, bytes(card).decode(errors="replace"))
        ]
