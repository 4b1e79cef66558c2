"""Positions from a list of IDs, clipboards, a spreadsheet or a saved position."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Position, check_score_is_in_table

from .files import NothingFound
from .ids.overrides import AS_GIVEN, Overrides
from .ids.pasted import Pasted
from .ids.rows import LIST_HEADINGS, Remarks, Row, RowSource
from .ids.xgid import xgid
from .lines import Problem, split_lines
from .tables.cells import USUAL_DIALECT, Dialect
from .tables.csv_table import read_csv_table
from .tables.position_table import PositionTable

_REASONS_GIVEN = 20


@dataclass
class PositionList:
    """A long list is never held as positions: they are read as they are asked for."""

    source: RowSource
    overrides: Overrides = AS_GIVEN
    problems: list[Problem] = field(default_factory=list)  # complete once the rows have been gone through
    assumptions: Iterable[str] = ()  # likewise
    refused: int = 0  # rows
    saved: dict[int, GameRecord] = field(default_factory=dict)  # positions with their comments and analysis, by line
    dialect: Dialect = USUAL_DIALECT
    has_played: bool = False  # a column with the choices that were made

    def rows(self) -> Iterator[Row]:
        return self.source.rows(self.overrides)

    def positions(self) -> Iterator[tuple[int, Position]]:
        """The positions, each with its line. This is to be done once, since it adds the bad rows to `problems`."""
        return ((row.line, position) for row, position in self._good_rows())

    def annotated_positions(self) -> Iterator[tuple[int, Position, Remarks]]:
        """In place of `positions`."""
        return ((row.line, position, self.source.remarks_on(row)) for row, position in self._good_rows())

    def _good_rows(self) -> Iterator[tuple[Row, Position]]:
        for row in self.rows():
            if isinstance(row.position, InputError):
                self.refuse(row.line, str(row.position))
            elif row.position:
                yield row, row.position

    def refuse(self, line: int, reason: str) -> None:
        self.problems.append(Problem(line, reason))
        self.refused += 1

    def require_a_position(self) -> "PositionList":
        if not any(isinstance(row.position, Position) for row in self.rows()):
            reasons = (f"line {row.line}: {row.position}" for row in self.rows() if row.position)
            raise InputError("; ".join(islice(reasons, _REASONS_GIVEN)))
        return self


@dataclass(frozen=True)
class _SavedPositions:
    games: dict[int, GameRecord]
    headings = LIST_HEADINGS

    def __len__(self) -> int:
        return len(self.games)

    def rows(self, overrides: Overrides) -> Iterator[Row]:
        for line, game in self.games.items():
            position: Position | InputError
            try:
                check_score_is_in_table(position := overrides.apply(game.start))
            except InputError as error:
                position = error
            yield Row(line, (xgid(game.start),), position)

    def remarks_on(self, row: Row) -> Remarks:
        return Remarks(self.games[row.line].comment)


def saved_positions(games: dict[int, GameRecord]) -> PositionList:
    return PositionList(_SavedPositions(games), saved=games)


def list_of_table(table: PositionTable, overrides: Overrides) -> PositionList:
    reader = table.reader
    problems = [
        Problem(table.header_line, f"the column {heading!r} is not understood, and has no effect on the answers")
        for heading in table.columns.not_understood
    ]
    return PositionList(
        table, overrides, problems, reader.assumptions, dialect=table.dialect, has_played=reader.has_played
    )


def list_in_file(table: PositionTable, overrides: Overrides) -> PositionList:
    """A table with IDs comes back even if every row is bad. One without is some other table."""
    listed = list_of_table(table, overrides)
    return listed if table.columns.has_ids else listed.require_a_position()


def read_position_list(text: str, overrides: Overrides) -> PositionList:
    table = read_csv_table(io.StringIO(text, newline=None))
    if table is not None and not table.is_empty:
        return list_in_file(table, overrides)
    if table is None and (pasted := Pasted(split_lines(text))):
        lines_without = "the line" if pasted.passed_over == 1 else f"the {pasted.passed_over} lines"
        assumptions = [f"{lines_without} without an ID can be passed over"] if pasted.passed_over else []
        return PositionList(pasted, overrides, assumptions=assumptions).require_a_position()
    raise NothingFound("found no match and no position ID in it")
