"""Analysis as CSV, with a row for each decision."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from defusedcsv import csv

from barpoint.analysis.lists import Answers, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.stored_analysis import Notes
from barpoint.analysis.wording import advice, dice_text
from barpoint.engine.hints import Hint
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.words import printable_lines
from barpoint.protocol.saving import begins_with

from .records import stored_object, verdict_object
from .writer import FileWriter

_FIRST_COLUMNS = "file,line,game,move,player,decision,dice,played,best,equity,loss,mark,luck,luck_mark,id,xgid"
_ADDED_COLUMNS = ",opponent,rating,opponent_rating,date,event,round,site,counts_for_pr"
_NOTE_COLUMNS = ",comment,stored_engine,stored_level,stored_best,stored_loss"
_COLUMNS = _FIRST_COLUMNS + _ADDED_COLUMNS + _NOTE_COLUMNS
# The byte-order mark tells Excel that this is UTF-8.
_HEADER = f"\ufeff{_COLUMNS}\r\n"

# Earlier releases wrote fewer columns.
is_csv_report = begins_with(f"\ufeff{_FIRST_COLUMNS}({_ADDED_COLUMNS}({_NOTE_COLUMNS})?)?\r\n".encode())


class CsvReport(FileWriter):
    def add_match(self, report: MatchReport) -> None:
        self._add_rows(report.file, (_decision_row(report, verdict) for verdict in report.verdicts))

    def add_answers(self, report: ListReport, answers: Answers) -> None:
        self._add_rows(
            report.file, (_position_row(line, hint) | _note_cells(report.notes_on(line)) for line, hint in answers)
        )

    def _add_rows(self, file: str, rows: Iterable[dict[str, Any]]) -> None:
        self._add(csv_rows(_COLUMNS.split(","), ({"file": file} | row for row in rows)))

    def _head_and_tail(self) -> tuple[str, str]:
        return _HEADER, ""


def csv_rows(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    """Text is kept from acting as a formula in a spreadsheet, or as a control code in a terminal."""
    writer = csv.DictWriter(text := io.StringIO(), columns)
    for row in rows:
        writer.writerow({name: printable_lines(cell) if isinstance(cell, str) else cell for name, cell in row.items()})
    return text.getvalue()


def _note_cells(notes: Notes) -> dict[str, Any]:
    stored = stored_object(notes.hints[0]) if notes.hints else {}
    return {"comment": notes.comment} | {f"stored_{name}": value for name, value in stored.items()}


def _decision_row(report: MatchReport, verdict: Verdict) -> dict[str, Any]:
    names, details, seat = report.match.names, report.match.details, verdict.seat
    return (
        verdict_object(verdict)
        | _note_cells(report.notes.on(verdict))
        | {
            "player": names[seat],
            "equity": round(verdict.hint.equity, 5),
            "opponent": names[1 - seat],
            "rating": details.ratings[seat],
            "opponent_rating": details.ratings[1 - seat],
            "date": details.date,
            "event": details.event,
            "round": details.round,
            "site": details.site,
        }
    )


def _position_row(line: int, hint: Hint) -> dict[str, Any]:
    ids = {"id": gnubg_id(hint.position), "xgid": xgid(hint.position)}
    answer = {"best": advice(hint), "equity": round(hint.equity, 5)}
    return {"line": line, "decision": hint.decision.value, "dice": dice_text(hint), **answer, **ids}
