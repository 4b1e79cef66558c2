"""Finds the row of headings, which stands above a table's first ID."""

import re
from collections.abc import Sequence

from barpoint.protocol.ids.id_line import LABELS, holds_id, is_lone_match_id

from .fields import is_known_heading

# A header may have so many rows of titles above it.
TITLE_ROWS = 20
_MOST_WORDS_IN_A_HEADING = 4


def find_header(top: Sequence[Sequence[str]]) -> tuple[tuple[int, ...], int] | None:
    """How well the likeliest row fits, and its number from 0."""
    first = next((row for row, cells in enumerate(top) if any(map(holds_id, cells))), len(top))
    headers = [
        ((sum(map(is_known_heading, top[row])), sum(map(_has_letters, top[row])), len(top[row]), -row), row)
        for row in range(first)
        if _is_header(top[row], top[row + 1 : first + 1]) or (row == first - 1 and _heads_one_column(top[row:]))
    ]
    return max(headers, default=None)


def _is_header(headings: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """`below` runs down to the first ID."""
    if sum(bool(re.search(r"\w", heading)) for heading in headings) < 2 or not below:
        return False
    cells = below[-1]
    if any(map(is_known_heading, headings)):
        return len(cells) > 1 or not any(map(holds_id, cells)) or " " not in cells[0]
    # Prose has commas too.
    is_sentence = headings[-1].endswith((":", "?", "!")) or any(
        len(heading.split()) > _MOST_WORDS_IN_A_HEADING for heading in headings
    )
    has_cell_for_id = any(map(_is_only_an_id, cells))
    is_as_wide = all(len(row) == len(headings) for row in below if re.search(r"\w", "".join(row)))
    return is_as_wide and has_cell_for_id and not is_sentence


def _heads_one_column(rows: Sequence[Sequence[str]]) -> bool:
    """Otherwise it is the title of a list or of clipboards."""
    if len(rows) < 2 or len(rows[0]) != 1 or any(len(cells) > 1 for cells in rows):
        return False
    heading, *cells = (cells[0] for cells in rows if cells)
    is_pasted = any(LABELS.search(cell) or cell.endswith(":") or is_lone_match_id(cell) for cell in cells)
    holds_ids = 2 * sum(map(holds_id, cells)) > len(cells)
    return is_known_heading(heading) and not heading.endswith(":") and holds_ids and not is_pasted


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _is_only_an_id(cell: str) -> bool:
    """Perhaps with a label, a Match ID or dice."""
    return holds_id(cell) and not re.search(
        r"(?<!\S)[A-Za-z][a-z]+\W?(?!\S)", LABELS.sub("", cell).removeprefix("start")
    )
