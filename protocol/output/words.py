"""Words that all of barpoint's output shares."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

GAME_SIZES = {1: "single game", 2: "gammon", 3: "backgammon"}

# Besides the control codes: separators of lines, marks that turn text round, and halves of characters.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count} {noun if count == 1 else nouns or f'{noun}s'}"


def listed(words: Sequence[str]) -> str:
    """As in "64, 55 and 21"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def printable(text: str) -> str:
    """Keeps text from a file from steering the terminal."""
    return _CONTROLS.sub("?", text)


def printable_cells(cells: Iterable[object]) -> list[object]:
    return [printable_lines(cell) if isinstance(cell, str) else cell for cell in cells]


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs().split("\n")))


def folded(text: str) -> str:
    """For comparing text as people do."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
