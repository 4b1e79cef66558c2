"""Judges the library's waiting matches in the background, while the page stays in use."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.judging import Judge
from barpoint.analysis.library.matches import Added, add_match
from barpoint.engine.effort import Effort
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.game import Match
from barpoint.engine.workers.pool import INLINE


class Analyst:
    """The queue is the library itself, so whatever a stopped server leaves is taken up by the next."""

    def __init__(self, library: Library, weights: Weights, effort: Effort) -> None:
        self.library, self.effort = library, effort
        self.shares_done: dict[int, float] = {}  # by match
        self.failures: dict[int, str] = {}
        self._judge = Judge(library, weights, effort)
        self._thread = ThreadPoolExecutor(1)
        self._round: Future[None] | None = None

    def take(self, match: Match, source: str) -> Added:
        added = add_match(self.library, match, source)
        self.failures.pop(added.id, None)
        self._round = self._thread.submit(self._work)
        return added

    def resume(self) -> None:
        if self._round is None or self._round.done():
            self._round = self._thread.submit(self._work)

    def _work(self) -> None:
        # The latest comes first, since that is the one that somebody is waiting for.
        while waiting := set(self._judge.waiting()) - self.failures.keys():
            self._analyse(max(waiting))

    def _analyse(self, match_id: int) -> None:
        def advance(share: float) -> None:
            self.shares_done[match_id] += share

        self.shares_done[match_id] = 0
        try:
            self._judge.judge(match_id, INLINE, advance)
        except Exception as error:
            logging.getLogger(__name__).exception("match %d could not be analysed", match_id)
            self.failures[match_id] = str(error)
        finally:
            del self.shares_done[match_id]
