"""Workers on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from distributed import Client, WorkerPlugin

from barpoint.engine.errors import BarpointError

from .packing import Packer, install_resident, remove_resident, run_packed

_CONNECT_SECONDS = 10


class _Resident(WorkerPlugin):
    """The scheduler gives this to every worker, including any that joins later."""

    def __init__(self, packer: Packer) -> None:
        self.name, self._packed = packer.pool_name, packer.packed_resident

    def setup(self, worker: object) -> None:
        install_resident(self.name, self._packed)

    def teardown(self, worker: object) -> None:
        remove_resident(self.name)


class _PackingExecutor(Executor):
    def __init__(self, executor: Executor, packer: Packer) -> None:
        self._executor, self._packer = executor, packer

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(run_packed, self._packer.pack(partial(task, *args, **kwargs)))


@contextmanager
def cluster_workers(address: str, packer: Packer) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many tasks it runs at once."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BarpointError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise BarpointError(f"the Dask cluster at {address} has no workers")
        client.register_plugin(_Resident(packer), name=packer.pool_name)
        try:
            yield _PackingExecutor(client.get_executor(pure=False), packer), threads
        finally:
            with suppress(OSError):
                client.unregister_worker_plugin(packer.pool_name)
