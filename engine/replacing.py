"""Replaces a file whole or not at all, wherever a kill falls."""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

UNFINISHED = ".barpoint-*.part"
# In seconds. On Windows, virus scanners and indexers hold a file open for a moment after each change.
_PAUSES_FOR_A_LOCK = (0.05, 0.1, 0.25, 0.5) if sys.platform == "win32" else ()


def unfinished_name(path: Path, least_length: int = 0) -> Path:
    return path.with_name(UNFINISHED.replace("*", os.urandom(4).hex().zfill(least_length - len(UNFINISHED) + 1)))


def rename_patiently(source: Path, target: Path) -> None:
    for pause in _PAUSES_FOR_A_LOCK:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    unfinished = unfinished_name(path)
    try:
        with unfinished.open("xb") as file:
            if path.exists():
                shutil.copymode(path, unfinished)
            yield file
            file.flush()
            os.fsync(file.fileno())
        rename_patiently(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)
