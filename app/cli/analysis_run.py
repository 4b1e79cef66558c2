"""Takes matches and lists through the engine one at a time, and hands what comes of each to the reports."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

from barpoint.analysis.lists import ListReport, answer_list
from barpoint.analysis.review import count_decisions, review_match
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.spreadsheet import SheetReport
from barpoint.app.reports.writer import Writer
from barpoint.engine.engine import Engine
from barpoint.engine.queries import Listing
from barpoint.engine.workers.pool import INLINE, Pool, thread_pool
from barpoint.protocol.importing import Content
from barpoint.protocol.lines import Problem
from barpoint.protocol.matchfiles.replay import Replayed

from . import options
from .console import Console

# With less work than this, starting worker processes takes longer than the work.
_SECONDS_WORTH_A_POOL = 2
# A hint that takes less than this is found on a thread.
_SECONDS_WORTH_SENDING = 0.001
_PROBLEMS_SHOWN = 10


class AnalysisRun:
    def __init__(
        self, engine: Engine, plan: ReviewPlan, cubeless: bool, writers: Sequence[Writer], console: Console
    ) -> None:
        self._engine, self._plan, self._cubeless = engine, plan, cubeless
        self._writers, self._console = writers, console
        self._writes_table = any(isinstance(writer, SheetReport) for writer in writers)
        self.anything_analysed = self.any_row_refused = False

    def analyse(self, contents: Iterable[tuple[Path, Content]], files: int, pool: Pool, always_use_pool: bool) -> None:
        decisions, files_begun = 0, set()
        with options.progress_bar(0, "decisions") as bar:
            for path, content in contents:
                self.anything_analysed = True
                files_begun.add(path)
                decisions += count_decisions(content.match) if isinstance(content, Replayed) else len(content.source)
                # The files that have not been read yet are taken to be like the others.
                bar.total = expected = decisions * files // len(files_begun)
                chosen = pool if always_use_pool or expected * self._plan.cost >= _SECONDS_WORTH_A_POOL else INLINE
                if isinstance(content, Replayed):
                    self._warn(str(path), content.problems)
                    verdicts = review_match(self._engine, content.match, self._plan, chosen, bar.update)
                    for writer in self._writers:
                        writer.add_match(MatchReport.of(str(path), self._plan, content, verdicts))
                else:
                    listing = Listing.of(self._plan.first, None, self._cubeless)
                    is_quick = (
                        chosen is not INLINE and not always_use_pool and listing.effort.cost < _SECONDS_WORTH_SENDING
                    )
                    with thread_pool() if is_quick else nullcontext(chosen) as answering:
                        self._answer(ListReport(str(path), listing, content), answering, bar.update)

    def _answer(self, report: ListReport, pool: Pool, on_progress: Callable[[int], object]) -> None:
        for writer in self._writers:
            writer.begin_list(report)
        try:
            for answers in answer_list(report, self._engine, pool):
                for writer in self._writers:
                    writer.add_answers(report, answers)
                on_progress(len(answers))
        finally:
            problems = report.listed.problems
            # A table's `error` column has them all.
            shown = problems[:_PROBLEMS_SHOWN] if self._writes_table else problems
            self._warn(report.file, shown)
            if len(problems) > len(shown):
                self._console.warn(f"{report.file}: and {len(problems) - len(shown):,} more; see the column `error`")
            self.any_row_refused |= report.listed.refused > 0
            for writer in self._writers:
                writer.end_list(report)

    def _warn(self, file: str, problems: list[Problem]) -> None:
        self._console.warn(*(f"{file}:{line}: {message}" for line, message in problems))
