"""Reads positions from the rows of a spreadsheet."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from barpoint.engine.errors import InputError

from .columns import Columns, is_known_heading
from .id_line import holds_id
from .pasted import Found

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
_SAMPLE_ROWS = 200
_MOST_LINES_IN_A_ROW = 100


class PositionTable:
    """A CSV table of positions, whose rows are read as they are iterated over."""

    def __init__(self, lines: Sequence[str], delimiter: str, header: int) -> None:
        self._lines, self._delimiter = lines, delimiter
        self.header_line = header + 1
        self.headings = _cells(lines[header], delimiter)
        sample = [cells for _, cells in islice(self._rows(), _SAMPLE_ROWS) if isinstance(cells, list)]
        self.columns = Columns(self.headings, sample)

    def __len__(self) -> int:
        return len(self._lines) - self.header_line

    def __iter__(self) -> Iterator[Found]:
        for line, cells in self._rows():
            try:
                yield line, cells if isinstance(cells, InputError) else self.columns.read(cells)
            except InputError as error:
                yield line, error

    def _rows(self) -> Iterator[tuple[int, list[str] | InputError]]:
        row = self.header_line
        while row < len(self._lines):
            try:
                cells, spanned = self._row_at(row)
            except InputError as error:
                yield row + 1, error
                row += 1
                continue
            is_comment = bool(cells) and cells[0].startswith("#") and not any(map(holds_id, cells))
            if re.search(r"\w", "".join(cells)) and not is_comment and cells != self.headings:
                yield row + 1, cells
            row += spanned

    def _row_at(self, row: int) -> tuple[list[str], int]:
        """The cells, and the number of lines that they take."""
        unclosed = InputError("a quotation mark in this row is never closed")

        def lines() -> Iterator[str]:
            yield self._lines[row] + "\n"
            # A quoted cell may go on over several lines, but not over the next row.
            for line in self._lines[row + 1 : row + _MOST_LINES_IN_A_ROW]:
                cells = _cells(line, self._delimiter)
                if len(cells) > 1 and any(holds_id(cell) and not re.search(r'[ "]', cell.strip()) for cell in cells):
                    break
                yield line + "\n"
            raise unclosed

        reader = csv.reader(lines(), delimiter=self._delimiter, skipinitialspace=True)
        try:
            return next(reader), reader.line_num
        except csv.Error as error:
            raise InputError(f"this row cannot be read: {error}") from error


def find_table(lines: Sequence[str]) -> PositionTable | None:
    """A table has a row of headings above its first ID."""
    top = [line[:4096] for line in lines[: _TITLE_ROWS + 1]]
    first = next((row for row, line in enumerate(top) if holds_id(line)), len(top))
    headers = [
        (sum(map(is_known_heading, headings)), len(headings), row, delimiter)
        for delimiter in _DELIMITERS
        for row in range(first)
        if _is_header(headings := _cells(top[row], delimiter), top[row + 1 : first + 1], delimiter)
    ]
    if not headers:
        return None
    *_, row, delimiter = max(headers)
    return PositionTable(lines, delimiter, row)


def _is_header(headings: list[str], below: list[str], delimiter: str) -> bool:
    """`below` runs down to the first ID."""
    if sum(bool(re.search(r"\w", heading)) for heading in headings) < 2 or not below:
        return False
    cells = _cells(below[-1], delimiter)
    if any(map(is_known_heading, headings)):
        return len(cells) > 1 or not any(map(holds_id, cells)) or " " not in cells[0].strip()
    is_next = not any(re.search(r"\w", line) for line in below[:-1])
    return is_next and len(cells) == len(headings) and any(map(holds_id, cells))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
