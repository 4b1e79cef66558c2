"""Lines of text, numbered as an editor numbers them, and what can be wrong with one."""

import re
from typing import NamedTuple

from barpoint.engine.errors import InputError

MOST_LINES = 500_000


class Problem(NamedTuple):
    line: int  # in a binary file, the number of the record
    message: str


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode's separators inside their lines."""
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=MOST_LINES)
    if len(lines) > MOST_LINES and lines[-1]:
        raise InputError(f"it has more than the limit of {MOST_LINES:,} lines")
    return lines
