"""Runs work outside the event loop. Quick requests are merged into batches, and long work takes turns beside them.

Each lane has its own threads, and keeps its queue in the event loop. Whoever stops waiting is dropped.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from barpoint.analysis.requests.answering import Reply, answer
from barpoint.engine.engine import Engine
from barpoint.protocol.pipe.requests import Asked

_Result = TypeVar("_Result")

_BATCH_SECONDS, _BATCH_REQUESTS = 1, 512


class Busy(Exception):
    """There is no room in a queue."""


@dataclass
class Capacity:
    """Bounds what is waiting or at work."""

    size: int
    taken: int = 0

    @contextmanager
    def taking(self, count: int) -> Iterator[None]:
        if self.taken + count > self.size:
            raise Busy
        self.taken += count
        try:
            yield
        finally:
            self.taken -= count


@dataclass
class _Order:
    requests: deque[Asked]
    done: asyncio.Future[list[Reply]]
    replies: list[Reply] = field(default_factory=list)


class Lane:
    """Each job hands in one step at a time, so that the threads' own queue makes the jobs take turns."""

    def __init__(self, threads: int = 1) -> None:
        self.steps = 0
        self._threads = ThreadPoolExecutor(threads)

    async def call(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        self.steps += 1
        return await asyncio.wrap_future(self._threads.submit(work, *arguments))

    async def each(self, steps: Iterator[_Result]) -> AsyncIterator[_Result]:
        # StopIteration cannot pass through a future, so a step comes in a list that is empty at the end.
        while step := await self.call(lambda: list(islice(steps, 1))):
            yield step[0]

    async def last(self, steps: Iterator[_Result]) -> _Result:
        async for step in self.each(steps):
            latest = step
        return latest


class QuickLane:
    """A batch takes from each client in turn, so that a long list holds up a single request by one batch at most."""

    def __init__(self, engine: Engine) -> None:
        self.batches = 0
        self._engine = engine
        self._orders: deque[_Order] = deque()
        self._lane = Lane()
        self._worker: asyncio.Task[None] | None = None

    async def answer(self, requests: Sequence[Asked]) -> list[Reply]:
        if not requests:
            return []
        order = _Order(deque(requests), asyncio.get_running_loop().create_future())
        self._orders.append(order)
        self._worker = self._worker or asyncio.create_task(self._work())
        try:
            return await order.done
        finally:
            order.requests.clear()

    async def _work(self) -> None:
        while batch := self._next_batch():
            self.batches += 1
            try:
                replies = await self._lane.call(answer, self._engine, [asked for _, asked in batch])
            except Exception as error:
                for order, _ in batch:
                    if not order.done.done():
                        order.done.set_exception(error)
                continue
            for (order, _), reply in zip(batch, replies, strict=True):
                order.replies.append(reply)
            for order, _ in batch:
                if not order.requests and not order.done.done():
                    order.done.set_result(order.replies)
        self._worker = None

    def _next_batch(self) -> list[tuple[_Order, Asked]]:
        batch: list[tuple[_Order, Asked]] = []
        seconds = 0.0
        while self._orders and seconds < _BATCH_SECONDS and len(batch) < _BATCH_REQUESTS:
            order = self._orders.popleft()
            if order.requests and not order.done.done():
                batch.append((order, order.requests.popleft()))
                seconds += batch[-1][1].seconds
                if order.requests:
                    self._orders.append(order)
        return batch
