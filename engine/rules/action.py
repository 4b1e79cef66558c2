"""A player's choice, with the position in which it is made."""

from dataclasses import dataclass

from .position import Act, Position


@dataclass(frozen=True, slots=True)
class Action:
    position: Position  # before it
    act: Act
    board: bytes | None = None  # after a play, with the opponent on roll; None if unrecorded or illegal
    path: int = 0
    set_up: bool = False  # the position was set, dice and all, so there was no chance to double

    @property
    def seat(self) -> int:
        """A resignation's position has it on offer already, so there the other player is to decide."""
        return self.position.decider ^ (self.act == Act.RESIGN)
