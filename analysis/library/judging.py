"""Analyses the library's matches."""

from collections.abc import Iterator
from dataclasses import replace

from barpoint.analysis.review import count_decisions, review_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.engine import Engine
from barpoint.engine.workers.pool import INLINE, Pool

from .database import Library
from .matches import NoSuchMatch, read_match
from .tallies import digest_of, store, store_what_holds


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
            # Meanwhile another writer may have deleted the match, or added games or notes to it.
            row = database.execute("SELECT moves FROM records WHERE match = ?", (match_id,)).fetchone()
            if row and row["moves"] == entry.packed:
                store(database, match_id, digest, *self._method)
            elif row:
                store_what_holds(database, match_id, digest.packed, *self._method)

    def _ids(self, condition: str, *values: str) -> list[int]:
        with self._library.reading() as database:
            return [row[0] for row in database.execute(f"SELECT id FROM matches WHERE {condition} ORDER BY id", values)]
