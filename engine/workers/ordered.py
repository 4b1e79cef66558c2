"""Runs a stream of tasks on a pool, a bounded number ahead of the reader."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from .pool import Pool

_Result = TypeVar("_Result")


def results_in_order(pool: Pool, tasks: Iterable[Callable[[], _Result]]) -> Iterator[_Result]:
    ahead = 2 * pool.size if pool.size > 1 else 1
    running: deque[Future[_Result]] = deque()
    try:
        for task in tasks:
            running.append(pool.executor.submit(task))
            if len(running) >= ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
