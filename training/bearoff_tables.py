"""Builds the bear-off tables by backward induction over pip counts."""

from itertools import combinations_with_replacement, product
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax
from barpoint.engine.evaluation.bearoff import FORMAT_VERSION, SCALE, TWO_SIDED_CHECKERS, home_index
from barpoint.engine.rules.board import CHECKERS, WIDTH
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT
from barpoint.engine.rules.plays import plays_for_all_rolls

# Past these, the chance of needing another roll is below the tables' resolution.
_ROLLS_TO_FINISH = 24
_ROLLS_TO_FIRST_OFF = 4


class _HomesOfEqualPips(NamedTuple):
    """All homes with one pip count, and where each roll can take them."""

    homes: Ints
    turn: Ints  # sorted
    successors: Ints


def write_tables(path: Path | BinaryIO) -> None:
    all_off, first_off = one_sided(CHECKERS)
    # Inflating them would take longer than a hint does.
    np.savez(
        path,
        format_version=FORMAT_VERSION,
        all_off=_quantise(all_off),
        first_off=_quantise(first_off),
        two_sided=_quantise((two_sided(TWO_SIDED_CHECKERS) + 1) / 2),
    )


def one_sided(checkers: int) -> tuple[Floats, Floats]:
    """Cumulative chances, by rolls, to bear off every checker and to bear off the first of 15."""
    homes = _homes(checkers)
    all_off = np.ones((len(homes), _ROLLS_TO_FINISH + 1))
    first_off = np.ones((len(homes), _ROLLS_TO_FIRST_OFF + 1))
    for level in _levels(homes):
        all_off[level.homes] = _one_roll_earlier(all_off, level)
        full = homes[level.homes].sum(axis=1) == CHECKERS
        first_off[level.homes[full]] = _one_roll_earlier(first_off, level)[full]
    return all_off, first_off


def two_sided(checkers: int) -> Floats:
    """The roller's no-double equity with the cube centred, owned, the opponent's and dead."""
    homes = _homes(checkers)
    levels = _levels(homes)
    no_double = np.zeros((len(homes), len(homes), 4))
    no_double[:, 0], no_double[0] = -1, 1
    # By [home after the play, opposing home], for the side that played, once the opponent has used the cube.
    after_play = np.ones_like(no_double)
    for own, opposing in sorted(product(range(len(levels)), repeat=2), key=sum):
        level, others = levels[own], levels[opposing].homes
        starts = np.searchsorted(level.turn, np.arange(len(level.homes) * ROLL_COUNT))
        best = np.maximum.reduceat(after_play[np.ix_(level.successors, others)], starts)
        equity = np.einsum("hroc,r->hoc", best.reshape(-1, ROLL_COUNT, len(others), 4), EXACT_ROLL_CHANCES)
        no_double[np.ix_(level.homes, others)] = equity
        equity[..., :2] = np.maximum(equity[..., :2], np.minimum(2 * equity[..., 2:3], 1))
        after_play[np.ix_(others, level.homes)] = -equity.transpose(1, 0, 2)[..., [0, 2, 1, 3]]
    return no_double


def _homes(checkers: int) -> Ints:
    totals = np.array(list(combinations_with_replacement(range(checkers + 1), 6)), np.int8)
    homes = np.diff(totals, prepend=0)
    return homes[np.argsort(home_index(homes))]


def _levels(homes: Ints) -> list[_HomesOfEqualPips]:
    pips = homes @ np.arange(1, 7)
    levels = []
    for count in range(1, pips.max() + 1):
        members = np.flatnonzero(pips == count)
        boards = np.zeros((len(members), WIDTH), np.int8)
        boards[:, 1:7] = homes[members]
        plays = plays_for_all_rolls(boards)
        order = np.argsort(plays.turn, kind="stable")
        levels.append(_HomesOfEqualPips(members, plays.turn[order], home_index(plays.boards[:, 1:7])[order]))
    return levels


def _one_roll_earlier(done_within: Floats, level: _HomesOfEqualPips) -> Floats:
    """Plays each roll for the fewest rolls on average."""
    speed = done_within.sum(axis=1)[level.successors]
    best = level.successors[group_argmax(speed, level.turn, len(level.homes) * ROLL_COUNT)]
    later = np.einsum("hrn,r->hn", done_within[best.reshape(-1, ROLL_COUNT)], EXACT_ROLL_CHANCES)
    return np.pad(later[:, :-1], ((0, 0), (1, 0)))


def _quantise(fractions: Floats) -> Ints:
    return np.round(fractions * SCALE).astype(np.uint16)
