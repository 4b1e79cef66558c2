"""A table of positions: its headings, and its rows as they were given."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from barpoint.engine.errors import InputError
from barpoint.protocol.ids.id_line import comment_in, holds_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.rows import PositionReader, Remarks, Row, in_batches
from barpoint.protocol.spool import Spool

from .cells import Dialect, cell_text, from_plain_text
from .columns import Columns
from .fields import cell_at
from .row_reader import RowReader

# Those of a worksheet.
MOST_ROWS, MOST_COLUMNS = 1 << 20, 1 << 14

_SAMPLE_ROWS, _LATER_SAMPLE_ROWS = 200, 20
_LETTER_OR_DIGIT = re.compile(r"\w")


class GivenRow(NamedTuple):
    line: int
    cells: Sequence[object]  # none for an empty line
    fault: str = ""


class PositionTable:
    def __init__(self, header: GivenRow, rows: Iterable[GivenRow], delimiter: str = ",") -> None:
        """Goes through the rows at once, so that a fault in the file shows before any work is done."""
        self.header_line, self._heading_texts = header.line, list(map(cell_text, header.cells))
        self._batches: Spool[list[tuple[int, Sequence[object], str]]] = Spool()
        self._count = 0
        width = self._keep(rows, len(header.cells))
        self.headings = [*header.cells, *[""] * (width - len(header.cells))]
        sample = self._sample()
        self.is_empty = not sample
        self.columns = Columns(self._heading_texts, sample)
        self.reader = RowReader(self.columns)
        self.dialect = Dialect.of(delimiter, chain.from_iterable(sample))

    def __len__(self) -> int:
        return self._count

    def rows(self, overrides: Overrides) -> Iterator[Row]:
        reader = PositionReader(partial(self.reader.read, overrides))
        rows = (
            self._read(batch, reader, bool(overrides.after) or self.reader.has_plays_first) for batch in self._batches
        )
        return islice(chain.from_iterable(rows), self._count)

    def remarks_on(self, row: Row) -> Remarks:
        """Text is taken as it was written, less the `'` that kept a spreadsheet from running it."""
        cells = [from_plain_text(cell) if isinstance(cell, str) else cell_text(cell) for cell in row.cells]
        notes, tags = ([cell_at(cells, at) for at in each] for each in (self.columns.notes, self.columns.tags))
        notes.append(comment_in(self.columns.id_text(list(map(cell_text, row.cells)))))
        return Remarks("\n".join(filter(None, notes)), ",".join(tags))

    def _keep(self, rows: Iterable[GivenRow], width: int) -> int:
        """Returns the width that the longest row needs. Empty lines at the end are not counted."""
        seen = 0
        for batch in in_batches(rows):
            for number, (_, cells, _) in enumerate(batch, seen + 1):
                if len(cells) > width:
                    width = max([width, *(at for at, cell in enumerate(cells, 1) if cell not in ("", None))])
                if cells:
                    self._count = number
            seen += len(batch)
            if seen > MOST_ROWS or width > MOST_COLUMNS:
                raise InputError(f"the table has more than the limit of {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns")
            self._batches.add([(line, cells, fault) for line, cells, fault in batch])
        return width

    def _sample(self) -> list[list[str]]:
        """The first rows; and later ones for the columns that are blank in those, as in a sorted table."""
        given = (cells for _, cells, fault in chain.from_iterable(self._batches) if not fault)
        sample = list(
            islice(filter(self._asks_something, (list(map(cell_text, cells)) for cells in given)), _SAMPLE_ROWS)
        )
        blank = set(range(len(self._heading_texts))) - {at for cells in sample for at, cell in enumerate(cells) if cell}
        wanted = dict.fromkeys(blank, _LATER_SAMPLE_ROWS)
        for cells in given if wanted else ():
            if filled := [at for at in range(len(cells)) if at in wanted and cell_text(cells[at])]:
                sample.append(list(map(cell_text, cells)))
                wanted = {at: left for at, count in wanted.items() if (left := count - (at in filled))}
        return sample

    def _read(
        self, batch: list[tuple[int, Sequence[object], str]], reader: PositionReader, by_board: bool
    ) -> list[Row]:
        columns, texts = self.columns, [list(map(cell_text, cells)) for _, cells, _ in batch]
        positions = reader.read(list(map(columns.id_text, texts)), list(map(self.reader.beside_id, texts)), by_board)
        rows = []
        for (line, cells, fault), text, position in zip(batch, texts, positions, strict=True):
            if fault:
                rows.append(Row(line, cells, InputError(fault)))
            elif isinstance(position, InputError) and not self._asks_something(text):
                rows.append(Row(line, cells, None))
            else:
                rows.append(Row(line, cells, position, self.reader.played(text)))
        return rows

    def _asks_something(self, cells: list[str]) -> bool:
        """A blank row does not, nor a comment, nor the headings once more."""
        is_comment = bool(cells and re.match(r"#(?!\d)", cells[0])) and not any(map(holds_id, cells))
        return bool(_LETTER_OR_DIGIT.search("".join(cells))) and not is_comment and cells != self._heading_texts
