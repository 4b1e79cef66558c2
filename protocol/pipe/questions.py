"""Reads the pipe's lines a batch at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from barpoint.engine.cube.stakes import Stake, stake_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import ROLL_INDEX
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.clean_ids import CleanIds
from barpoint.protocol.ids.gnubg_ids import match_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.output.match_context import MatchContext

from .lines import TOO_LONG


class Situation(NamedTuple):
    """All that a line says but the board. Many lines share one."""

    position: Position  # with any board
    match_id: str
    stake: Stake
    roll: int | None  # a row of ROLLS, if the question is how to play it
    context: MatchContext


class Questions(NamedTuple):
    boards: Boards
    situations: list[Situation | str]  # or why the line is refused


class QuestionReader:
    def __init__(self, overrides: Overrides, cubeless: bool) -> None:
        self._overrides = overrides
        self._cubeless = cubeless
        self._clean_ids = CleanIds(self._read_alone)

    def read(self, lines: Sequence[str | None]) -> Questions:
        """None stands for an oversized line."""
        # Where plays follow, the rest of a position depends on its board.
        boards, clean = self._clean_ids.read(["" if self._overrides.after else line or "" for line in lines])
        situations: list[Situation | str] = []
        for row, line in enumerate(lines):
            try:
                situations.append(situation := clean.get(row) or self._read_alone(line))
            except InputError as error:
                situations.append(str(error))
            else:
                if row not in clean:
                    boards[row] = situation.position.points
        return Questions(boards, situations)

    def _read_alone(self, line: str | None) -> Situation:
        if line is None:
            raise InputError(TOO_LONG)
        position = read_position(line, self._overrides)
        roll = int(ROLL_INDEX[position.dice]) if position.dice and not position.resignation else None
        return Situation(
            position, match_id(position), stake_of(position, self._cubeless), roll, MatchContext.of(position)
        )
