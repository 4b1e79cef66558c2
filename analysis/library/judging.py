"""Analyses the library's matches."""

from collections.abc import Iterator
from contextlib import suppress

from barpoint.analysis.review import review_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.engine import Engine
from barpoint.engine.verdict import Verdict
from barpoint.engine.workers.pool import INLINE, Pool

from .analyses import Analysis, NoSuchMatch, analysis_in, match_row, store_analysis
from .database import Library
from .matches import read_shown, shown_match


class LibraryAnalyser:
    def __init__(self, library: Library, engine: Engine, plan: ReviewPlan, keeps_deeper: bool = True) -> None:
        """With `keeps_deeper`, a match that has gained decisions is finished at its own effort if that is greater."""
        self._library, self.engine, self.plan, self._keeps_deeper = library, engine, plan, keeps_deeper
        self.weights_name = engine.weights.fingerprint

    def waiting(self) -> list[int]:
        """The matches that have games still to be judged."""
        return self._ids("games_judged < games")

    def out_of_date(self) -> list[int]:
        """The matches that are waiting, or that were judged with other weights or at another effort."""
        return self._ids("games_judged < games OR weights != ? OR effort != ?", self.weights_name, self.plan.name)

    def analyse(self, match_id: int, pool: Pool = INLINE, is_watched: bool = True) -> Iterator[float]:
        """Yields the share of the match that is done. An earlier analysis stays until the new one is whole."""
        try:
            shown, row = read_shown(self._library, match_id)
        except NoSuchMatch:
            return
        stored, plan = analysis_in(row), self.plan
        if self._keeps_deeper and stored and stored.weights == self.weights_name:
            plan = max(plan, ReviewPlan.named(stored.effort), key=lambda each: each.cost)
        questions = Analysis(self.weights_name, plan.name, {}).joined(stored).unanswered(shown.in_use.record)
        judged: list[Verdict] = []
        for verdicts in review_steps(self.engine, questions, plan, pool, is_watched=is_watched):
            judged += verdicts
            yield len(judged) / len(questions)
        analysis = Analysis.of(self.weights_name, plan.name, judged).joined(stored)
        with self._library.writing() as database, suppress(NoSuchMatch):
            # Meanwhile another writer may have deleted the match, analysed it, or put another copy in use.
            if (now := match_row(database, match_id)) != row:
                shown, stored = shown_match(database, match_id), analysis_in(now)
            store_analysis(database, match_id, shown.in_use.record, analysis, stored)

    def _ids(self, condition: str, *values: str) -> list[int]:
        with self._library.reading() as database:
            return [row[0] for row in database.execute(f"SELECT id FROM matches WHERE {condition} ORDER BY id", values)]
