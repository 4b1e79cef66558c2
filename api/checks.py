"""Checks on all that enters through the Python interface. What lies behind it checks nothing, to be fast."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from barpoint.engine.effort import MAX_PLIES, Effort
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import CHECKERS, OFF, OPPONENT_OFF, WIDTH
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position, Resignation, check_score_is_in_table
from barpoint.engine.rules.variation import Variation, variation_named
from barpoint.protocol.efforts import DEFAULT_EFFORT, effort_from
from barpoint.protocol.ids.pasted import read_dice, read_position

_Kind = TypeVar("_Kind")


def of_kind(value: object, kind: type[_Kind], name: str) -> _Kind:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, not {value!r:.60}")
    return value


def whole_number(value: object, name: str, least: int, most: int = 10**9) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not {value!r:.60}")
    return int(value)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} is True or False, not {value!r:.60}")
    return bool(value)


def file_path(value: object, name: str) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or "\0" in text:
        raise InputError(f"{name} must be the path of a file, not {value!r:.60}")
    return Path(text)


def several(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise InputError(f"{name} must be a list, not {values!r:.60}")
    return list(values)


def each_position(check: Callable[[Any], Position], positions: object, name: str) -> list[Position]:
    """A refusal names the row."""
    checked = []
    for row, position in enumerate(several(positions, name)):
        try:
            checked.append(check(position))
        except InputError as error:
            raise InputError(f"position {row}: {error}") from None
    return checked


def checked_dice(dice: object) -> Dice:
    if isinstance(dice, str):
        return read_dice(dice)
    faces = [whole_number(face, "a die", 1, 6) for face in several(dice, "dice")]
    if len(faces) != 2:
        raise InputError(f"there are two dice, not {len(faces)}")
    return max(faces), min(faces)


def checked_variation(name: object) -> Variation:
    return variation_named(of_kind(name, str, "a variation"))


def checked_position(position: object, may_be_over: bool = False) -> Position:
    """The position with plain ints and tuples, and the high die first, as the engine expects."""
    if isinstance(position, str):
        return read_position(position)
    given = of_kind(position, Position, "a position")
    if may_be_over and is_over(given.board):
        # With one of the winner's checkers put back, all else can be checked.
        board = np.frombuffer(given.board, np.int8).copy()
        board[[0, OPPONENT_OFF]] += np.array([-1, 1], np.int8)
        return replace(checked_position(replace(given, board=board.tobytes())), board=given.board)
    if given.check().beavers_made:
        raise InputError("a position with a beaver pending is not supported; give the cube after it")
    dice, owner, offer = given.dice, given.cube_owner, given.resignation
    return Position(
        given.board,
        None if dice is None else (int(max(dice)), int(min(dice))),
        int(given.player),
        int(given.cube),
        None if owner is None else int(owner),
        bool(given.doubled),
        int(given.match_length),
        (int(given.score[0]), int(given.score[1])),
        bool(given.crawford),
        bool(given.jacoby),
        bool(given.beavers),
        int(given.cube_limit),
        None if offer is None else Resignation(*map(int, offer)),
    )


def answerable(position: object) -> Position:
    check_score_is_in_table(checked := checked_position(position))
    return checked


def is_over(board: object) -> bool:
    """Whether the side that has just played has borne off its last checker."""
    if not isinstance(board, bytes) or len(board) != WIDTH:
        return False
    cells = memoryview(board).cast("b")
    return cells[OPPONENT_OFF] == -CHECKERS and cells[OFF] != CHECKERS


def checked_effort(plies: object, effort: object, skill: object = None) -> Effort:
    depth = None if plies is None else whole_number(plies, "plies", 0, MAX_PLIES)
    if not isinstance(skill, Real | None):
        raise InputError(f"a skill is a PR, not {skill!r:.60}")
    if isinstance(effort, Effort):
        if depth is not None or skill is not None:
            raise InputError("give only one of plies, an effort and a skill")
        return effort
    name = None if effort is None else of_kind(effort, str, "an effort that is not an Effort")
    return effort_from(depth, name, None if skill is None else float(skill)) or DEFAULT_EFFORT
