"""Analyses the library's matches, and keeps the verdicts along with the sums that queries read."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from barpoint.analysis.kinds import Kind, kind_of
from barpoint.analysis.ratings import Rating
from barpoint.analysis.review import count_decisions, review_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.wording import best_choice, choice_made, dice_text, type_of
from barpoint.engine.engine import Engine
from barpoint.engine.verdict import Verdict
from barpoint.engine.workers.pool import INLINE, Pool
from barpoint.protocol.ids.xgid import xgid

from .database import Library
from .matches import NoSuchMatch, forget_analysis, read_match
from .records import pack_verdicts


class Digest(NamedTuple):
    """A match's verdicts, ready to be stored."""

    packed: bytes
    tallies: list[tuple[Any, ...]]
    mistakes: list[tuple[Any, ...]]


class LibraryAnalyser:
    def __init__(self, library: Library, engine: Engine, plan: ReviewPlan) -> None:
        self._library, self.engine, self.plan = library, engine, plan
        self.weights_name = engine.weights.fingerprint
        self._method = self.weights_name, plan.name

    def waiting(self) -> list[int]:
        """The matches that have games still to be judged."""
        return self._ids("games_judged < games")

    def out_of_date(self) -> list[int]:
        """The matches that are waiting, or that were judged with other weights or at another effort."""
        return self._ids("games_judged < games OR weights != ? OR effort != ?", *self._method)

    def analyse(self, match_id: int, pool: Pool = INLINE) -> Iterator[float]:
        """Yields the share of the match that is done. An earlier analysis stays until the new one is whole."""
        try:
            entry = read_match(self._library, match_id)
        except NoSuchMatch:
            return
        done = entry.games_judged if (entry.weights, entry.effort) == self._method else 0
        if done == len(entry.match.games):
            return
        rest = replace(entry.match, games=entry.match.games[done:])
        decisions, later = count_decisions(rest), []
        for judged in review_steps(self.engine, rest, self.plan, pool):
            later += judged
            yield len(later) / decisions
        verdicts = [verdict for verdict in entry.verdicts if verdict.game <= done]
        digest = digest_of(verdicts + [replace(verdict, game=verdict.game + done) for verdict in later])
        with self._library.writing() as database:
            # Meanwhile another writer may have deleted the match, or added to it.
            row = database.execute("SELECT signature FROM records WHERE match = ?", (match_id,)).fetchone()
            if row and row["signature"] == entry.signature:
                store(database, match_id, digest, *self._method)

    def _ids(self, condition: str, *values: str) -> list[int]:
        with self._library.reading() as database:
            return [row[0] for row in database.execute(f"SELECT id FROM matches WHERE {condition} ORDER BY id", values)]


def digest_of(verdicts: Sequence[Verdict]) -> Digest:
    groups: dict[tuple[int, str, Kind], list[Verdict]] = defaultdict(list)
    mistakes = []
    for step, verdict in enumerate(verdicts):
        position = verdict.action.position
        seat, *sort = key = verdict.seat, type_of(verdict), kind_of(position.points)
        groups[key].append(verdict)
        if verdict.mark:
            words = dice_text(verdict.hint), choice_made(verdict), best_choice(verdict)
            place = seat, step, verdict.game, verdict.move
            mistakes.append((*place, *sort, *words, verdict.loss, verdict.mark, xgid(position)))
    tallies = [(*key, *_sums(Rating("").add(group))) for key, group in groups.items()]
    return Digest(pack_verdicts(verdicts), tallies, mistakes)


def store(database: sqlite3.Connection, match_id: int, digest: Digest, weights: str, effort: str) -> None:
    forget_analysis(database, match_id)
    database.execute("UPDATE records SET verdicts = ? WHERE match = ?", (digest.packed, match_id))
    database.execute(
        "UPDATE matches SET games_judged = games, weights = ?, effort = ? WHERE id = ?", (weights, effort, match_id)
    )
    for table, rows in (("tallies", digest.tallies), ("mistakes", digest.mistakes)):
        for row in rows:
            database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", (match_id, *row))


def _sums(rating: Rating) -> tuple[float, ...]:
    tally = rating.overall
    counts = tally.pr_decisions, tally.counted_decisions, *rating.marks.values()
    return tally.loss + rating.resignation_loss, *counts, rating.luck, rating.rolls
