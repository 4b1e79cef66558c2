"""Adds a copy of a match to the library."""

import sqlite3
import time
from collections.abc import Container
from contextlib import suppress
from datetime import date
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from barpoint.analysis.review import own_rollouts
from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match

from .analyses import has_damaged_analysis
from .copies import Copy, copies_like, read_copies, store_copy
from .corrections import keep_results
from .damage import damage_of
from .database import Library
from .differences import differences
from .filing import EVERY_MATCH, UNREADABLE, file_copies, keep_apart, settle_digest
from .matches import shown_match
from .notes import StoredNote, store_note
from .records import DamagedRecord
from .shown import ShownMatch

_MOST_REMARKS = 5


class Outcome(StrEnum):
    ADDED = "added"
    EXTENDED = "extended"  # what the library shows of it has changed
    KNOWN = "known"


class OnCopy(StrEnum):
    """What to do if the library has the match already."""

    USE_THE_BETTER = "use the better"
    USE = "use"
    KEEP_APART = "keep apart"
    CONTINUE = "continue"  # it takes the place of a copy from the same source that is just its first games


class Added(NamedTuple):
    id: int
    outcome: Outcome
    remarks: list[str]  # on its other copies


def add_match(library: Library, match: Match, source: str, on_copy: OnCopy = OnCopy.USE_THE_BETTER) -> Added:
    """Stores the moves, which then wait to be judged."""
    if not any(game.actions for game in match.games):
        raise InputError("the match has no moves")
    try:
        copy = Copy.of(match, source, date.today().isoformat())
    except UnicodeError as error:
        raise InputError("a name in the match is not valid text") from error
    copy.chosen_at = time.time() if on_copy == OnCopy.USE else 0
    apart = EVERY_MATCH if on_copy == OnCopy.KEEP_APART else ()
    with library.writing() as database:
        keep_results(database, own_rollouts(match))
        same = settle_digest(database, copy, apart)
        changes_nothing = same and same.moves == copy.moves and on_copy != OnCopy.USE
        if same and changes_nothing and not has_damaged_analysis(database, same.match_id):
            return Added(same.match_id, Outcome.KNOWN, [])
        return add_copies(database, {copy: []}, apart, continues=on_copy == OnCopy.CONTINUE)


def add_copies(
    database: sqlite3.Connection,
    copies: dict[Copy, list[StoredNote]],
    apart: Container[int] = (),
    wanted_id: int | None = None,
    continues: bool = False,
) -> Added:
    """Returns what became of the first. `apart` has matches that they are known not to be copies of."""
    same = {copy: settle_digest(database, copy, apart) for copy in copies}
    alike = {copy: [stored] if stored else _alike(database, copy) for copy, stored in same.items()}
    match_ids = {each.match_id for found in alike.values() for each in found}
    before = {match_id: _gist(database, match_id) for match_id in match_ids}
    damaged = {match_id for match_id in match_ids if has_damaged_analysis(database, match_id)}
    taken = {stored.id for stored in same.values() if stored}
    for copy, notes in copies.items():
        near = [each for each in alike[copy] if each.match_id not in apart and each.id not in taken]
        # Grouping passes over a record that cannot be read, so a copy of one is put in its match here.
        copy.match_id = next((each.match_id for each in near if not each.is_readable), 0)
        replaced = next((each for each in near if _replaces(copy, each, continues)), None)
        store_copy(database, copy, same[copy] or replaced)
        taken.add(copy.id)
        if apart and not same[copy]:
            keep_apart(database, copy, apart)
        for note in notes:
            store_note(database, copy, note)
    everyone = {copy.id: copy for copy in [*read_copies(database, "match", before), *copies]}
    filed = file_copies(database, [copy for _, copy in sorted(everyone.items())], wanted_id)

    first = next(iter(copies))
    [shown] = [each for each in filed if first in each.copies]
    remarks = [f"match {each} is now among its copies" for each in before.keys() - {each.id for each in filed}]
    remarks += ["its analysis could not be read, and is made again"] * (shown.id in damaged)
    remarks += [] if same[first] else _remarks(shown, first)
    if shown.id not in before:
        return Added(shown.id, Outcome.ADDED, remarks)
    return Added(shown.id, Outcome.KNOWN if before[shown.id] == _gist_of(shown) else Outcome.EXTENDED, remarks)


def _alike(database: sqlite3.Connection, copy: Copy) -> list[Copy]:
    """A record of which neither the moves nor the signature can be read is known by its facts."""
    match = copy.record
    rows = database.execute(
        "SELECT in_use FROM matches WHERE damage = ? AND (name0, name1, score0, score1, length, games) = (?,?,?,?,?,?)",
        (UNREADABLE, *match.names, *match.games[-1].final_score(), match.length, len(match.games)),
    )
    unknown = [each for each in read_copies(database, "digest", [row[0] for row in rows]) if not each.signature.games]
    return unknown + copies_like(database, copy)


def _replaces(copy: Copy, earlier: Copy, continues: bool) -> bool:
    """Only where nothing is lost, and the earlier one's notes stay on their moves."""
    games = earlier.signature.games
    is_beginning = [game.actions for game in copy.signature.games[: len(games)]] == [game.actions for game in games]
    if not earlier.is_readable:
        return is_beginning
    return is_beginning and continues and copy.source == earlier.source and not earlier.stored.has_comments


def _gist(database: sqlite3.Connection, match_id: int) -> object:
    with suppress(DamagedRecord):
        return _gist_of(shown_match(database, match_id))
    return None


def _gist_of(shown: ShownMatch) -> object:
    """What the user would call a change. The same match in another format is none."""
    match = shown.match
    opinions = sum(len(each.estimates) for game in match.games for event in game.events for each in event.opinions)
    facts = sorted(match.names), shown.day, match.length, match.games[0].start.jacoby, damage_of(match)
    notes = sorted(note.text for note in shown.notes)
    return facts, shown.in_use.signature.merit.actions, shown.in_use.chosen_at, notes, opinions


def _remarks(shown: ShownMatch, copy: Copy) -> list[str]:
    """Of two copies that differ, it says which is in use, and how the other falls short."""
    other = next(iter(shown.others), None) if copy is shown.in_use else copy
    if not other or not (found := list(islice(differences(other, shown.in_use), _MOST_REMARKS))):
        return []
    chosen = ", which you chose," if shown.in_use.chosen_at else ""
    used = "is in use" if copy is shown.in_use else f"copy {shown.number_of(shown.in_use)}{chosen} stays in use"
    name = f"copy {shown.number_of(other)} ({other.source})"
    return [f"it is kept as copy {shown.number_of(copy)}, and {used}", *(f"{name}: {each}" for each in found)]
