"""A play made one die at a time, as a person moves the checkers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from .board import CHECKERS, OFF
from .dice import Dice
from .plays import Hop, hops_of, single_hops
from .position import stack_boards
from .turn import legal_results, turned


@dataclass(frozen=True)
class PartialPlay:
    board: bytes  # seen by the mover
    dice_left: tuple[int, ...]
    legal: dict[bytes, int]
    hops: tuple[Hop, ...] = ()
    dice_used: tuple[int, ...] = ()

    @classmethod
    def begin(cls, board: bytes, dice: Dice) -> Self:
        return cls(board, dice * (2 if dice[0] == dice[1] else 1), legal_results(board, dice))

    @property
    def complete(self) -> bool:
        return self._has_ended() and turned(self.board) in self.legal

    def steps(self) -> Iterator["PartialPlay"]:
        """Each next hop after which the play can still be completed legally, the higher die first."""
        if self._has_ended():
            return
        for die in sorted(set(self.dice_left), reverse=True):
            at = self.dice_left.index(die)
            left = self.dice_left[:at] + self.dice_left[at + 1 :]
            plays = single_hops(stack_boards([self.board]), die)
            for board, path in zip(plays.boards, plays.paths.tolist(), strict=True):
                step = PartialPlay(bytes(board), left, self.legal, (*self.hops, *hops_of(path)), (*self.dice_used, die))
                if step.complete or any(step.steps()):
                    yield step

    def continuations(self) -> Iterator["PartialPlay"]:
        """This play after any number of further steps."""
        for step in self.steps():
            yield step
            yield from step.continuations()

    def moves(self) -> dict[tuple[int, int], "PartialPlay"]:
        """Every move of one checker with one die or more, by its source and target."""
        found: dict[tuple[int, int], PartialPlay] = {}
        reached = [(step.hops[-1].source, step) for step in self.steps()]
        for source, step in reached:
            target = step.hops[-1].target
            known = found.setdefault((source, target), step)
            # Of two routes, a hit on the way should be asked for, by stopping there.
            if len(known.hops) == len(step.hops) and step._hits() < known._hits():
                found[source, target] = step
            reached += [(source, onward) for onward in step.steps() if onward.hops[-1].source == target]
        return found

    def _hits(self) -> int:
        return sum(hop.hits for hop in self.hops)

    def _has_ended(self) -> bool:
        dice_to_play = len(hops_of(next(iter(self.legal.values()))))
        return len(self.hops) == dice_to_play or self.board[OFF] == CHECKERS
