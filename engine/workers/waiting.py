"""Waits that Ctrl-C can end. On Windows it cannot end a wait for a lock, so these wake up now and then."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

WAKING_SECONDS = 0.1

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def awaited(future: "Future[_Result]") -> _Result:
    while not future.done():
        with suppress(TimeoutError):
            future.exception(WAKING_SECONDS)
    return future.result()


def mapped(executor: "Executor", task: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """In place of `executor.map`."""
    futures = [executor.submit(task, item) for item in items]
    try:
        yield from map(awaited, futures)
    finally:
        for future in futures:
            future.cancel()
