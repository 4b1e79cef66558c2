"""Tables of positions in, records out."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from barpoint.analysis.answer_table import AnswerColumns, free_name, numbered
from barpoint.analysis.lists import ListReport, answer_list
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.queries import Listing
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.overrides import AS_GIVEN
from barpoint.protocol.ids.rows import LIST_HEADINGS
from barpoint.protocol.importing import import_file
from barpoint.protocol.position_list import PositionList, list_of_table
from barpoint.protocol.tables.position_table import GivenRow, PositionTable

from .checks import file_path, several
from .text import xgid

Record = dict[Any, Any]


def answered_records(engine: Engine, listing: Listing, table: object) -> list[Record]:
    listed = _in_file(table) if isinstance(table, str | os.PathLike) else _of_records(table)
    remarks = [message for _, message in listed.problems]
    own = dict.fromkeys(
        heading if number == 1 else f"{heading}.{number - 1}" for heading, number in numbered(listed.source.headings)
    )
    columns = AnswerColumns(listed.has_played, bool(listing.effort.judges))
    added = [*(free_name(name, own) for name in columns.answers), *columns.particulars]
    records = []
    for answers in answer_list(ListReport("", listing, listed), engine):
        for answer, cells in zip(answers, columns.cells(answers), strict=True):
            if answer.cells:
                given = own | dict(zip(own, answer.cells, strict=False))
                records.append(given | dict(zip(added, cells, strict=True)) | given)
    for remark in [*remarks, *(f"assumed: {assumption}" for assumption in listed.assumptions)]:
        warnings.warn(remark, stacklevel=3)
    return records


def _in_file(name: object) -> PositionList:
    match import_file(path := file_path(name, "a table")):
        case [PositionList() as listed]:
            return listed
    raise InputError(f"{path} holds a match, which `read_matches` and `Engine.analyse` take")


def _of_records(table: Any) -> PositionList:
    # This is how a pandas DataFrame gives its rows; a Series is iterated over like a list.
    given = table.to_dict("records") if hasattr(table, "columns") and hasattr(table, "to_dict") else table
    if isinstance(given, Mapping):
        raise InputError("a table is a list of dicts, one for each row, and not a dict of columns")
    records = [row if isinstance(row, Mapping) else {LIST_HEADINGS[0]: row} for row in several(given, "a table")]
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    rows = (
        GivenRow(line, [xgid(cell) if isinstance(cell, Position) else cell for cell in map(record.get, headings)])
        for line, record in enumerate(records, 1)
    )
    return list_of_table(PositionTable(GivenRow(0, headings), rows), AS_GIVEN)
