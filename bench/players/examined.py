"""A player under examination on single decisions, where a failure costs that decision only."""

from collections.abc import Sequence

from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Position

from .failures import MOST_FAILURES_IN_A_ROW, Failure, Fault
from .players import Player


class Examined:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._failures_in_a_row = 0
        self.faults = dict.fromkeys(Fault, 0)

    def choose(self, positions: Sequence[Position]) -> list[Action]:
        """A failure becomes a resignation, which no label lists, and so is rated as the worst choice."""
        return list(map(self._counted, positions, self._player.choose(positions)))

    def _counted(self, position: Position, choice: Action | Failure) -> Action:
        if not isinstance(choice, Failure):
            self._failures_in_a_row = 0
            return choice
        self.faults[choice.fault] += 1
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise BarpointError(f"stopped after {MOST_FAILURES_IN_A_ROW} failures in a row. The last: {choice}")
        return Action(position, Act.RESIGN)
