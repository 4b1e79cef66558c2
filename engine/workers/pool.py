"""The one seam through which self-play, rollouts and analysis hand out work."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from barpoint.engine.errors import BarpointError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_CONNECT_SECONDS = 10


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Pool:
    """Tasks must be pure functions of their arguments: a cluster reruns those of a lost worker."""

    executor: Executor
    size: int


class _InlineExecutor(Executor):
    def submit(
        self, task: Callable[_Arguments, _Result], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_result(task(*args, **kwargs))
        return future


INLINE = Pool(_InlineExecutor(), 1)


@contextmanager
def open_pool(workers: int | None = None, cluster: str | None = None) -> Iterator[Pool]:
    """A Dask cluster if one is named, else local processes; a single worker is this process."""
    workers = workers or available_cores()
    if cluster:
        yield from _cluster_pool(cluster)
    elif workers == 1:
        yield INLINE
    else:
        yield from _process_pool(workers)


def _process_pool(workers: int) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        yield Pool(executor, workers)
    except BrokenProcessPool as error:
        raise BarpointError("a worker process died, perhaps for lack of memory") from error
    finally:
        # Nobody wants the running tasks' results by now, so do not wait for them.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        executor.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _cluster_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise BarpointError('--cluster needs Dask: in the checkout, run pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BarpointError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise BarpointError(f"the Dask cluster at {address} has no workers")
        yield Pool(client.get_executor(pure=False), threads)
