"""Analysis as CSV, with a row for each decision."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from defusedcsv import csv

from barpoint.analysis.reviewed import PositionsReport, Report, advice, dice_text
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import xgid

from .records import verdict_object

_COLUMNS = "file line game move player decision dice played best equity loss mark luck luck_mark id xgid"


def write_csv(reports: Sequence[Report], path: Path) -> None:
    # The byte-order mark tells Excel that this is UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS.split())
        writer.writeheader()
        for report in reports:
            writer.writerows({"file": report.file} | row for row in _rows(report))


def _rows(report: Report) -> Iterator[dict[str, Any]]:
    if isinstance(report, PositionsReport):
        for line, hint in report.hints.items():
            ids = {"id": gnubg_id(hint.position), "xgid": xgid(hint.position)}
            answer = {"best": advice(hint), "equity": round(hint.equity, 5)}
            yield {"line": line, "decision": hint.decision.value, "dice": dice_text(hint), **answer, **ids}
    else:
        for verdict in report.verdicts:
            name = report.match.names[verdict.seat]
            yield verdict_object(verdict) | {"player": name, "equity": round(verdict.hint.equity, 5)}
