"""Positions from a list of IDs, clipboards, a spreadsheet or a saved position."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Position, check_score_is_in_table
from barpoint.protocol.files import NothingFound
from barpoint.protocol.lines import Problem, split_lines

from .id_line import tidy
from .overrides import Overrides
from .pasted import Found, Pasted
from .position_table import find_table


@dataclass
class PositionList:
    """A long list is never held as positions: `positions` reads them as they are asked for."""

    rows: Iterable[Found]
    size: int  # about how many there are
    overrides: Overrides = field(default_factory=Overrides)
    problems: list[Problem] = field(default_factory=list)  # complete once `positions` has been read through
    assumptions: Iterable[str] = ()  # likewise
    refused: int = 0  # rows
    saved: dict[int, GameRecord] = field(default_factory=dict)  # positions with their comments and analysis, by line

    def positions(self) -> Iterator[tuple[int, Position]]:
        """The positions, each with its line. This is to be done once, since it adds the bad rows to `problems`."""
        for line, position in self._checked():
            if isinstance(position, InputError):
                self.problems.append(Problem(line, str(position)))
                self.refused += 1
            else:
                yield line, position

    def require_a_position(self) -> "PositionList":
        if not any(isinstance(position, Position) for _, position in self._checked()):
            reasons = [f"line {line}: {error}" for line, error in islice(self._checked(), 20)]
            raise InputError("; ".join(reasons))
        return self

    def _checked(self) -> Iterator[Found]:
        for line, position in self.rows:
            try:
                if isinstance(position, Position):
                    position = self.overrides.apply(position)
                    check_score_is_in_table(position)
            except InputError as error:
                position = error
            yield line, position


def read_position_list(text: str, overrides: Overrides) -> PositionList:
    lines = split_lines(tidy(text))
    if table := find_table(lines):
        problems = [
            Problem(table.header_line, f"the column {heading!r} is not understood, and is left out")
            for heading in table.columns.not_understood
        ]
        listed = PositionList(table, len(table), overrides, problems, table.columns.assumptions)
        if next(iter(table), None):
            return listed.require_a_position()
    elif pasted := Pasted(lines):
        lines_without = "the line" if pasted.passed_over == 1 else f"the {pasted.passed_over} lines"
        assumptions = [f"{lines_without} without an ID can be passed over"] if pasted.passed_over else []
        return PositionList(pasted, len(pasted), overrides, assumptions=assumptions).require_a_position()
    raise NothingFound("found no match and no position ID in it")
