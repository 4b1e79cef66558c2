"""The counts by which people judge a race. Pairs have the side on roll first."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax
from barpoint.engine.evaluation.bearoff import mean_rolls
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, Boards, flip, own_checkers, pips
from barpoint.engine.rules.plays import legal_plays

PIPS_A_ROLL = 49 / 6

_TRIALS = 360
_EVEN_DICE = np.tile(np.indices((6, 6)).reshape(2, -1).T + 1, (_TRIALS // 36, 1))
# Without this, the way home would be put off in order to tidy the home board.
_HURRY = 0.3


class CountedAction(NamedTuple):
    """What a count advises for money."""

    double: bool
    redouble: bool
    take: bool


class KeithCount(NamedTuple):
    counts: tuple[int, int]
    increased: int  # the first count and a seventh of it, rounded down
    action: CountedAction


class IsightCount(NamedTuple):
    counts: tuple[int, int]
    win: float
    action: CountedAction


def keith_count(board: Boards) -> KeithCount:
    own, opposing = (
        int(pips(side) + np.maximum(side[1:4] - [1, 1, 3], 0) @ [2, 1, 1] + (side[4:7] == 0).sum())
        for side in _sides(board)
    )
    increased = own + own // 7
    excess = increased - opposing
    return KeithCount((own, opposing), increased, CountedAction(excess <= 4, excess <= 3, excess >= 2))


def isight_count(board: Boards) -> IsightCount:
    first, second = _sides(board)
    own, opposing = _isight_pips(first, second), _isight_pips(second, first)
    percent = 80 - own / 3 + 2 * (opposing - own)
    action = CountedAction(percent >= 68, percent >= 70, percent <= 76)
    return IsightCount((own, opposing), min(max(percent / 100, 0), 1), action)


def effective_pips(board: Boards) -> tuple[float, float]:
    """The mean number of rolls to bear off unhindered, in pips. Exact for a side that is home."""
    own, opposing = map(_effective_pips, _sides(board))
    return own, opposing


def _sides(board: Boards) -> list[Boards]:
    """Each side's checkers alone."""
    return [own_checkers(side).astype(np.int8) for side in (board, flip(board))]


def _isight_pips(side: Boards, other: Boards) -> int:
    stacked = np.maximum(side[1:4] - [2, 2, 3], 0) @ [2, 1, 1]
    gaps = ((side[4:7] == 0) & (other[4:7] > 0)).sum()
    extra_checkers = max(other[OFF] - side[OFF], 0)
    return int(pips(side) + stacked + gaps + extra_checkers + max(_crossovers(side) - _crossovers(other), 0))


def _crossovers(side: Boards) -> int:
    """Into the home board."""
    return int(side[1 : BAR + 1] @ (np.arange(BAR) // 6))


def _effective_pips(side: Boards) -> float:
    """Plays the checkers home many times, and looks the rest up.

    Counting the pips rolled on the way, in place of the rolls, has the same mean and next to no variance.
    """
    boards = np.tile(side, (_TRIALS, 1))
    rolled = np.zeros(_TRIALS)
    rng = np.random.default_rng(0)
    while len(moving := np.flatnonzero(_pips_outside(boards))):
        dice = rng.permutation(_EVEN_DICE)[moving]
        rolled[moving] += dice.sum(axis=1) * np.where(dice[:, 0] == dice[:, 1], 2, 1)
        plays = legal_plays(boards[moving], dice)
        boards[moving] = plays.boards[group_argmax(-_work_left(plays.boards), plays.turn, len(moving))]
    return float((rolled + PIPS_A_ROLL * mean_rolls(boards)).mean())


def _pips_outside(boards: Boards) -> Ints:
    return boards[:, 7 : BAR + 1] @ np.arange(1, BAR - 5)


def _work_left(boards: Boards) -> Floats:
    """The pips to bear off, as if every checker outside were to stop on the six point."""
    homes = boards.copy()
    homes[:, 6] = CHECKERS - boards[:, OFF] - boards[:, 1:6].sum(axis=1)
    return (1 + _HURRY) * _pips_outside(boards) + PIPS_A_ROLL * mean_rolls(homes)
