"""Analysis as CSV or as a workbook: a row for each decision of a match, and for each row of a table."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.protocol.saving import Output, begins_with, failure_explained
from barpoint.protocol.tables.cells import USUAL_DIALECT, Dialect, as_plain_text
from barpoint.protocol.tables.workbook import workbook_of

from .sheet import FIRST_MATCH_COLUMNS, MATCH_PART, Cells, ListRows, Part, Sheet, match_rows
from .writer import FileWriter

# It tells Excel that a file is UTF-8.
BYTE_ORDER_MARK = "\ufeff"

_ANSWER_HEADINGS = r"[^\n]*\b\w*win_backgammon\w*\W\w*lose_gammon\w*\W\w*lose_backgammon\w*\W\w*second"

is_csv_report = begins_with(f"{BYTE_ORDER_MARK}{FIRST_MATCH_COLUMNS}[,\r]|{_ANSWER_HEADINGS}".encode())
is_library_csv = begins_with(
    "\ufeff(player,(\\w+,)?matches,pr,|match,(step,date|game,move),player,|id,date,player0,|copy,in_use,"
    "|(number|distance),id,xgid,)".encode()
)
# A workbook is known for our own by its checksum alone.
is_workbook = begins_with(b"PK")


def csv_text(rows: Iterable[Cells], dialect: Dialect = USUAL_DIALECT, line_end: str = "\r\n") -> str:
    """Text is kept from acting as a formula in a spreadsheet."""
    writers: dict[type, Callable[[Any], str]] = {str: as_plain_text, float: dialect.written}
    rows = ([write(cell) if (write := writers.get(type(cell))) else cell for cell in row] for row in rows)
    csv.writer(text := io.StringIO(), delimiter=dialect.delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue()


class SheetReport(FileWriter[tuple[int, list[Cells]]]):
    """The headings are known only once every file has been read. Each batch of rows waits with its part's number."""

    def __init__(self, output: Output) -> None:
        super().__init__(output)
        self._parts: dict[Part, int] = {}
        self._dialect: Dialect | None = None

    def add_match(self, report: MatchReport) -> None:
        self._add_rows(MATCH_PART, match_rows(report))

    def begin_list(self, report: ListReport) -> None:
        self._list = ListRows.of(report)
        self._dialect = self._dialect or report.listed.dialect

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None:
        self._add_rows(self._list.part, self._list.rows(answers))

    def _add_rows(self, part: Part, rows: list[Cells]) -> None:
        self._add((self._parts.setdefault(part, len(self._parts)), rows))

    def _save(self, pieces: Iterator[tuple[int, list[Cells]]]) -> None:
        sheet, parts = Sheet(self._parts), list(self._parts)
        self._save_rows(chain([[sheet.headings]], (sheet.arranged(parts[number], rows) for number, rows in pieces)))

    def _save_rows(self, batches: Iterator[Iterable[Cells]]) -> None:
        raise NotImplementedError


class CsvReport(SheetReport):
    def _save_rows(self, batches: Iterator[Iterable[Cells]]) -> None:
        self._write_text(chain([BYTE_ORDER_MARK], (csv_text(rows, self._dialect or USUAL_DIALECT) for rows in batches)))


class WorkbookReport(SheetReport):
    def _save_rows(self, batches: Iterator[Iterable[Cells]]) -> None:
        with failure_explained(self._output.path):
            self._output.write(workbook_of(chain.from_iterable(batches)))


class PrintedCsv(SheetReport):
    """A list that is all of the input is printed as it is answered."""

    def __init__(self, output: Output, print_text: Callable[[str], None], is_one_file: bool) -> None:
        super().__init__(output)
        self._print, self._is_one_file = print_text, is_one_file
        self._printer: CsvPrinter | None = None

    def begin_list(self, report: ListReport) -> None:
        super().begin_list(report)
        if self._is_one_file and not self._parts:
            self._printer = CsvPrinter(self._print, self._list, report.listed.dialect)

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None:
        if self._printer:
            self._printer.add(answers)
        else:
            super().add_answers(report, answers)

    def _save_rows(self, batches: Iterator[Iterable[Cells]]) -> None:
        for rows in batches:
            self._print(csv_text(rows, self._dialect or USUAL_DIALECT, "\n"))


class CsvPrinter:
    """Prints the headings at once, and each row as it comes."""

    def __init__(self, print_text: Callable[[str], None], rows: ListRows, dialect: Dialect = USUAL_DIALECT) -> None:
        self._print, self._rows, self._dialect, self._sheet = print_text, rows, dialect, Sheet([rows.part])
        print_text(csv_text([self._sheet.headings], dialect, "\n"))

    def add(self, answers: Sequence[Answer]) -> None:
        self._print(csv_text(self._sheet.arranged(self._rows.part, self._rows.rows(answers)), self._dialect, "\n"))
