"""Stores a match's verdicts, along with the sums that queries read."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from barpoint.analysis.kinds import Kind, kind_of
from barpoint.analysis.ratings import Rating
from barpoint.analysis.wording import best_choice, choice_made, dice_text, type_of
from barpoint.engine.marks import MARKS
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid

from .records import DamagedRecord, pack_verdicts, unpack_match, unpack_verdicts

_Row = tuple[Any, ...]

_LEAST_MISTAKE = min(marks.least for marks in MARKS.values())


class Digest(NamedTuple):
    """A match's verdicts, ready to be stored."""

    packed: bytes
    tallies: list[_Row]
    mistakes: list[_Row]


def digest_of(verdicts: Sequence[Verdict]) -> Digest:
    return Digest(pack_verdicts(verdicts), *_rows(verdicts))


def _rows(verdicts: Sequence[Verdict]) -> tuple[list[_Row], list[_Row]]:
    """The tallies and the mistakes."""
    groups: dict[tuple[int, str, Kind, str], list[Verdict]] = defaultdict(list)
    mistakes = []
    for step, verdict in enumerate(verdicts):
        position = verdict.action.position
        seat, *sort = key = verdict.seat, type_of(verdict), kind_of(position.points), verdict.cube_error or ""
        groups[key].append(verdict)
        if (verdict.loss or 0) > _LEAST_MISTAKE:
            words = dice_text(verdict.hint), choice_made(verdict), best_choice(verdict)
            place = seat, step, verdict.game, verdict.move
            mistakes.append((*place, *sort, *words, verdict.loss, xgid(position)))
    return [(*key, len(group), *_sums(Rating("").add(group))) for key, group in groups.items()], mistakes


def _sums(rating: Rating) -> tuple[float, ...]:
    tally = rating.overall
    counts = tally.pr_decisions, tally.counted_decisions, tally.best_found
    return tally.loss + rating.resignation_loss, tally.squared_loss, *counts, rating.luck, rating.rolls


def store(database: sqlite3.Connection, match_id: int, digest: Digest, weights: str, effort: str) -> None:
    forget_analysis(database, match_id)
    database.execute("UPDATE records SET verdicts = ? WHERE match = ?", (digest.packed, match_id))
    database.execute(
        "UPDATE matches SET games_judged = games, weights = ?, effort = ? WHERE id = ?", (weights, effort, match_id)
    )
    _insert_rows(database, match_id, digest.tallies, digest.mistakes)


def tally_all(database: sqlite3.Connection) -> None:
    """Fills the tables when they are new. A match whose verdicts cannot be read waits for a new analysis."""
    for (match_id,) in database.execute("SELECT id FROM matches WHERE games_judged").fetchall():
        [packed] = database.execute("SELECT verdicts FROM records WHERE match = ?", (match_id,)).fetchone() or [None]
        try:
            _insert_rows(database, match_id, *_rows(unpack_verdicts(packed)))
        except DamagedRecord:
            forget_analysis(database, match_id)


def _insert_rows(database: sqlite3.Connection, match_id: int, tallies: list[_Row], mistakes: list[_Row]) -> None:
    for table, rows in (("tallies", tallies), ("mistakes", mistakes)):
        for row in rows:
            database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (match_id, *row))


def forget_analysis(database: sqlite3.Connection, match_id: int) -> None:
    for table in ("tallies", "mistakes"):
        database.execute(f"DELETE FROM {table} WHERE match = ?", (match_id,))
    database.execute("UPDATE records SET verdicts = NULL WHERE match = ?", (match_id,))
    database.execute("UPDATE matches SET games_judged = 0, weights = NULL, effort = NULL WHERE id = ?", (match_id,))


def store_what_holds(
    database: sqlite3.Connection, match_id: int, packed: bytes | None, weights: str, effort: str
) -> None:
    """Stores the verdicts of the games from the first on that are still as they were judged. The others then wait."""
    forget_analysis(database, match_id)
    if packed is None:
        return
    [moves] = database.execute("SELECT moves FROM records WHERE match = ?", (match_id,)).fetchone()
    match, verdicts = unpack_match(moves), unpack_verdicts(packed)
    judged: dict[int, list[tuple[object, ...]]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.action.act not in (Act.ROLL, Act.ACCEPT):
            judged[verdict.game].append((verdict.action.position, verdict.action.act, verdict.action.board))
    games = 0
    for game in match.games:
        made = [(action.position, action.act, action.board) for action in game.actions]
        made += [(game.resigned_at, Act.RESIGN, None)] if game.resigned_at else []
        if judged[games + 1] != made:
            break
        games += 1
    if games:
        store(database, match_id, digest_of([each for each in verdicts if each.game <= games]), weights, effort)
        database.execute("UPDATE matches SET games_judged = ? WHERE id = ?", (games, match_id))
