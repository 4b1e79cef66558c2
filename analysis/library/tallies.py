"""The sums and the mistakes that queries read, which follow from a match's verdicts."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from barpoint.analysis.kinds import Kind, kind_of
from barpoint.analysis.ratings import Rating
from barpoint.analysis.wording import best_choice, choice_made, dice_text, type_of
from barpoint.engine.marks import MARKS
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid

from .rollouts import corrected
from .shown import day_of

_Row = tuple[Any, ...]

_LEAST_MISTAKE = min(marks.least for marks in MARKS.values())


def store_tallies(
    database: sqlite3.Connection, match_id: int, searched: Sequence[Verdict], dates: Sequence[str | None]
) -> list[Verdict]:
    """`dates` are the games'. Returns the verdicts as any rollouts have corrected them."""
    verdicts = corrected(database, searched)
    forget_tallies(database, match_id)
    insert_rows(database, match_id, *_rows_of(verdicts, searched, dates))
    return verdicts


def forget_tallies(database: sqlite3.Connection, match_id: int) -> None:
    for table in ("tallies", "mistakes"):
        database.execute(f"DELETE FROM {table} WHERE match = ?", (match_id,))


def _rows_of(
    verdicts: Sequence[Verdict], searched: Sequence[Verdict], dates: Sequence[str | None]
) -> tuple[list[_Row], list[_Row]]:
    """The tallies and the mistakes."""
    groups: dict[tuple[str, int, str, Kind, str], list[Verdict]] = defaultdict(list)
    days, mistakes = dict(enumerate(map(day_of, dates), 1)), []
    for step, verdict in enumerate(verdicts):
        position, day = verdict.action.position, days.get(verdict.game) or ""
        sort = type_of(verdict), kind_of(position.points), verdict.cube_error or ""
        groups[day, verdict.seat, *sort].append(verdict)
        if max(verdict.loss or 0, searched[step].loss or 0) > _LEAST_MISTAKE:
            words = dice_text(verdict.hint.position), choice_made(verdict), best_choice(verdict)
            place, rollout = (verdict.seat, step, verdict.game, verdict.move), verdict.rollout or (None, None)
            sort = *sort[:2], sort[2] or searched[step].cube_error or ""
            mistakes.append((*place, *sort, *words, verdict.loss, xgid(position), day, searched[step].loss, *rollout))
    return [(*key, len(group), *_sums(Rating("").add(group)), day) for (day, *key), group in groups.items()], mistakes


def insert_rows(database: sqlite3.Connection, match_id: int, tallies: list[_Row], mistakes: list[_Row]) -> None:
    for table, rows in (("tallies", tallies), ("mistakes", mistakes)):
        for row in rows:
            database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (match_id, *row))


def _sums(rating: Rating) -> tuple[float, ...]:
    tally = rating.overall
    counts = tally.pr_decisions, tally.counted_decisions, tally.best_found
    return tally.loss + rating.resignation_loss, tally.squared_loss, *counts, rating.luck, rating.rolls
