"""A sequence that waits on disk, so that its length costs no memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_BYTES_IN_MEMORY = 1 << 20


class Spool(Generic[_Item]):
    """Each item is pickled alone, so it should be a batch."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (closed with the spool)
        self._ends = [0]
        weakref.finalize(self, self._file.close)

    def add(self, item: _Item) -> None:
        self._file.seek(self._ends[-1])
        pickle.dump(item, self._file)
        self._ends.append(self._file.tell())

    def __iter__(self) -> Iterator[_Item]:
        for start in self._ends[:-1]:
            self._file.seek(start)
            yield pickle.load(self._file)
