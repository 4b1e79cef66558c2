"""Single turns, for callers that hold boards as bytes instead of arrays."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from barpoint.engine.errors import InputError

from .board import BAR, OFF, OPPONENT_BAR, flip
from .dice import Dice
from .plays import distinct_plays
from .position import Decision, Position, stack_boards


def legal_results_of_each(boards: Sequence[bytes], dice: Sequence[Dice | None]) -> list[dict[bytes, int]]:
    """The path of each legal play, by its result with the opponent on roll. A blocked roll has path 0."""
    plays = distinct_plays(stack_boards(boards), np.array(dice))
    results = flip(plays.boards).view("V32").ravel().tolist()
    legal: list[dict[bytes, int]] = [{} for _ in boards]
    for turn, result, path in zip(plays.turn.tolist(), results, plays.paths.tolist(), strict=True):
        legal[turn][result] = path
    return legal


@lru_cache(maxsize=2048)
def legal_results(board: bytes, dice: Dice) -> dict[bytes, int]:
    return legal_results_of_each([board], [dice])[0]


def turned(board: bytes) -> bytes:
    return flip(np.frombuffer(board, np.int8)).tobytes()


def result_of(board: bytes, steps: Iterable[tuple[int, int]]) -> bytes | None:
    """The board after these steps, with the opponent on roll; None if they cannot be made."""
    try:
        return turned(move_checkers(board, steps))
    except InputError:
        return None


def move_checkers(board: bytes, steps: Iterable[tuple[int, int]]) -> bytes:
    """Moves from source to target (0 is off) with no regard to dice, hitting where a checker lands."""
    cells = np.frombuffer(board, np.int8).astype(int)
    for source, target in steps:
        column = target or OFF
        if target and cells[target] < -1:
            raise InputError(f"point {target} is blocked")
        if cells[source] <= 0:
            raise InputError(f"there is no checker to move from {'the bar' if source == BAR else f'point {source}'}")
        if cells[column] == -1:
            cells[column] = 0
            cells[OPPONENT_BAR] -= 1
        cells[source] -= 1
        cells[column] += 1
    return cells.astype(np.int8).tobytes()


def has_choice(position: Position) -> bool:
    """Of plays, or of cube actions."""
    if position.resignation:
        return False
    if position.dice:
        return len(legal_results(position.board, position.dice)) > 1
    return position.decision != Decision.ROLL
