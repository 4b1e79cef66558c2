"""Worker processes on this machine, each served by a thread through a pipe of its own.

Python's process pool shares one pipe between its workers, so killing one in mid-task can hang it or make it print
tracebacks, and on Windows it stops at 61 workers.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import connection, resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from barpoint.engine.errors import BarpointError

from .packing import Packer, install_resident, run_packed


class LocalWorkers(Executor):
    """A worker starts when a task first needs it."""

    def __init__(self, count: int, packer: Packer) -> None:
        self._packer = packer
        self._threads = ThreadPoolExecutor(count)
        self._own = threading.local()
        self._starting = threading.Lock()
        self._workers: list[tuple[BaseProcess, Connection]] = []
        self._is_shut = False

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run, self._packer.pack(partial(task, *args, **kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Nobody wants the running tasks' results by now, so this does not wait for them."""
        with self._starting:
            self._is_shut = True
        for process, _ in self._workers:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process, pipe in self._workers:
            process.join()
            process.close()
            pipe.close()

    def _run(self, packed_task: bytes) -> Any:
        try:
            if not hasattr(self._own, "pipe"):
                self._own.pipe = self._start_worker()
                self._own.pipe.send_bytes(self._packer.packed_resident)
            self._own.pipe.send_bytes(packed_task)
            result, failure = pickle.loads(self._own.pipe.recv_bytes())
        except (EOFError, OSError) as error:
            raise BarpointError("a worker process died, perhaps for lack of memory") from error
        if failure:
            raise failure
        return result

    def _start_worker(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        with self._starting:
            if self._is_shut:
                raise BarpointError("the workers have been stopped")
            try:
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs, self._packer.pool_name), daemon=True)
                with theirs, _interrupts_kept_from_children():
                    process.start()
            except OSError as error:
                raise BarpointError(
                    f"cannot start a worker ({error.strerror}); ask for fewer with --workers"
                ) from error
            self._workers.append((process, ours))
        # On Windows the pipe stays open if the worker dies before it has taken its end, and sending would never return.
        if ours not in connection.wait([ours, process.sentinel]):
            raise EOFError
        ours.recv_bytes()
        return ours


@contextmanager
def _interrupts_kept_from_children() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot reach it even while it is still starting up."""
    if sys.platform == "win32":
        from ctypes import windll

        # This holds for the whole process, so it must not last.
        windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        # The mask is this thread's own. Starting the tracker, which the first child would do, clears it.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield


def _serve(pipe: Connection, pool_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send_bytes(b"ready")
        install_resident(pool_name, pipe.recv_bytes())
        while True:
            pipe.send_bytes(_outcome(pipe.recv_bytes()))


def _outcome(packed_task: bytes) -> bytes:
    try:
        return pickle.dumps((run_packed(packed_task), None))
    except Exception as failure:
        failure.add_note(f"In the worker:\n{traceback.format_exc()}")
        return pickle.dumps((None, failure))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
