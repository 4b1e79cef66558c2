"""Match files."""

import os

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.protocol.files import LARGEST_FILE, read_bytes
from barpoint.protocol.importing import Reading, import_matches
from barpoint.protocol.matchfiles.replay import Replayed

from .checks import file_path, flag, whole_number


def read_matches(
    file: str | os.PathLike[str] | bytes,
    *,
    length: int | None = None,
    jacoby: bool | None = None,
    beavers: bool | None = None,
    cubeless: bool = False,
) -> list[Replayed]:
    """Every match in a file, given by its path or as its bytes. The options overrule what it says."""
    reading = Reading(
        length=None if length is None else whole_number(length, "length", 0, LONGEST_MATCH),
        jacoby=None if jacoby is None else flag(jacoby, "jacoby"),
        beavers=None if beavers is None else flag(beavers, "beavers"),
        cubeless=flag(cubeless, "cubeless"),
    )
    content = file if isinstance(file, bytes) else read_bytes(file_path(file, "a match file"))
    if len(content) > LARGEST_FILE:
        raise InputError(f"the file is larger than the limit of {LARGEST_FILE // 10**6} MB")
    return import_matches(content, reading)
