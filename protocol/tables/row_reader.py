"""Reads the position and the choice made from the cells of a table's row."""

import re
from dataclasses import replace
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.id_line import is_bare
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position

from .cells import pair_in_date
from .columns import Columns
from .fields import OTHER_SIDE, PAIRS, READERS, bare_value, cell_at, plain_heading, value_at


class RowReader:
    """`assumptions` grows as rows are read."""

    def __init__(self, columns: Columns) -> None:
        self._headings, self._fields = columns.headings, columns.fields
        self.assumptions: dict[str, None] = {}
        self._read_fields = {
            field: column for field, column in self._fields.items() if field.removeprefix("likely_") in READERS
        }
        # Unless its heading says whose it is, a score may be given by seat.
        self._is_by_seat = not any(
            re.search(OTHER_SIDE, plain_heading(self._headings[self._fields[half]]))
            for half in ("other_score", "other_away")
            if half in self._fields
        )

    @property
    def has_played(self) -> bool:
        return "played" in self._fields

    @property
    def has_plays_first(self) -> bool:
        return "after" in self._fields

    def beside_id(self, cells: list[str]) -> tuple[str, ...]:
        """The other cells that say something of the position."""
        return tuple([cell_at(cells, column) for column in self._read_fields.values()])

    def played(self, cells: list[str]) -> str:
        value = value_at(cells, self._fields["played"]) if self.has_played else ""
        return "{}/{}".format(*pair) if value and (pair := pair_in_date(value)) else value

    def read(self, overrides: Overrides, id_text: str, *beside_id: str) -> Position:
        """The columns overrule the ID, and `overrides` both."""
        if not id_text:
            raise InputError("this row has no Position ID or XGID")
        cells = dict(zip(self._read_fields, beside_id, strict=True))
        given = {field: self._read(field, cell) for field, cell in cells.items() if field in READERS}
        position = read_position(id_text, Overrides(after=given.pop("after", None) or overrides.after))
        for whole, halves in PAIRS.items():
            first, second = (given.pop(half, None) for half in halves)
            if first is not None and second is not None:
                given[whole] = READERS[whole](f"{first}-{second}")
            elif first or second:
                raise InputError(f"this row has only half of the {whole}")
        if "likely_dice" in cells and is_bare(id_text) and not position.dice:
            given["dice"] = self._read("likely_dice", cells["likely_dice"])
            self._assume(f"the column {self._headings[self._fields['likely_dice']]!r} holds the dice")
        if given.pop("post_crawford", None):
            given["crawford"] = False
        return replace(overrides, after=None).apply(self._fitted(Overrides(**given), position).apply(position))

    def _read(self, field: str, cell: str) -> Any:
        heading, value = self._headings[self._fields[field]], bare_value(cell)
        if not value and cell.strip("'-"):
            self._assume(f"{cell!r} under {heading!r} stands for a blank")
        try:
            return READERS[field.removeprefix("likely_")](value) if value else None
        except InputError as error:
            cause = "; a spreadsheet has made a date of it, so format the column as text" if pair_in_date(value) else ""
            raise InputError(f"under {heading!r}: {error}{cause}") from error

    def _fitted(self, given: Overrides, position: Position) -> Overrides:
        """Settles what the columns leave open, going by the ID where it agrees with them."""
        same_length = given.length in (None, position.match_length)
        if self._is_by_seat and given.score and same_length and sorted(given.score) == sorted(position.score):
            given = replace(given, score=None)
        if self._is_by_seat and given.away and sorted(given.away) == sorted(map(position.away, (0, 1))):
            given = replace(given, away=None)
        if given.score and given.away:
            given = replace(given, away=None)
        if (pair := given.score or given.away) and pair[0] != pair[1]:
            self._assume("the first score is that of the player on roll")
        if (given.cube or 1) > 1 and not given.owner and position.cube_owner is None and given.cube != position.cube:
            self._assume("a turned cube belongs to the player on roll")
            given = replace(given, owner="me")
        return given

    def _assume(self, assumption: str) -> None:
        self.assumptions[assumption] = None
