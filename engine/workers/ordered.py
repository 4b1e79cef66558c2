"""Runs a stream of tasks on a pool, a bounded number ahead of the reader."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from .pool import Pool
from .waiting import awaited

_Result = TypeVar("_Result")


def results_in_order(pool: Pool, tasks: Iterable[Callable[[], _Result]]) -> Iterator[_Result]:
    ahead = 2 * pool.size if pool.size > 1 else 1
    running: deque[Future[_Result]] = deque()
    try:
        for task in tasks:
            running.append(pool.executor.submit(task))
            if len(running) >= ahead:
                yield awaited(running.popleft())
        while running:
            yield awaited(running.popleft())
    finally:
        for future in running:
            future.cancel()
