"""Puts copies into their matches, and brings those up to date with them."""

import sqlite3
from collections.abc import Container

from msgspec import structs

from .analyses import analysis_in, has_damaged_analysis, match_row, store_analysis
from .cards import bring_cards_along
from .copies import Copy, copies_like, label_as_one, read_copies
from .counterparts import counterparts
from .damage import Condition, condition_of, damage_of
from .grouping import grouped
from .notes import read_stored_notes, store_note
from .records import digest_of
from .shown import ShownMatch, day_of
from .signature import Merit

UNREADABLE = "The record of its moves is damaged"
EVERY_MATCH = range(1, 2**63)


def file_copies(
    database: sqlite3.Connection, copies: list[Copy], wanted_id: int | None = None, leaving: Copy | None = None
) -> list[ShownMatch]:
    """Sorts all the copies of some matches afresh. A match's number stays with its best copy that is not `leaving`.

    A new match gets the `wanted_id` if that is free.
    """
    was_in = {copy: copy.match_id for copy in copies}
    rows = {match_id: match_row(database, match_id) for match_id in {*was_in.values()} - {0}}
    readable, filed = sorted((copy for copy in copies if copy.is_readable), key=_preference), []
    best = {was_in[copy]: copy for copy in readable if was_in[copy] and copy is not leaving}
    for group in grouped(readable):
        earlier = sorted({was_in[copy] for copy in group} - {0})
        match_id = next((each for each in earlier if best.get(each) in group), None) or _new_match(database, wanted_id)
        for parted in (copy for copy in readable if copy not in group and was_in[copy] in earlier):
            _share_notes(database, parted, group[-1])
        group += [copy for copy in copies if not copy.is_readable and best.get(was_in[copy]) in group]
        for copy in group:
            copy.match_id = match_id
            database.execute("UPDATE copies SET match = ? WHERE id = ?", (match_id, copy.id))
        filed.append(shown := index_match(database, match_id, sorted(group, key=lambda copy: copy.id)))
        is_unchanged = earlier == [match_id] and rows[match_id]["in_use"] == shown.in_use.digest
        if not is_unchanged or has_damaged_analysis(database, match_id):
            store_analysis(database, match_id, shown.match, *(analysis_in(rows[each]) for each in earlier))
    database.executemany("DELETE FROM matches WHERE id = ?", zip(best.keys() - {each.id for each in filed}))
    return filed


def index_match(database: sqlite3.Connection, match_id: int, copies: list[Copy]) -> ShownMatch:
    """Chooses the copy to use, and stores the facts that queries read."""
    in_use = max((copy for copy in copies if copy.is_readable), key=_preference)
    shown = ShownMatch(database, copies, in_use)
    match, days = shown.match, [day_of(game.date) or shown.day for game in shown.match.games]
    facts = *match.names, *match.games[-1].final_score(), match.length, len(match.games), match.details.event
    state = match.variation, condition_of(match), "\n".join(damage_of(match)) or None, len(copies), len(shown.notes)
    database.execute(
        "UPDATE matches SET (name0, name1, score0, score1, length, games, event, variation, condition, damage, copies,"
        f" notes, date, first_day, last_day, source, in_use) = ({', '.join('?' * 17)}) WHERE id = ?",
        (*facts, *state, shown.day, min(days), max(days), in_use.source, in_use.digest, match_id),
    )
    bring_cards_along(database, shown)
    return shown


def mark_unreadable(database: sqlite3.Connection, match_id: int) -> None:
    query = "UPDATE matches SET condition = ?, damage = ? WHERE id = ?"
    database.execute(query, (Condition.DAMAGED, UNREADABLE, match_id))


def settle_digest(database: sqlite3.Connection, copy: Copy, apart: Container[int]) -> Copy | None:
    """Gives a copy another digest if a match that it is `apart` from has its own. Returns any stored copy with that."""
    while (same := read_copies(database, "digest", [copy.digest])) and same[0].match_id in apart:
        copy.digest = digest_of(copy.digest.encode())
    return same[0] if same else None


def keep_apart(database: sqlite3.Connection, copy: Copy, apart: Container[int]) -> None:
    """Labels a stored copy, and those of these matches that it would otherwise join."""
    alike = {each.match_id for each in copies_like(database, copy)}
    if rivals := [each for each in alike if each in apart]:
        for match_id in rivals:
            label_as_one(database, read_copies(database, "match", [match_id]))
        label_as_one(database, [copy, *read_copies(database, "match", list(alike - {*rivals})[:1])])


def _share_notes(database: sqlite3.Connection, copy: Copy, target: Copy) -> None:
    """A note is stored with the copy that was in use, but stays on both sides when the copies of a match part."""
    notes = read_stored_notes(database, copy)
    questions = counterparts(copy, target) if notes else {}
    for note in notes:
        if question := questions.get(note.place):
            store_note(database, target, structs.replace(note, game=question.game, move=question.move))


def _preference(copy: Copy) -> tuple[float, tuple[Merit, str]]:
    return copy.chosen_at, copy.rank


def _new_match(database: sqlite3.Connection, wanted_id: int | None) -> int:
    is_taken = database.execute("SELECT 1 FROM matches WHERE id = ?", (wanted_id,)).fetchone()
    return database.execute("INSERT INTO matches (id) VALUES (?)", (None if is_taken else wanted_id,)).lastrowid or 0
