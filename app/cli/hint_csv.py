"""`barpoint hint --csv`: the columns of `analyse --csv`, for an argument or on the pipe."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from barpoint.analysis.answer_table import AnswerColumns
from barpoint.analysis.lists import Answer, ListReport, answer_list, answer_rows
from barpoint.analysis.played import Played
from barpoint.app.reports.sheet import ListRows
from barpoint.app.reports.spreadsheet import CsvPrinter
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.rows import LIST_HEADINGS, PositionReader, Row
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.importing import Reading, import_chunks
from barpoint.protocol.notation import results_of
from barpoint.protocol.pipe.answers import BATCH_SECONDS, Numbered, asked_lines
from barpoint.protocol.pipe.lines import TOO_LONG, lines_of, waiting_chunks
from barpoint.protocol.position_list import PositionList
from barpoint.protocol.tables.csv_table import begins_table
from barpoint.protocol.tables.workbook import looks_like_workbook

from .console import Console

_STDIN = "-"
_NO_REQUESTS = "a request is answered in JSON; leave out --csv"


def print_hints(hints: Sequence[Hint], plays: Sequence[str], listing: Listing) -> None:
    """A row for each hint, and for each of the named `plays`."""
    headings = (*LIST_HEADINGS, "played") if plays else LIST_HEADINGS
    choices = {play: Played(results_of(hints[0].position, [play])[0]) for play in plays} or {"": Played()}
    named = list(dict.fromkeys(choice.board for choice in choices.values() if choice.board))
    answers = [
        Answer(1, (xgid(hint.position), play), hint, named, choice.loss(hint))
        for hint in hints
        for play, choice in choices.items()
    ]
    _printer(headings, listing).add(answers)


def serve_rows(engine: Engine, overrides: Overrides, listing: Listing) -> bool:
    """Answers stdin, and returns whether any row was refused. A table is read to its end first."""
    chunks = waiting_chunks(sys.stdin.buffer)
    seen: list[bytes] = []
    top = [line or "" for line in next(lines_of(_remembered(chunks, seen)), [])]
    if looks_like_workbook(b"".join(seen)) or begins_table(top):
        return _answer_table(engine, overrides, listing, chain(seen, chunks))
    printer, reader = _printer(LIST_HEADINGS, listing), PositionReader(partial(read_position, overrides=overrides))
    any_refused = False
    for lines in asked_lines(lines_of(chain(seen, chunks))):
        for answers in answer_rows(engine, listing, _rows(lines, reader, overrides), seconds=BATCH_SECONDS):
            printer.add(answers)
            any_refused |= any(answer.error for answer in answers)
    return any_refused


def _remembered(chunks: Iterator[bytes], seen: list[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        seen.append(chunk)
        yield chunk


def _answer_table(engine: Engine, overrides: Overrides, listing: Listing, chunks: Iterator[bytes]) -> bool:
    listed, console = import_chunks(chunks, Reading())[0], Console(has_files_to_write=False)
    if not isinstance(listed, PositionList):
        raise InputError("that is a match, which `barpoint analyse -` takes")
    listed.overrides = overrides
    console.warn(*(f"line {line}: {message}" for line, message in listed.problems))
    report = ListReport(_STDIN, listing, listed)
    printer = CsvPrinter(console.print, ListRows.of(report), listed.dialect)
    for answers in answer_list(report, engine):
        printer.add(answers)
    console.warn(*(f"Assumed: {assumption}" for assumption in listed.assumptions))
    return listed.refused > 0


def _rows(lines: list[Numbered], reader: PositionReader, overrides: Overrides) -> Iterator[Row]:
    positions = reader.read([text or "" for _, text in lines], by_board=bool(overrides.after))
    for (number, text), position in zip(lines, positions, strict=True):
        fault = TOO_LONG if text is None else _NO_REQUESTS if text.startswith("{") else None
        yield Row(number, (text,), InputError(fault) if fault else position)


def _printer(headings: Sequence[str], listing: Listing) -> CsvPrinter:
    columns = AnswerColumns("played" in headings, bool(listing.effort.judges))
    return CsvPrinter(Console(has_files_to_write=False).print, ListRows(headings, columns, _STDIN))
