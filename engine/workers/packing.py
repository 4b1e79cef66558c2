"""Tasks and their results as plain bytes. Left to itself, torch would pass tensors as shared memory and descriptors."""

import io
import pickle
from collections.abc import Callable
from typing import Any

# In a worker: what was sent once for each pool, by the pool's name.
_residents: dict[str, Any] = {}


class Packer:
    """Leaves `resident`, which the workers already have, out of the tasks that refer to it."""

    def __init__(self, pool_name: str, resident: object) -> None:
        self.pool_name, self._resident = pool_name, resident
        self.packed_resident = pickle.dumps(resident)

    def pack(self, task: Callable[[], object]) -> bytes:
        name, resident = self.pool_name, self._resident

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                return name if value is resident is not None else None

        Pickler(packed := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(task)
        return packed.getvalue()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pool_name: str) -> Any:
        return _residents[pool_name]


def install_resident(pool_name: str, packed_resident: bytes) -> None:
    _residents[pool_name] = pickle.loads(packed_resident)


def remove_resident(pool_name: str) -> None:
    _residents.pop(pool_name, None)


def run_packed(packed_task: bytes) -> Any:
    return _Unpickler(io.BytesIO(packed_task)).load()()
