"""Inputs for races. The bear-off table gives each side's rolls nearly right, and the network learns the rest."""

from functools import cache

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, Boards, flip

from . import bearoff

_NEAR_POINTS = 9  # get four inputs each, and the rest one
_POINT_INPUTS = 2 * (4 * _NEAR_POINTS + 24 - _NEAR_POINTS)
RACE_SUMMARY_SIZE = 48
RACE_INPUTS = _POINT_INPUTS + RACE_SUMMARY_SIZE

_WINNING_LEADS = slice(36, 38)  # in a summary: the mover's, and the opponent's
_LEAD_SCALE, _HOPELESS_LEAD = 3, 5  # in standard deviations

_PIPS_A_ROLL = 49 / 6
_DICE_A_ROLL = 14 / 6
_VARIANCE_A_PIP = 0.0345  # of the number of rolls
_POINTS = np.arange(1, BAR, dtype=np.int16)[:, None]


def encode_race(boards: Boards) -> Floats:
    """One row per afterstate, which ends in its summary."""
    checkers, off = _both_sides(boards)
    near, half = checkers[:_NEAR_POINTS], np.float32(0.5)
    points = [near >= 1, near >= 2, near >= 3, np.maximum(near - 3, 0) * half, checkers[_NEAR_POINTS:] * half]
    by_side = np.concatenate([*points, np.array(_summary(checkers, off), np.float32)], dtype=np.float32)
    return by_side.reshape(RACE_INPUTS, len(boards)).T


def race_summaries(boards: Boards) -> Floats:
    """The end of those rows."""
    return np.array(_summary(*_both_sides(boards)), np.float32).reshape(RACE_SUMMARY_SIZE, len(boards)).T


def hopeless_outcomes(summaries: Floats) -> Flags:
    """The wins of a side that is so far behind that any chance a network gave it would be noise."""
    leads = _LEAD_SCALE * summaries[:, _WINNING_LEADS]
    return np.repeat(leads < -_HOPELESS_LEAD, 3, axis=1)


def _both_sides(boards: Boards) -> tuple[Ints, Ints]:
    """The checkers on each point, and those borne off: of the movers, and then of their opponents."""
    both = np.concatenate([boards, flip(boards)])
    # With points as rows, sums over them run along memory.
    return np.ascontiguousarray(np.maximum(both[:, 1:BAR], 0).T), both[:, OFF]


def _summary(checkers: Ints, off: Ints) -> list[Floats | Ints]:
    """The inputs for the movers, and then for their opponents, who are on roll."""
    outside, far = checkers[6:], checkers[18:]
    stragglers, stuck = outside.sum(axis=0, dtype=np.int8), far.sum(axis=0, dtype=np.int8)
    pips_home = (outside * (_POINTS[6:] - 6)).sum(axis=0, dtype=np.int16)
    crossings = (outside * ((_POINTS[6:] - 1) // 6)).sum(axis=0, dtype=np.int16)
    pips_out = (far * (_POINTS[18:] - 18)).sum(axis=0, dtype=np.int16)

    homes = checkers[:6].copy()
    homes[5] += stragglers
    mean, variance, first_mean, *soon = _home_figures().take(bearoff.home_index(homes.T), axis=0).T
    rolls = mean + pips_home / _PIPS_A_ROLL
    variance = variance + pips_home * _VARIANCE_A_PIP
    to_save_gammon = first_mean + _rolls_for(pips_home, crossings)
    to_save_backgammon = _rolls_for(pips_out, stuck) + 0.4

    def other(values: Floats | Ints) -> Floats | Ints:
        return np.roll(values, len(off) // 2)

    def lead_over(rival_rolls: Floats, rival_variance: Floats) -> Floats:
        """The lead in standard deviations; whoever is on roll wins a tie."""
        head_start = np.repeat([-0.5, 0.5], len(off) // 2)
        lead = (other(rival_rolls) - rolls + head_start) / np.sqrt(variance + other(rival_variance) + 0.05)
        return np.clip(lead, -6, 6)

    win = lead_over(rolls, variance)
    gammon = np.where(other(off) == 0, lead_over(to_save_gammon, pips_home * _VARIANCE_A_PIP), -6)
    backgammon = np.where(other(stuck * (off == 0)) > 0, lead_over(to_save_backgammon, pips_out * _VARIANCE_A_PIP), -6)
    return [
        off / CHECKERS,
        off == 0,
        off & 1,
        stragglers / 4,
        stragglers == 0,
        crossings / 8,
        crossings & 1,
        np.sqrt(pips_home) / 5,
        np.minimum(stuck, 5) / 2,
        np.sqrt(pips_out) / 3,
        rolls / 8,
        1 / (rolls + 0.5),
        np.sqrt(variance),
        (off == 0) / (to_save_gammon + 0.5),
        *(chance * (stragglers == 0) for chance in soon),
        *(scaled for lead in (win, gammon, backgammon) for scaled in (lead / _LEAD_SCALE, np.tanh(lead))),
    ]


def _rolls_for(pips: Ints, dice: Ints) -> Floats:
    """Roughly, to move so many pips with at least so many dice."""
    by_pips, by_dice = pips / _PIPS_A_ROLL, dice / _DICE_A_ROLL
    return np.maximum(by_pips, by_dice) + 0.2 * np.minimum(by_pips, by_dice)


@cache
def _home_figures() -> Floats:
    """By home: the mean and variance of its rolls, the mean rolls to a first checker off, and some early chances."""
    all_off, first_off = bearoff.all_off(), bearoff.first_off()
    still_on = 1 - all_off
    mean = np.einsum("hn->h", still_on)
    mean_square = np.einsum("hn,n->h", still_on, np.arange(1, 2 * all_off.shape[1], 2, dtype=np.float32))
    variance = np.maximum(mean_square - mean**2, 0)
    return np.column_stack([mean, variance, np.einsum("hn->h", 1 - first_off), all_off[:, 1:4], first_off[:, 1]])
