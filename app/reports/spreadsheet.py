"""Analysis as CSV, with a row for each decision."""

import io
from collections.abc import Iterable
from typing import Any

from defusedcsv import csv

from barpoint.analysis.lists import Answers, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.wording import advice, dice_text
from barpoint.engine.hints import Hint
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.saving import begins_with

from .records import verdict_object
from .writer import FileWriter

_FIRST_COLUMNS = "file,line,game,move,player,decision,dice,played,best,equity,loss,mark,luck,luck_mark,id,xgid"
_ADDED_COLUMNS = ",opponent,rating,opponent_rating,date,event,round,site,counts_for_pr"
# The byte-order mark tells Excel that this is UTF-8.
_HEADER = f"\ufeff{_FIRST_COLUMNS}{_ADDED_COLUMNS}\r\n"

# A report to which someone has added a column is no longer just a report.
is_csv_report = begins_with(f"\ufeff{_FIRST_COLUMNS}({_ADDED_COLUMNS})?\r\n".encode())


class CsvReport(FileWriter):
    def add_match(self, report: MatchReport) -> None:
        self._add_rows(report.file, (_decision_row(report, verdict) for verdict in report.verdicts))

    def add_answers(self, report: ListReport, answers: Answers) -> None:
        self._add_rows(report.file, (_position_row(line, hint) for line, hint in answers))

    def _add_rows(self, file: str, rows: Iterable[dict[str, Any]]) -> None:
        writer = csv.DictWriter(text := io.StringIO(), (_FIRST_COLUMNS + _ADDED_COLUMNS).split(","))
        writer.writerows({"file": file} | row for row in rows)
        self._add(text.getvalue())

    def _head_and_tail(self) -> tuple[str, str]:
        return _HEADER, ""


def _decision_row(report: MatchReport, verdict: Verdict) -> dict[str, Any]:
    names, details, seat = report.match.names, report.match.details, verdict.seat
    return verdict_object(verdict) | {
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


def _position_row(line: int, hint: Hint) -> dict[str, Any]:
    ids = {"id": gnubg_id(hint.position), "xgid": xgid(hint.position)}
    answer = {"best": advice(hint), "equity": round(hint.equity, 5)}
    return {"line": line, "decision": hint.decision.value, "dice": dice_text(hint), **answer, **ids}
