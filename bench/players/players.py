"""The players of an automated match. Each answers a batch of positions."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import flip
from barpoint.engine.rules.plays import distinct_plays
from barpoint.engine.rules.position import Act, Position, stack_boards
from barpoint.engine.rules.turn import move_checkers, turned
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.notation import read_steps

from .failures import Failure, Fault
from .gnubg import GnubgPool

_BEST_PLAY = re.compile(r"^ +1\. Cube\w+ \d-ply +(.+?) +Eq\.:", re.MULTILINE)
_VERDICT = re.compile(r"Proper cube action: ([\w ]+), (take|pass|beaver)")


class Player(Protocol):
    def choose(self, positions: Sequence[Position]) -> Sequence[Action | Failure]:
        """A failure in place of a choice abandons that game."""


@dataclass(frozen=True)
class EnginePlayer:
    engine: Engine
    effort: Effort
    cubeless: bool

    def choose(self, positions: Sequence[Position]) -> list[Action]:
        return self.engine.choose(positions, self.effort, self.cubeless)


class RandomPlayer:
    """Picks any legal play, never doubles and always takes.

    The pick depends on the seed and the position alone, so that a resumed run goes on as it would have.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def choose(self, positions: Sequence[Position]) -> list[Action]:
        dice = np.array([position.dice or (1, 1) for position in positions])
        plays = distinct_plays(stack_boards(position.board for position in positions), dice)
        counts = np.bincount(plays.turn)
        draws = [zlib.crc32(f"{self._seed} {each.dice} {each.board.hex()}".encode()) for each in positions]
        picks = flip(plays.boards[counts.cumsum() - 1 - np.array(draws) % counts])
        return [
            Action(position, Act.PLAY, bytes(board))
            if position.dice
            else Action(position, Act.TAKE if position.doubled else Act.ROLL)
            for position, board in zip(positions, picks, strict=True)
        ]


@dataclass(frozen=True)
class GnubgPlayer:
    """Asks for a hint on each position afresh, so nothing carries over and gnubg never resigns."""

    pool: GnubgPool

    def choose(self, positions: Sequence[Position]) -> list[Action | Failure]:
        # gnubg cannot load a pending double, so a take is read from its verdict on the double.
        ids = [gnubg_id(replace(position, doubled=False)) for position in positions]
        replies = self.pool.ask([[f"set gnubgid {text}", "hint 1"] for text in ids])
        return [
            _read_hint(position, reply) if isinstance(reply, str) else reply
            for position, reply in zip(positions, replies, strict=True)
        ]


def result_of(position: Position, play: str) -> bytes:
    """The board after a play in gnubg's notation, which is taken on trust."""
    return turned(move_checkers(position.board, read_steps(play)))


def _read_hint(position: Position, reply: str) -> Action | Failure:
    if "Illegal" in reply:
        return Failure(Fault.ILLEGAL, f"gnubg refused the position {gnubg_id(position)}")
    if position.dice and (play := _BEST_PLAY.search(reply)):
        try:
            return Action(position, Act.PLAY, result_of(position, play[1]))
        except InputError as error:
            return Failure(Fault.ILLEGAL, f"gnubg's play at {gnubg_id(position)} is impossible: {error}")
    if position.dice and "There are no legal moves" in reply:
        return Action(position, Act.PLAY, turned(position.board))
    if not position.dice and (verdict := _VERDICT.search(reply)):
        if position.doubled:
            return Action(position, Act.PASS if verdict[2] == "pass" else Act.TAKE)
        return Action(position, Act.DOUBLE if verdict[1].startswith(("Double", "Redouble", "Optional")) else Act.ROLL)
    return Failure(Fault.ILLEGAL, f"gnubg's answer on {gnubg_id(position)} made no sense: {reply[-120:]!r}")
