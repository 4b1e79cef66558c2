"""Janowski's blend of a dead and a fully live cube, which the learned cube starts from.

Throughout, the side on roll has not doubled yet. A *pair* is a board at one level; pairs run along the last axis.
"""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.rules.board import Boards, flip, in_bearoff, is_race, pips

from .levels import Levels
from .stakes import Owner

_CONTACT_EFFICIENCY = 0.68
_BEAROFF_EFFICIENCY = 0.6
_TINY = 1e-12


class Split(NamedTuple):
    """Outcomes as the chance to win, and how the wins and the losses divide by size."""

    win: Floats
    win_gammon: Floats
    win_backgammon: Floats
    lose_gammon: Floats
    lose_backgammon: Floats

    @classmethod
    def of(cls, chances: Floats) -> "Split":
        columns = chances.T.astype(float, order="C")
        win, lose = columns[:3].sum(axis=0), columns[3:].sum(axis=0)
        return cls(win / (win + lose), *(columns[1:3] / (win + _TINY)), *(columns[4:] / (lose + _TINY)))

    def mean_win_and_loss(self, payoffs: Floats) -> tuple[Floats, Floats]:
        win, gammon, backgammon, loss, lose_gammon, lose_backgammon = payoffs
        return (
            win + self.win_gammon * (gammon - win) + self.win_backgammon * (backgammon - win),
            loss + self.lose_gammon * (lose_gammon - loss) + self.lose_backgammon * (lose_backgammon - loss),
        )


class JanowskiTerms(NamedTuple):
    """Equities, on each pair's own scale."""

    split: Split
    mean_win: Floats
    mean_loss: Floats
    dead: Floats
    take_point: Floats
    cash_point: Floats
    live: Floats  # by owner
    blended: Floats  # by owner


def terms_of(chances: Floats, efficiency: Floats, levels: Levels, level: Ints) -> JanowskiTerms:
    split = Split.of(chances)
    mean_win, mean_loss = split.mean_win_and_loss(levels.equities.take(level, axis=1))
    dead = mean_loss + split.win * (mean_win - mean_loss)
    take_point, cash_point = _turning_points(split, levels, level)
    we_double, they_double = levels.can_double.take(level, axis=1), levels.opponent_can_double.take(level, axis=1)

    # Straight lines through a sure loss, the take point, the cash point and a sure win.
    start, end = take_point * they_double, np.where(we_double, cash_point, 1)
    low, high = np.where(they_double, -1, mean_loss), np.where(we_double, 1, mean_win)
    below = np.minimum((split.win + _TINY) / (start + _TINY), 1)
    within = np.clip((split.win - start) / (end - start + _TINY), 0, 1)
    above = np.maximum(split.win - end, 0) / (1 - end + _TINY)
    live = mean_loss + below * (low - mean_loss) + within * (high - low) + above * (mean_win - high)

    blended = dead + efficiency * (live - dead)
    if levels.fully_live.any():
        # No market is lost, but playing on for a gammon is as risky as with any other cube.
        least = np.where(they_double, np.minimum(blended, -1), -np.inf)
        most = np.where(we_double, np.maximum(blended, 1), np.inf)
        blended = np.where(levels.fully_live.take(level, axis=1), np.clip(live, least, most), blended)
    return JanowskiTerms(split, mean_win, mean_loss, dead, take_point, cash_point, live, blended)


def cube_efficiency(afterstates: Boards) -> Floats:
    """gnubg's figures."""
    efficiency = np.full(len(afterstates), _CONTACT_EFFICIENCY)
    race = np.flatnonzero(is_race(afterstates))
    if len(race):
        boards = afterstates[race]
        by_length = np.clip(0.55 + 0.00125 * pips(flip(boards)), 0.6, 0.7)
        efficiency[race] = np.where(in_bearoff(boards), _BEAROFF_EFFICIENCY, by_length)
    return efficiency


def implied_efficiency(money_equities: Floats) -> Floats:
    """The cube efficiency of each owner, from the exact equities of gammonless boards."""
    exact, dead = money_equities[: Owner.NOBODY], money_equities[Owner.NOBODY]
    gain = np.clip(np.stack([dead / 0.6, 1.25 * dead + 0.25, 1.25 * dead - 0.25]), -1, 1) - dead
    return np.clip(np.divide(exact - dead, gain, out=np.zeros_like(gain), where=np.abs(gain) > 1e-3), 0, 1)


def _turning_points(split: Split, levels: Levels, level: Ints) -> tuple[Floats, Floats]:
    """The winning chances at which a double would be just takeable."""
    wins = 1 + split.win_gammon + 2 * split.win_backgammon
    losses = 1 + split.lose_gammon + 2 * split.lose_backgammon
    take_point, cash_point = (losses - 0.5) / (wins + losses + 0.5), (losses + 1) / (wins + losses + 0.5)
    match = np.flatnonzero(~levels.is_money.take(level))
    if len(match):
        of_match = Split(*(column.take(match) for column in split))
        take_point[match], cash_point[match] = _match_points(of_match, levels, level.take(match))
    return take_point, cash_point


def _match_points(split: Split, levels: Levels, level: Ints) -> tuple[Floats, Floats]:
    """Each point depends on that of the recube, up to the level at which nobody redoubles."""
    doubled = levels.doubled.take(level)
    later_take, later_cash = np.zeros(len(level)), np.ones(len(level))
    recubed = np.flatnonzero(levels.is_live.take(doubled))
    if len(recubed):
        rest = Split(*(column.take(recubed) for column in split))
        later_take[recubed], later_cash[recubed] = _match_points(rest, levels, doubled.take(recubed))

    payoffs = levels.payoffs.take(doubled, axis=1)
    mean_win, mean_loss = split.mean_win_and_loss(payoffs)
    we_recube = levels.can_double[Owner.OWN].take(doubled)
    they_recube = levels.opponent_can_double[Owner.OPPONENT].take(doubled)
    start, low = later_take * they_recube, np.where(they_recube, payoffs[3], mean_loss)
    end, high = np.where(we_recube, later_cash, 1), np.where(we_recube, payoffs[0], mean_win)
    cash, drop = levels.payoffs[0].take(level), levels.payoffs[3].take(level)
    take_point = end * (drop - mean_loss) / (high - mean_loss + _TINY)
    return take_point, start + (1 - start) * (cash - low) / (mean_win - low + _TINY)
