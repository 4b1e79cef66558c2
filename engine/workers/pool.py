"""The one seam through which self-play, rollouts and analysis hand out work."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ParamSpec, TypeVar

from barpoint.engine.errors import BarpointError

from .cores import available_cores

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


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
def thread_pool() -> Iterator[Pool]:
    """For tasks whose results would take as long to send between processes as to find."""
    with ThreadPoolExecutor(cores := available_cores()) as executor:
        yield Pool(executor, cores)


@contextmanager
def open_pool(workers: int | None = None, cluster: str | None = None, resident: object = None) -> Iterator[Pool]:
    """A Dask cluster if one is named, else local processes; a single worker is this process.

    `resident` is something large that many tasks refer to and none changes. Each worker is sent it once.
    """
    workers = workers or available_cores()
    if workers == 1 and not cluster:
        yield INLINE
        return
    # A single worker should not wait for these.
    import secrets

    from .packing import Packer
    from .processes import LocalWorkers

    packer = Packer(f"barpoint-{secrets.token_hex(8)}", resident)
    if not cluster:
        with LocalWorkers(workers, packer) as executor:
            yield Pool(executor, workers)
    elif find_spec("distributed"):
        from .cluster import cluster_workers

        with cluster_workers(cluster, packer) as (remote, threads):
            yield Pool(remote, threads)
    else:
        raise BarpointError('--cluster needs Dask: in the checkout, run pip install ".[cluster]"')
