"""A sequence that waits on disk, so that its length costs no memory."""

import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_BYTES_IN_MEMORY = 1 << 20


class Spool(Generic[_Item]):
    """Each item is pickled alone, so it should be a batch. A failure to write waits until the items are read."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (closed with the spool)
        self._ends = [0]
        self._failure: OSError | None = None
        weakref.finalize(self, self._file.close)

    def add(self, item: _Item) -> None:
        if self._failure:
            return
        try:
            self._file.seek(self._ends[-1])
            pickle.dump(item, self._file)
            self._ends.append(self._file.tell())
        except OSError as error:
            self._failure = error

    def __iter__(self) -> Iterator[_Item]:
        if self._failure:
            raise self._failure
        return map(self._item_at, self._ends[:-1])

    def _item_at(self, start: int) -> _Item:
        self._file.seek(start)
        return pickle.load(self._file)
