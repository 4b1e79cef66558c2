"""Judges the library's waiting matches in the background, while the page stays in use."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import Added, add_match, weights_of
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

    def take(self, match: Match, source: str) -> Added:
        added = add_match(self.library, match, source)
        self.failures.pop(added.id, None)
        self.wake()
        return added

    def has_other_weights(self, match_id: int) -> bool:
        return weights_of(self.library, match_id) != self._analyser.weights_name

    async def work(self, lane: Lane) -> None:
        """Analyses whatever waits, until it is cancelled."""
        woken = asyncio.Event()
        self.wake = partial(asyncio.get_running_loop().call_soon_threadsafe, woken.set)
        while await woken.wait():
            woken.clear()
            try:
                # The latest comes first, since that is the one that somebody is waiting for.
                while waiting := set(await lane.call(self._analyser.waiting)) - self.failures.keys():
                    await self._analyse(max(waiting), lane)
            except BarpointError as error:
                _LOG.warning("%s", error)
            except Exception:
                _LOG.exception("the library's waiting matches could not be listed")

    async def _analyse(self, match_id: int, lane: Lane) -> None:
        try:
            async for share in lane.each(self._analyser.analyse(match_id)):
                self.shares_done[match_id] = share
        except Exception as error:
            _LOG.exception("match %d could not be analysed", match_id)
            self.failures[match_id] = str(error)
        finally:
            self.shares_done.pop(match_id, None)
