"""What is likely to be true of a choice, given estimates of its options and the covariance of their errors.

The options are plays, or for a cube decision no double and then double/take.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.evaluation import bearoff
from barpoint.engine.rules.board import is_race
from barpoint.engine.rules.position import Position, stack_boards

# Below this confidence, text says that a choice is too close to call.
TOO_CLOSE = 0.8
# A choice that is no further than this behind counts as the best too.
_AS_GOOD = 0.0005
_DRAWS = 4000

# The usual errors of a cubeless 2-ply equity with contact: the part that is a play's own, and the part that all share.
_OWN_ERROR, _SHARED_ERROR = 0.005, 0.011
_RACE_SHARE, _BEAROFF_SHARE = 0.2, 0.03
_NO_DOUBLE_LEVERAGE, _TAKE_LEVERAGE = 1.35, 2.2
# The 2-ply error that is to be expected, for each unit by which 2-ply differs from 0-ply.
_ERROR_BY_DRIFT = 0.6


class Odds(NamedTuple):
    confidence: float  # that the first choice is the best
    gains: Floats  # by option: what knowing its true equity is expected to gain


def odds_of(position: Position, equities: Floats, covariance: Floats, ceiling: float = math.inf) -> Odds:
    """`ceiling` is the most that not doubling can be worth."""
    if len(equities) < 2:
        return Odds(1.0, np.zeros(len(equities)))
    variances, axes = np.linalg.eigh(covariance)
    spread = axes * np.sqrt(variances.clip(min=0)) @ axes.T
    truths = equities + np.einsum("do,op->dp", _normal_draws(len(equities)), spread)
    if position.dice:
        leads = (truths - truths[:, [equities.argmax()]]).clip(min=0)
        return Odds(float((leads.max(axis=1) <= _AS_GOOD).mean()), leads.mean(axis=0))

    truths[:, 0] = truths[:, 0].clip(max=ceiling)
    beavers = position.beavers and not position.match_length
    guessed, drawn = (_cube_actions(each, beavers) for each in (equities[None], truths))
    doubler, taker = (true.max(axis=1) - true[:, guess.argmax()] for guess, true in zip(guessed, drawn, strict=True))
    regret = taker if position.doubled else doubler
    # The answer to a double is part of the hint, but only a double that is right makes it matter.
    also = 0 if position.doubled else (taker * (drawn[0].argmax(axis=1) == 0)).mean()
    return Odds(float((regret <= _AS_GOOD).mean()), np.full(2, regret.mean() + also))


def no_double_ceiling(table: StakeTable, row: int, chances: Floats) -> float:
    """Not doubling cannot beat a sure win with the usual share of gammons."""
    sure_win = np.average(table.payoffs[row, :3], weights=chances[:3].clip(min=0) + np.array([1e-9, 0, 0]))
    return float(table.equity(sure_win, np.array(row)))


def search_errors(position: Position, cubeful: bool, chances: Floats, drifts: Floats) -> Floats:
    """The covariance of the network's errors at 2-ply. `drifts` are the options' changes since 0-ply.

    It is the mean of what such a position usually has and what its drifts suggest, so a strange one gets less trust.
    """
    board = stack_boards([position.board])
    usual = _BEAROFF_SHARE if bearoff.in_bearoff(board)[0] else _RACE_SHARE if is_race(board)[0] else 1
    # A game that is nearly decided has little left to be wrong about.
    usual *= min(1, 2.5 * np.sqrt(max(1 - chances.max(), 0)))

    def pooled(expected: Floats | float, drift: Floats | float) -> Floats:
        return np.sqrt((np.square(usual * expected) + np.square(_ERROR_BY_DRIFT * drift)) / 2 + 1e-10)

    leverage = np.full(len(drifts), _NO_DOUBLE_LEVERAGE if cubeful else 1)
    if position.dice:
        own = pooled(_OWN_ERROR * leverage, float(drifts.std(ddof=1)) if len(drifts) > 1 else 0)
        shared = pooled(_SHARED_ERROR * leverage, float(drifts.mean()))
    else:
        leverage = np.array([leverage[0], _TAKE_LEVERAGE])[: len(drifts)]
        shared = pooled(_SHARED_ERROR * leverage, drifts)
        own = shared / 3
    return np.diag(own**2) + np.outer(shared, shared)


def _cube_actions(equities: Floats, beavers: bool) -> tuple[Floats, Floats]:
    """What double and no double are worth to the doubler; and what take, pass and any beaver are to the taker."""
    no_double, take = equities.T
    answers = -np.column_stack([take, np.ones_like(take), *[2 * take] * beavers])
    return np.column_stack([-answers.max(axis=1), no_double]), answers


@cache
def _normal_draws(options: int) -> Floats:
    """Always the same, so that answers repeat."""
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, options))
    return np.concatenate([half, -half])
