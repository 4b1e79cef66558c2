"""Reads a table from CSV, in whichever dialect it is."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from barpoint.protocol.ids.id_line import holds_id

from .cells import cell_text
from .fields import is_known_heading
from .header import TITLE_ROWS, find_header
from .position_table import GivenRow, PositionTable

_DELIMITERS = "|\t;,"  # of those that fit equally, the last is taken
_LONGEST_HEADER = 100_000
_MOST_LINES_IN_A_ROW = 100


class _Layout(NamedTuple):
    header: int  # its row, from 0
    delimiter: str
    is_padded: bool  # with a space after each delimiter


def begins_table(top: Sequence[str]) -> bool:
    """Whether these first lines have a header. One with a known heading need have no row below it yet."""
    first = top[0] if top and not top[0].startswith("#") and not holds_id(top[0]) else ""
    is_known = any(is_known_heading(cell) for delimiter in _DELIMITERS for cell in _cells(first, delimiter))
    return is_known or _layout_of(top[: TITLE_ROWS + 1]) is not None


def read_csv_table(lines: Iterable[str]) -> PositionTable | None:
    """Each line ends in `\\n`, but perhaps the last."""
    unread = iter(lines)
    top = list(islice(unread, TITLE_ROWS + 1))
    if not (layout := _layout_of(top)):
        return None
    rows = iter(_Rows(chain(top[layout.header :], unread), layout))
    header, below = next(rows), list(islice(rows, TITLE_ROWS))
    # R gives its column of row numbers no heading.
    if (
        below
        and all(
            len(cells) == len(header.cells) + 1 and cells[0] == str(at) for at, (_, cells, _) in enumerate(below, 1)
        )
        and top[layout.header].startswith('"')
    ):
        header = header._replace(cells=["", *header.cells])
    return PositionTable(header, chain(below, rows), layout.delimiter)


def _layout_of(top: Sequence[str]) -> _Layout | None:
    headers = [
        (*header, order)
        for order, delimiter in enumerate(_DELIMITERS)
        if (header := find_header([list(map(cell_text, _cells(line, delimiter))) for line in top]))
    ]
    if not headers:
        return None
    _, row, order = max(headers)
    delimiter = _DELIMITERS[order]
    outside_quotes = re.sub('"[^"]*"', '"', "".join(top[row:]))
    is_padded = f"{delimiter} " in outside_quotes.partition("\n")[0] or f'{delimiter} "' in outside_quotes
    return _Layout(row, delimiter, is_padded)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER].rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


class _Unclosed(Exception):
    pass


class _Rows:
    """Unlike a plain `csv.reader`, this does not let a stray quotation mark swallow the rows below it."""

    def __init__(self, lines: Iterator[str], layout: _Layout) -> None:
        self._unread, self._layout = lines, layout
        self._read_ahead: deque[str] = deque()
        self._width = 0

    def __iter__(self) -> Iterator[GivenRow]:
        number = self._layout.header + 1
        while line := self._next_line():
            taken, fault = [line], ""
            try:
                cells = self._quoted_cells(taken) if '"' in line or self._layout.is_padded else self._split(line)
            except (_Unclosed, csv.Error) as error:
                fault = f"this row cannot be read: {str(error) or 'a quotation mark in it is never closed'}"
                self._read_ahead.extendleft(reversed(taken[1:]))
                cells, taken = self._split(line), [line]
            yield GivenRow(number, cells, fault)
            self._width = self._width or len(cells)
            number += len(taken)

    def _next_line(self) -> str:
        return self._read_ahead.popleft() if self._read_ahead else next(self._unread, "")

    def _split(self, line: str) -> list[str]:
        return text.split(self._layout.delimiter) if (text := line.removesuffix("\n")) else []

    def _quoted_cells(self, taken: list[str]) -> list[str]:
        """Adds to `taken` the further lines that it reads."""

        def lines() -> Iterator[str]:
            yield taken[0]
            while len(taken) < _MOST_LINES_IN_A_ROW and (line := self._next_line()):
                taken.append(line)
                if self._is_row_of_its_own(line):
                    break
                yield line
            raise _Unclosed

        return next(csv.reader(lines(), delimiter=self._layout.delimiter, skipinitialspace=self._layout.is_padded))

    def _is_row_of_its_own(self, line: str) -> bool:
        """An ID after a closing quotation mark belongs to the row above."""
        cells = _cells(line, self._layout.delimiter)
        before_closing = _cells(line.partition('"')[0], self._layout.delimiter) if line.count('"') % 2 else cells
        has_id = any(holds_id(cell) and not re.search(r'[ "]', cell.strip()) for cell in before_closing)
        return has_id and len(cells) >= max(self._width, 2)
