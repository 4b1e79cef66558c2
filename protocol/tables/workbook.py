"""Reads a table from an Excel workbook, and writes one."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, TYPE_CHECKING

from barpoint.engine.errors import InputError
from barpoint.protocol.files import NothingFound
from barpoint.protocol.ids.id_line import holds_id

from .cells import cell_text
from .header import TITLE_ROWS, find_header
from .position_table import MOST_ROWS, GivenRow, PositionTable

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_LARGEST_UNPACKED = 1_000_000_000
_PARTS = re.compile(rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|xl/)", re.DOTALL)


def looks_like_workbook(head: bytes) -> bool:
    return bool(_PARTS.match(head))


def read_workbook(file: IO[bytes]) -> tuple[PositionTable, list[str]]:
    """The first sheet with positions, and the names of all such sheets. Of a formula, its last result is read."""
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNPACKED:
                raise InputError(f"it unpacks to more than the limit of {_LARGEST_UNPACKED // 10**6:,} MB")
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            found = [(sheet.title, rows) for sheet in sheets if (rows := _from_header(sheet))]
            if not found:
                raise NothingFound("found no position ID near the top of any of its sheets")
            rows = found[0][1]
            return PositionTable(next(rows), rows), [title for title, _ in found]
    except InputError:
        raise
    except Exception as error:  # a damaged part raises whatever its parser meets
        raise NothingFound(f"it is damaged, or is no Excel workbook: {error}") from error


def _from_header(sheet: "ReadOnlyWorksheet") -> Iterator[GivenRow] | None:
    """A sheet without a header is given one."""
    sheet.reset_dimensions()  # which many programs state wrongly
    rows = (GivenRow(line, _trimmed(cells)) for line, cells in enumerate(sheet.iter_rows(values_only=True), 1))
    top = list(islice(rows, TITLE_ROWS + 1))
    texts = [list(map(cell_text, row.cells)) for row in top]
    if not any(map(holds_id, chain.from_iterable(texts))):
        return None
    width = max(map(len, texts))
    header = find_header([[*cells, *[""] * (width - len(cells))] for cells in texts])
    made_up = GivenRow(0, [f"column {number}" for number in range(1, width + 1)])
    return _without_blank_end(chain(top[header[1] :] if header else [made_up, *top], rows))


def _without_blank_end(rows: Iterable[GivenRow]) -> Iterator[GivenRow]:
    """A sheet stores the empty rows that have a format."""
    last_line = None
    for row in rows:
        if row.line > MOST_ROWS:
            raise InputError(f"a sheet has more than the limit of {MOST_ROWS:,} rows")
        if row.cells or last_line is None:
            yield from (
                GivenRow(line, [None]) for line in range(row.line if last_line is None else last_line + 1, row.line)
            )
            yield row
            last_line = row.line


def _trimmed(cells: Sequence[object]) -> list[object]:
    """Without the empty cells at its end."""
    return list(cells[: max((at for at, cell in enumerate(cells, 1) if cell is not None), default=0)])


def workbook_of(rows: Iterable[Sequence[object]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Answers")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> object:
        """Or `=1+1` would be a formula."""
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("?", text))
        cell.data_type = "s"
        return cell

    for cells in rows:
        sheet.append([(text_cell(cell) if cell else None) if isinstance(cell, str) else cell for cell in cells])
    workbook.save(content := io.BytesIO())
    return content.getvalue()
