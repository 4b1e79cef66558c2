"""Positions, plays and hints as text and JSON."""

from typing import Any

from barpoint.analysis.explanations import output
from barpoint.analysis.explanations.explanation import Explanation
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Position
from barpoint.protocol import notation
from barpoint.protocol.ids import gnubg_ids, pasted
from barpoint.protocol.ids import xgid as xgids
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.output import hint_json

from .checks import checked_position, of_kind, whole_number


def read_position(text: str, *, after: str | None = None) -> Position:
    """A position from any form that `barpoint hint` takes. Dice after the ID replace any inside it.

    The plays in `after` are made first, as in `21: 13/11 6/5, 64: 24/14`.
    """
    plays = None if after is None else of_kind(after, str, "the plays")
    return pasted.read_position(of_kind(text, str, "a position's text"), Overrides(after=plays))


def gnubg_id(position: Position) -> str:
    return gnubg_ids.gnubg_id(checked_position(position, may_be_over=True))


def xgid(position: Position) -> str:
    return xgids.xgid(checked_position(position, may_be_over=True))


def position_id(board: bytes) -> str:
    return gnubg_ids.position_id(checked_position(Position(board), may_be_over=True).board)


def write_play(path: int) -> str:
    path = whole_number(path, "a play's path", 0, 2**64 - 1)
    if not all(0 < hop.source - hop.target <= 6 and hop.source <= BAR for hop in hops_of(path)):
        raise InputError(f"{path} is not the path of a play")
    return notation.write_play(path)


def explanation_object(explanation: Explanation) -> dict[str, Any]:
    return dict(output.explanation_object(of_kind(explanation, Explanation, "an explanation")))


def hint_object(hint: Hint) -> dict[str, Any]:
    return dict(hint_json.hint_object(of_kind(hint, Hint, "a hint")))
