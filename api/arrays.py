"""Boards as NumPy arrays, and their evaluation a batch at a time.

A row has 26 numbers, seen by the side on roll, whose checkers are positive: the opponent's bar, points 1 to 24,
and its own bar.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barpoint.engine.arrays import Ints
from barpoint.engine.batches import MOST_POSITIONS, batches, positions_in
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.exported import exported_inputs
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import cumulative
from barpoint.engine.rules.board import (
    BAR,
    CHECKERS,
    COLUMNS,
    OFF,
    OPPONENT_BAR,
    OPPONENT_OFF,
    Boards,
    flip,
    with_trays,
)
from barpoint.engine.rules.position import Position, stack_boards, surely_possible
from barpoint.engine.search.lookahead import Lookahead, Starts

from .checks import checked_position, several
from .stakes import Like, stakes_by_row

_BATCH_SECONDS = 5
_LEAST_FOR_A_THREAD = 512


class Evaluations(NamedTuple):
    """Values for the side on roll, a row for each board."""

    equities: NDArray[np.float32]
    probabilities: NDArray[np.float32]  # the five fields of `Probabilities`


class BestPlays(NamedTuple):
    boards: NDArray[np.int8]  # after each play, seen by the opponent, who is then on roll
    equities: NDArray[np.float32]  # these two are for the side that played
    probabilities: NDArray[np.float32]


def board_array(positions: Iterable[Position | str]) -> NDArray[np.int8]:
    boards = [checked_position(position, may_be_over=True).board for position in several(positions, "positions")]
    return stack_boards(boards)[:, :COLUMNS].copy()


def position_from_array(board: ArrayLike, like: Position | str = Position()) -> Position:  # noqa: B008 (immutable)
    """One row, with the dice, cube, score and rules of `like`."""
    [full] = _full_boards(_whole_numbers([board], "a board", COLUMNS), 0, may_be_over=True)
    return replace(checked_position(like), board=full.tobytes())


def evaluate(engine: Engine, boards: ArrayLike, like: Like, effort: Effort, cubeless: bool) -> Evaluations:
    rows = _checked_boards(boards, may_be_over=True)
    found = Evaluations(np.empty(len(rows), np.float32), np.empty((len(rows), 5), np.float32))
    size = positions_in(_BATCH_SECONDS, effort.cost)
    distinct, which = stakes_by_row(like, len(rows), cubeless)
    lookahead = engine.lookahead(table := StakeTable(distinct), effort)

    def work(searcher: Lookahead, part: Ints) -> None:
        stakes = table.rows[which[part]]
        starts = Starts(with_trays(rows[part]), stakes, np.ones(len(part), bool))
        chances, values = searcher.on_roll(starts, effort.plies)
        found.equities[part], found.probabilities[part] = table.equity(values[:, 0], stakes), cumulative(chances)

    for start in range(0, len(rows), size * engine.threads):
        part = np.arange(start, min(start + size * engine.threads, len(rows)))
        lookahead.in_chunks(work, part, size, len(part) if effort.plies else _LEAST_FOR_A_THREAD)
    return found


def best_plays(
    engine: Engine, boards: ArrayLike, dice: ArrayLike, like: Like, effort: Effort, cubeless: bool
) -> BestPlays:
    rows, rolls = _checked_boards(boards, may_be_over=False), _whole_numbers(dice, "dice", 2)
    if len(rolls) != len(rows):
        raise InputError(f"there are {len(rows):,} boards and {len(rolls):,} rolls")
    if len(rolls) and not 1 <= rolls.min() <= rolls.max() <= 6:
        raise InputError(f"row {((rolls < 1) | (rolls > 6)).any(axis=1).argmax()}: dice show 1 to 6")
    count = len(rows)
    distinct, which = stakes_by_row(like, count, cubeless)
    found = BestPlays(
        np.empty((count, COLUMNS), np.int8), np.empty(count, np.float32), np.empty((count, 5), np.float32)
    )
    for start in range(0, count, MOST_POSITIONS):
        block, thrown = (
            with_trays(rows[start : start + MOST_POSITIONS]),
            rolls[start : start + MOST_POSITIONS].astype(np.int32),
        )
        doubles = (thrown[:, 0] == thrown[:, 1]).tolist()
        for part in batches(block, doubles, _BATCH_SECONDS, effort.cost):
            at = slice(start + part.start, start + part.stop)
            stakes = [distinct[each] for each in which[at].tolist()]
            lists = engine.play_lists(block[part], thrown[part], stakes, effort, top=1)
            found.boards[at] = lists.boards[:, :COLUMNS]
            found.equities[at], found.probabilities[at] = lists.equities, lists.probabilities
    return found


def network_inputs(weights: Weights, boards: ArrayLike) -> dict[str, NDArray[Any]]:
    return exported_inputs(weights, flip(with_trays(_checked_boards(boards, may_be_over=False))))


def _checked_boards(boards: ArrayLike, may_be_over: bool) -> Ints:
    """All are checked before any work is done, but no copy of them all is made."""
    rows = _whole_numbers(boards, "boards", COLUMNS)
    for start in range(0, len(rows), MOST_POSITIONS):
        _full_boards(rows[start : start + MOST_POSITIONS], start, may_be_over)
    return rows


def _whole_numbers(values: object, name: str, columns: int) -> Ints:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of whole numbers: {error}") from error
    if array.shape == (0,):
        return np.empty((0, columns), np.int8)
    if array.ndim != 2 or array.shape[1] != columns:
        raise InputError(f"{name} must have the shape (rows, {columns}), not {array.shape}")
    if array.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers, not {array.dtype}")
    return array


def _full_boards(rows: Ints, first_row: int, may_be_over: bool) -> Boards:
    if rows.min() < -CHECKERS or rows.max() > CHECKERS:
        row = ((rows < -CHECKERS) | (rows > CHECKERS)).any(axis=1).argmax()
        raise InputError(f"row {first_row + row}: a point has more than {CHECKERS} checkers")
    boards = with_trays(rows)
    sure = surely_possible(boards) & (boards[:, BAR] >= 0) & (boards[:, OPPONENT_BAR] <= 0)
    if may_be_over:
        sure |= (
            (boards[:, OPPONENT_OFF] == -CHECKERS)
            & (boards[:, OFF] >= 0)
            & (boards[:, OFF] < CHECKERS)
            & (boards[:, OPPONENT_BAR] == 0)
        )
    for row in np.flatnonzero(~sure):
        try:
            Position(boards[row].tobytes()).check()
        except InputError as error:
            raise InputError(f"row {first_row + row}: {error}") from None
    return boards
