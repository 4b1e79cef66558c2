"""Lays the rows of tables, lists and matches under one row of headings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from barpoint.analysis.answer_table import AnswerColumns, free_name, numbered
from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.stored_analysis import Notes
from barpoint.engine.verdict import Verdict
from barpoint.protocol.output.words import printable_cells, printable_lines

from .records import stored_object, verdict_object

FIRST_MATCH_COLUMNS = "file,line,game,move,player,decision,dice,played,best,equity,loss,mark,luck,luck_mark,id,xgid"
_DETAIL_COLUMNS = "opponent,rating,opponent_rating,date,event,round,site,counts_for_pr"
_NOTE_COLUMNS = ("comment", "stored_engine", "stored_level", "stored_best", "stored_loss")
_MATCH_ANSWERS = ("best", "equity", "loss")

Cells = Sequence[object]


@dataclass(frozen=True)
class Part:
    """The columns of one table, list or match. Its rows have the `own` cells, and then the `added` ones."""

    own: Cells
    added: tuple[str, ...]
    answers: tuple[str, ...]  # of the added ones, those that get another name if a table has theirs


MATCH_PART = Part((), (*f"{FIRST_MATCH_COLUMNS},{_DETAIL_COLUMNS}".split(","), *_NOTE_COLUMNS), _MATCH_ANSWERS)


class ListRows:
    def __init__(self, headings: Cells, columns: AnswerColumns, file: str, report: ListReport | None = None) -> None:
        """With a `report`, each row gets what its file says of it."""
        self._columns, self._file, self._report = columns, file, report
        added = (*columns.answers, *columns.particulars, "file", "line", *(_NOTE_COLUMNS if report else ()))
        self.part = Part(tuple(headings), added, columns.answers)

    @classmethod
    def of(cls, report: ListReport) -> "ListRows":
        listed = report.listed
        columns = AnswerColumns(listed.has_played, bool(report.listing.effort.judges))
        return cls(listed.source.headings, columns, report.file, report if listed.saved else None)

    def rows(self, answers: Sequence[Answer]) -> list[Cells]:
        """An empty line stays one."""
        width = len(self.part.own)
        rows: list[Cells] = []
        for answer, added in zip(answers, self._columns.cells(answers), strict=True):
            place = (self._file, answer.line) if answer.hint or answer.error else (None, None)
            row = [*answer.cells[:width], *[None] * (width - len(answer.cells)), *added, *place]
            if self._report:
                row += map(_note_cells(self._report.notes_on(answer.line)).get, _NOTE_COLUMNS)
            rows.append(row if answer.cells else [])
        return rows


def match_rows(report: MatchReport) -> list[Cells]:
    return [printable_cells(map(_decision_row(report, verdict).get, MATCH_PART.added)) for verdict in report.verdicts]


class Sheet:
    """The tables' own columns come first. Columns of one name are one column."""

    def __init__(self, parts: Iterable[Part]) -> None:
        parts = sorted(parts, key=lambda part: part != MATCH_PART)
        own = dict.fromkeys(key for part in parts for key in numbered(part.own))
        taken = {heading for heading, _ in own}
        keys = {
            part: [
                *numbered(part.own),
                *((free_name(name, taken) if name in part.answers else name, 1) for name in part.added),
            ]
            for part in parts
        }
        columns = list(own | dict.fromkeys(key for part in parts for key in keys[part]))
        self.headings = [heading for heading, _ in columns]
        self._pickers = {part: _picker(keys[part], columns) for part in parts}

    def arranged(self, part: Part, rows: Iterable[Cells]) -> Iterator[Cells]:
        pick = self._pickers[part]
        return (pick([*row, None]) if row else () for row in rows)


def _picker(keys: list[tuple[object, int]], columns: list[tuple[object, int]]) -> "itemgetter[Any]":
    """Takes each column's first cell from a row, or the row's last cell if it has none."""
    first = {key: at for at, key in reversed(list(enumerate(keys)))}
    return itemgetter(*(first.get(column, -1) for column in columns))


def _note_cells(notes: Notes) -> dict[str, Any]:
    stored = stored_object(notes.hints[0]) if notes.hints else {}
    return {"comment": printable_lines(notes.comment)} | {f"stored_{name}": value for name, value in stored.items()}


def _decision_row(report: MatchReport, verdict: Verdict) -> dict[str, Any]:
    names, details, seat = report.match.names, report.match.details, verdict.seat
    return (
        verdict_object(verdict)
        | _note_cells(report.notes.on(verdict))
        | {
            "file": report.file,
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
