"""Reference positions, and positions like a given one, as tables, JSON objects and CSV."""

import textwrap
from collections.abc import Sequence
from typing import Any

from barpoint.analysis.library.queries import ListedReference, Mistake
from barpoint.analysis.library.similar import Similar
from barpoint.analysis.stored_analysis import notes_of
from barpoint.analysis.wording import dice_text
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.xgid import read_written

from .library import Row, mistake_row, table_of, with_rollout
from .records import stored_analysis

REFERENCE_COLUMNS = (
    *("number", "id", "xgid", "type", "kind", "dice", "tags", "note", "best", "equity"),
    *("trials", "standard_error", "effort", "source", "added"),
)
SIMILAR_COLUMNS = (
    *("distance", "id", "xgid", "type", "kind", "dice", "best", "number", "tags", "note"),
    *("match", "game", "move", "date", "player", "opponent", "played", "loss", "mark", "trials", "standard_error"),
)

_NOTE_WIDTH = 50


def reference_row(reference: ListedReference) -> Row:
    position = read_written(reference.xgid)
    row: Row = {"number": reference.number, "id": gnubg_id(position), "dice": dice_text(position)}
    row |= reference._asdict() | {"tags": reference.tags.splitlines()}
    row["stored_analysis"] = stored_analysis(notes_of(position, "", row.pop("opinions")))
    return with_rollout(row)


def similar_row(similar: Similar) -> Row:
    found = similar.found
    row = mistake_row(found) if isinstance(found, Mistake) else reference_row(found)
    return {"distance": round(similar.distance, 2), "id": gnubg_id(similar.position)} | row


def references_table(rows: Sequence[Row]) -> str:
    cells = [
        [f"P{row['number']}", row["kind"], row["dice"], _best(row), row["xgid"], ", ".join(row["tags"]), _brief(row)]
        for row in rows
    ]
    return table_of(["Position", "Kind", "Dice", "Best", "XGID", "Tags", "Note"], cells, decimals=3)


def similar_table(rows: Sequence[Row]) -> str:
    def cells(row: Row) -> list[Any]:
        if "number" in row:
            place, remark = f"P{row['number']}", "; ".join(filter(None, [", ".join(row["tags"]), _brief(row)]))
        else:
            place, remark = "{match}/{game}/{move}".format(**row), "{player}: {played} lost {loss:.3f}".format(**row)
        return [row["distance"], place, row["kind"], row["dice"], _best(row), row["xgid"], remark]

    return table_of(["Distance", "Where", "Kind", "Dice", "Best", "XGID", ""], list(map(cells, rows)), decimals=1)


def _best(row: Row) -> str:
    return f"{row['best']} (rollout)" if "rollout" in row else row["best"] or "waiting"


def _brief(row: Row) -> str:
    return textwrap.shorten(row["note"], _NOTE_WIDTH, placeholder="...")
