"""Analyses the library's matches."""

from collections.abc import Iterator
from contextlib import suppress

from barpoint.analysis.review import review_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.engine import Engine
from barpoint.engine.workers.pool import INLINE, Pool

from .analyses import Analysis, analysis_in, store_analysis
from .database import Library
from .matches import NoSuchMatch, read_shown, shown_match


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

    def analyse(self, match_id: int, pool: Pool = INLINE, is_watched: bool = True) -> Iterator[float]:
        """Yields the share of the match that is done. An earlier analysis stays until the new one is whole."""
        try:
            shown, row = read_shown(self._library, match_id)
        except NoSuchMatch:
            return
        analysis = Analysis(*self._method, {}).joined(analysis_in(row))
        questions, judged = analysis.unanswered(shown.in_use.record), []
        for verdicts in review_steps(self.engine, questions, self.plan, pool, is_watched=is_watched):
            judged += verdicts
            yield len(judged) / len(questions)
        with self._library.writing() as database, suppress(NoSuchMatch):
            # Meanwhile another writer may have deleted the match, or put another copy in use.
            now = shown_match(database, match_id).in_use
            in_use = shown.in_use if now.digest == shown.in_use.digest else now
            store_analysis(database, match_id, in_use.record, Analysis.of(*self._method, judged).joined(analysis))

    def _ids(self, condition: str, *values: str) -> list[int]:
        with self._library.reading() as database:
            return [row[0] for row in database.execute(f"SELECT id FROM matches WHERE {condition} ORDER BY id", values)]
