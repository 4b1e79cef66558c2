"""The cube and the score of each row in an array of boards."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from barpoint.engine.arrays import Ints, merge_equal_rows
from barpoint.engine.cube.stakes import Stake, stake_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position

from .checks import answerable, several

_OWNERS = {0: None, 1: 1, -1: 0}


@dataclass(frozen=True, eq=False, kw_only=True)
class Stakes:
    """Each field is one value for all the rows, or an array with one for each. All are seen by the side on roll."""

    cube: ArrayLike = 1
    owner: ArrayLike = 0  # 1 for the side on roll, -1 for its opponent, and 0 for the centre
    away: ArrayLike = 0  # the points that it needs; 0 for money
    opponent_away: ArrayLike = 0
    crawford: ArrayLike = False  # otherwise 1-away is post-Crawford
    jacoby: ArrayLike = True  # money only
    beavers: ArrayLike = True  # money only


Like = Position | str | Stakes | Iterable[Position | str]


def stakes_by_row(like: Like, rows: int, cubeless: bool) -> tuple[list[Stake], Ints]:
    """Some stakes, and for each row the number of its own among them."""
    if isinstance(like, Position | str):
        return [_stake_like(like, cubeless)], np.broadcast_to(0, rows)
    given: list[Position | str] | Ints
    if isinstance(like, Stakes):
        given = np.column_stack([_column(getattr(like, field.name), field.name, rows) for field in fields(Stakes)])
        kept, which = merge_equal_rows(given)
    else:
        if len(given := several(like, "`like`, unless it is a position or `Stakes`,")) != rows:
            raise InputError(f"there are {rows:,} boards, and `like` has {len(given):,} positions")
        kept = which = np.arange(rows)
    stakes = []
    for row in kept.tolist():
        try:
            position = given[row] if isinstance(given, list) else _position(*given[row].tolist())
            stakes.append(_stake_like(position, cubeless))
        except InputError as error:
            raise InputError(f"row {row}: {error}") from None
    return stakes, which


def _stake_like(like: Position | str, cubeless: bool) -> Stake:
    position = answerable(like)
    if position.doubled or position.resignation:
        raise InputError("`like` cannot have a double or a resignation pending")
    return stake_of(position, cubeless)


def _column(values: ArrayLike, name: str, rows: int) -> Ints:
    try:
        return np.broadcast_to(np.asarray(values).astype(np.int64, casting="same_kind"), rows)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be a whole number, or an array of {rows:,} of them") from error


def _position(
    cube: int, owner: int, away: int, opponent_away: int, crawford: bool, jacoby: bool, beavers: bool
) -> Position:
    if owner not in _OWNERS:
        raise InputError(f"the cube's owner is 1, -1 or 0, not {owner}")
    if owner and cube == 1:
        raise InputError("a cube that has an owner is at 2 or more")
    if min(away, opponent_away) < 1 and (away, opponent_away) != (0, 0):
        raise InputError(f"both sides need 1 point or more, or 0 for money, not {away} and {opponent_away}")
    length = max(away, opponent_away)
    return Position(
        cube=cube,
        cube_owner=_OWNERS[owner],
        match_length=length,
        score=(length - opponent_away, length - away),
        crawford=crawford,
        jacoby=jacoby,
        beavers=beavers,
    )
