"""Brings the library's figures up to date with its rollouts."""

import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from barpoint.analysis.sameness import rollout_form
from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.position import Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import read_position_id
from barpoint.protocol.ids.xgid import board_letters, read_written

from .analyses import match_row
from .database import Library
from .records import DamagedRecord, StoredMatch, reading_record, stored_match, unpack_verdicts
from .references import index_answers
from .rollouts import (
    FROM_A_FILE,
    StoredRollout,
    extent_of,
    key_of,
    method_key,
    pack_result,
    settings_of,
    store_rollout,
    stored_rollout,
    work_of,
)
from .tallies import store_tallies


class Correction(NamedTuple):
    match: int
    player: str
    searched: Verdict
    verdict: Verdict


def plays_made(database: sqlite3.Connection, position: Position) -> list[bytes]:
    """In the library's matches."""
    results = (
        action.result
        for _, record, texts in _matches_with(database, {rollout_form(position)})
        for game in record.games
        for action in game.actions
        if action.xgid in texts and action.result
    )
    return list(map(read_position_id, dict.fromkeys(results)))


def retally(database: sqlite3.Connection, forms: set[Position]) -> list[Correction]:
    """Call this when the rollouts of these positions have changed. Returns the matches' decisions in them."""
    index_answers(database, forms)
    corrections = []
    for match_id, record, _ in _matches_with(database, forms):
        if not (row := match_row(database, match_id))["games_judged"]:
            continue
        with suppress(DamagedRecord):
            searched = unpack_verdicts(row["verdicts"])
            verdicts = store_tallies(database, match_id, searched, [game.date for game in record.games])
            corrections += [
                Correction(match_id, row[f"player{before.seat}"], before, after)
                for before, after in zip(searched, verdicts, strict=True)
                if after.hint.rollout and rollout_form(after.action.position) in forms
            ]
    return corrections


def keep_results(database: sqlite3.Connection, results: Mapping[Position, Opinion]) -> None:
    """Takes barpoint's rollouts that came with a file, by `rollout_form`."""

    def from_file(form: Position, result: Opinion) -> StoredRollout:
        method = method_key(FROM_A_FILE, settings_of(result)[0])
        # As the earliest, it gives way to the same rollout with its trials.
        return StoredRollout(key_of(form), method, 0, work_of(result), pack_result(result), None)

    keep_rollouts(database, [from_file(*each) for each in results.items()])


def keep_rollouts(database: sqlite3.Connection, rollouts: Iterable[StoredRollout]) -> None:
    """Each takes the place of the library's own, if it has gone further."""
    changed = set()
    for rollout in rollouts:
        stored = stored_rollout(database, rollout.position, rollout.method)
        if extent_of(rollout) > extent_of(stored):
            store_rollout(database, rollout)
            changed.add(rollout_form(read_written(rollout.position)))
    if changed:
        retally(database, changed)


def forget_rollouts(library: Library, positions: Iterable[Position]) -> int:
    """The search counts again in these positions. Returns how many rollouts were deleted."""
    forms = set(map(rollout_form, positions))
    with library.writing() as database:
        count = database.executemany("DELETE FROM rollouts WHERE position = ?", zip(map(key_of, forms))).rowcount
        retally(database, forms)
    return count


def _matches_with(database: sqlite3.Connection, forms: set[Position]) -> Iterator[tuple[int, StoredMatch, set[str]]]:
    """Each with the XGIDs of its actions there. Searching the matches' text spares an index of all their decisions."""
    boards = {board_letters(form.seen_by(seat)) for form in forms for seat in (0, 1)}

    @cache
    def is_wanted(text: str) -> bool:
        position = read_written(text)
        return not forms.isdisjoint(map(rollout_form, (position, replace(position, dice=None))))

    query = "SELECT match, moves FROM matches JOIN copies ON digest = in_use"
    for match_id, moves in database.execute(query).fetchall():
        with suppress(DamagedRecord), reading_record("moves"):
            found = re.findall(r'(XGID=(.{26})[^"]*)', zlib.decompress(moves).decode())
            if texts := {text for text, board in found if board in boards and is_wanted(text)}:
                yield match_id, stored_match(moves), texts
