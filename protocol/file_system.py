"""Finds out beforehand what the system would refuse when a file is written."""

import os
import re
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from barpoint.engine.replacing import rename_patiently, unfinished_name

_FORBIDDEN_ON_WINDOWS = re.compile(r'[<>:"|?*\0-\37]')
# With or without a suffix. NUL alone is left to those who mean it.
_WINDOWS_DEVICE = re.compile(r"(?i)(?!nul$)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?")


def why_windows_forbids(name: str) -> str | None:
    if character := _FORBIDDEN_ON_WINDOWS.search(name):
        return f"a name cannot have {character[0]!r} in it"
    if device := _WINDOWS_DEVICE.fullmatch(name):
        return f"{device[1].upper()} is the name of a device"
    return "a name cannot end in a dot or a space" if name.endswith((".", " ")) and name != ".." else None


def try_creating_beside(path: Path) -> None:
    """Raises OSError. `os.access` knows neither Windows' permissions nor its limit on a path's length."""
    trial = unfinished_name(path, least_length=len(path.name))
    trial.touch(exist_ok=False)
    with suppress(PermissionError):
        trial.unlink()


def is_locked(path: Path) -> bool:
    """Windows does not let a file be replaced while another program has it open. Renaming it tests for that."""
    if sys.platform != "win32" or not path.is_file():
        return False
    try:
        rename_patiently(path, path)
    except PermissionError:
        return True
    return False


def identity_of(path: Path) -> str:
    """The same for names of one file, even a new one. Windows and macOS take no notice of case."""
    return os.path.realpath(path).casefold()


def unused_name_like(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(name for name in names if not name.exists())
