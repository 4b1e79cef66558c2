"""Reads an export back into a library, which may hold some of it already."""

import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from msgspec import Raw, json

from barpoint.engine.errors import InputError
from barpoint.protocol.ids.rows import in_batches
from barpoint.protocol.ids.xgid import read_written

from .adding import Outcome, add_copies
from .analyses import Analysis, analysis_in, match_row, store_analysis
from .cards import keep_later_card, stored_card
from .collecting import keep_reference
from .copies import Copy
from .corrections import keep_rollouts
from .database import Library
from .export_format import (
    EXPORT_FILE,
    Entry,
    ExportedCopy,
    ExportedDrill,
    ExportedMatch,
    ExportedName,
    ExportedReference,
    ExportedRollout,
    read_export,
)
from .matches import shown_match
from .players import add_alias
from .records import DamagedRecord, unpack_verdicts
from .references import reference_row, store_answers


@dataclass
class Restored:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    references: Counter[Outcome] = field(default_factory=Counter)
    ids: set[int] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)  # with the reasons


def restore(library: Library, folder: Path, on_progress: Callable[[int], object]) -> Restored:
    """`folder` may also be the export's file of JSON itself."""
    path, restored = folder / EXPORT_FILE if folder.is_dir() else folder, Restored()
    if not path.is_file():
        raise InputError(f"there is no {path}; `library add` takes match files")
    entries = read_export(path, restored.left_out.append)
    for kind, alike in groupby(entries, type):
        # Thousands of drills or positions would be slow with a transaction for each.
        for together in ([each] for each in alike) if kind is ExportedMatch else in_batches(alike):
            with library.writing() as database:
                _restore(database, together, restored)
            on_progress(kind is ExportedMatch)
    return restored


def _restore(database: sqlite3.Connection, entries: list[Entry], restored: Restored) -> None:
    keep_rollouts(database, [entry.stored() for entry in entries if isinstance(entry, ExportedRollout)])
    _restore_references(database, [entry for entry in entries if isinstance(entry, ExportedReference)], restored)
    for entry in entries:
        if isinstance(entry, ExportedName):
            add_alias(database, entry.name, entry.player)
        elif isinstance(entry, ExportedMatch):
            _restore_match(database, entry, restored)
        elif isinstance(entry, ExportedDrill):
            _restore_drill(database, entry, restored)


def _restore_drill(database: sqlite3.Connection, listed: ExportedDrill, restored: Restored) -> None:
    if card := listed.read():
        keep_later_card(database, listed.xgid, card)
    else:
        restored.left_out.append(f"the drill of {listed.xgid} is damaged")


def _restore_references(database: sqlite3.Connection, entries: list[ExportedReference], restored: Restored) -> None:
    answers: dict[tuple[str, str], dict[int, Raw]] = defaultdict(dict)
    for listed in entries:
        text = listed.record.xgid
        number, outcome = keep_reference(database, listed.record, read_written(text), wanted_number=listed.number)
        restored.references[outcome] += 1
        row = reference_row(database, number)
        # The library may have the position with other seats.
        if row["xgid"] != text and (card := stored_card(database, text)):
            keep_later_card(database, row["xgid"], card)
        if row["xgid"] == text and listed.weights and listed.effort and not row["weights"]:
            answers[listed.weights, listed.effort][number] = json.decode(listed.answer, type=tuple[Raw])[0]
    for method, by_number in answers.items():
        verdicts = unpack_verdicts(zlib.compress(json.encode(list(by_number.values())), 0))
        store_answers(database, dict(zip(by_number, verdicts, strict=True)), *method)


def _restore_match(database: sqlite3.Connection, listed: ExportedMatch, restored: Restored) -> None:
    try:
        copies = {_checked_copy(each): each.notes for each in {each.digest: each for each in listed.copies}.values()}
    except InputError as error:
        restored.left_out.append(f"the export's match {listed.id} is left out: {error}")
        return
    added = add_copies(database, copies, restored.ids if listed.is_apart else (), listed.id)
    restored.ids.add(added.id)
    restored.outcomes[added.outcome] += 1
    row = match_row(database, added.id)
    if row["games_judged"] == row["games"] or not listed.weights or not listed.effort:
        return
    try:
        analysis = Analysis.of(listed.weights, listed.effort, unpack_verdicts(zlib.compress(listed.verdicts, 0)))
    except DamagedRecord as error:
        restored.left_out.append(f"match {added.id} waits for a new analysis: {error}")
        return
    store_analysis(database, added.id, shown_match(database, added.id).in_use.record, analysis_in(row), analysis)


def _checked_copy(listed: ExportedCopy) -> Copy:
    choices = listed.chosen_at, listed.label, listed.labelled_at
    copy = Copy(listed.digest, listed.source, listed.added.isoformat(), *choices, moves=zlib.compress(listed.moves))
    for action in (action for game in copy.record.games for action in game.actions):
        action.position.check()
    return copy
