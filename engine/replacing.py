"""Replaces a file whole or not at all, wherever a kill falls."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

UNFINISHED = ".barpoint-*.part"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    unfinished = path.with_name(UNFINISHED.replace("*", os.urandom(4).hex()))
    try:
        with unfinished.open("xb") as file:
            if path.exists():
                shutil.copymode(path, unfinished)
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
