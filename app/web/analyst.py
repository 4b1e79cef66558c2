"""Judges the library's waiting matches and positions in the background, while the page stays in use."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from functools import partial

from barpoint.analysis.library.adding import Added, OnCopy, add_match
from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import method_of
from barpoint.analysis.library.queries import count_waiting
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.service.lanes import Lane
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.match import Match

_LOG = logging.getLogger(__name__)


class Analyst:
    """The queue is the library itself, so whatever a stopped server leaves is taken up by the next."""

    def __init__(self, library: Library, engine: Engine, plan: ReviewPlan) -> None:
        self.library, self.plan = library, plan
        self.shares_done: dict[int, float] = {}  # by match
        self.failures: dict[int, str] = {}
        # Any thread may call it, to have the library looked at again.
        self.wake: Callable[[], object] = lambda: None
        self._analyser = LibraryAnalyser(library, engine, plan)
        self.references = ReferenceAnalyser(library, engine, plan.first)
        self._begun: dict[int, Iterator[float]] = {}
        self._opened = 0

    def take(self, match: Match, source: str, on_copy: OnCopy = OnCopy.USE_THE_BETTER) -> Added:
        added = add_match(self.library, match, source, on_copy)
        self.failures.pop(added.id, None)
        self.wake()
        return added

    def has_other_weights(self, match_id: int) -> bool:
        return method_of(self.library, match_id)[0] != self._analyser.weights_name

    def hurry(self, match_id: int) -> None:
        """Puts a match that somebody has opened at the head of the queue."""
        self._opened = match_id
        self.wake()

    def waiting_view(self, filters: Filters) -> dict[str, int]:
        """For a screen whose figures leave out the matches that wait. It also sets the work going."""
        if waiting := count_waiting(self.library, filters):
            self.wake()
        return {"waiting": waiting, "failed": min(waiting, len(self.failures))}

    async def work(self, lane: Lane) -> None:
        """Analyses whatever waits, until it is cancelled."""
        woken = asyncio.Event()
        self.wake = partial(asyncio.get_running_loop().call_soon_threadsafe, woken.set)
        while await woken.wait():
            woken.clear()
            try:
                while waiting := set(await lane.call(self._analyser.waiting)) - self.failures.keys():
                    await self._take_a_step(self._next_of(waiting), lane)
                async for _ in lane.each(self.references.analyse(await lane.call(self.references.waiting))):
                    # Matches come first, and the rest of the positions after them.
                    if woken.is_set():
                        break
            except BarpointError as error:
                _LOG.warning("%s", error)
            except Exception:
                _LOG.exception("the library's waiting matches could not be listed")

    def _next_of(self, waiting: set[int]) -> int:
        """Unless one has been opened or begun, the latest, since that is the one that somebody is waiting for."""
        self._begun = {match_id: steps for match_id, steps in self._begun.items() if match_id in waiting}
        return self._opened if self._opened in waiting else max(self._begun or waiting)

    async def _take_a_step(self, match_id: int, lane: Lane) -> None:
        steps, share = self._begun.setdefault(match_id, self._analyser.analyse(match_id)), None
        try:
            share = await lane.call(next, steps, None)
        except BarpointError as error:
            self.failures[match_id] = str(error)
        except Exception as error:
            _LOG.exception("match %d could not be analysed", match_id)
            self.failures[match_id] = str(error)
        if share is None:
            del self._begun[match_id]
            self.shares_done.pop(match_id, None)
        else:
            self.shares_done[match_id] = share
