"""Reads the choice in a table's `played` column, and says what it loses."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.protocol.notation import find_play, read_cube_acts

from .review import cube_loss

_ROLL = re.compile(r"([1-6])-?([1-6])(?:\s*:\s*|\s+(?=\w+\*?/))")
_OFFERS = (Act.ROLL, Act.DOUBLE)


class Played(NamedTuple):
    """With neither field, nothing was played."""

    board: bytes | None = None  # as in `RankedPlay.board`
    cube_acts: Sequence[Act] = ()

    def loss(self, hint: Hint) -> float | None:
        """`Double, pass` names two choices, and loses what both do."""
        if self.board:
            return next((hint.loss_of(play) for play in hint.plays if play.board == self.board), 0.0)
        if self.cube_acts:
            return sum(cube_loss(act, hint.cube) for act in self.cube_acts) if hint.cube else 0.0
        return None


def read_played(positions: Sequence[Position], texts: Sequence[str]) -> list[Played | InputError]:
    rolled = [row for row, (position, text) in enumerate(zip(positions, texts, strict=True)) if text and position.dice]
    boards, dice = [positions[row].board for row in rolled], [positions[row].dice for row in rolled]
    legal = dict(zip(rolled, legal_results_of_each(boards, dice), strict=True)) if rolled else {}
    found: list[Played | InputError] = []
    for row, (position, text) in enumerate(zip(positions, texts, strict=True)):
        try:
            found.append(_read(position, text.rstrip("?! "), legal.get(row)) if text else Played())
        except InputError as error:
            found.append(InputError(f"under 'played': {error}"))
    return found


def _read(position: Position, text: str, legal: dict[bytes, int] | None) -> Played:
    if position.resignation:
        raise InputError("only plays and cube actions are rated, and here a resignation is on offer")
    if acts := read_cube_acts(text):
        return Played(cube_acts=_checked(position, acts))
    if not position.dice:
        raise InputError(f"{text[:40]!r} is no cube action, and a play needs dice")
    if roll := _ROLL.match(text):
        if sorted(map(int, roll.groups())) != sorted(position.dice):
            raise InputError("the roll is {}{}, not {}{}".format(*position.dice, *roll.groups()))
        text = text[roll.end() :]
    return Played(find_play(position.board, position.dice, text, legal)[0])


def _checked(position: Position, acts: list[Act]) -> list[Act]:
    if position.dice:
        raise InputError("that is a cube action, but the dice have been rolled")
    if len(acts) > 2 or (len(acts) == 2 and (acts[0] not in _OFFERS or acts[1] in _OFFERS)):
        raise InputError("a cube action is a double or no double, an answer to it, or one of each")
    if Act.BEAVER in acts and not position.may_beaver:
        raise InputError("beavers are not allowed here")
    if position.decision == Decision.ROLL and acts[0] != Act.ROLL:
        raise InputError("no cube action is open here")
    if position.doubled and acts[-1] in _OFFERS:
        raise InputError("a double is pending, so the choice is to take or to pass")
    return acts[-1:] if position.doubled else acts
