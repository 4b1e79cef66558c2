"""Cubeful values without lookahead: Janowski's blend of a dead and a fully live cube.

Throughout, the side on roll has not doubled yet, and `rows` holds several stakes for each board.
The private functions have boards as columns, so that NumPy's inner loops are long.
"""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.evaluation import bearoff
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip, has_contact, mask, pips

from .stakes import Owner, StakeTable

_CONTACT_EFFICIENCY = 0.68
_BEAROFF_EFFICIENCY = 0.6
_TINY = 1e-12


class _Split(NamedTuple):
    """Outcomes as the chance to win, and how the wins and the losses divide by size."""

    win: Floats
    win_gammon: Floats
    win_backgammon: Floats
    lose_gammon: Floats
    lose_backgammon: Floats

    def mean_win_and_loss(self, table: StakeTable, rows: Ints) -> tuple[Floats, Floats]:
        pay = table.payoffs.T
        win = table.cash.take(rows) + self.win_gammon * (pay[1] - pay[0]).take(rows)
        loss = table.drop.take(rows) + self.lose_gammon * (pay[4] - pay[3]).take(rows)
        win += self.win_backgammon * (pay[2] - pay[0]).take(rows)
        loss += self.lose_backgammon * (pay[5] - pay[3]).take(rows)
        return win, loss


def no_double_values(afterstates: Boards, chances: Floats, table: StakeTable, rows: Ints) -> Floats:
    """For the side on roll after each afterstate, whose outcomes are `chances`."""
    return _no_double_values(afterstates, _split(chances), table, np.ascontiguousarray(rows.T)).T


def _no_double_values(afterstates: Boards, split: _Split, table: StakeTable, rows: Ints) -> Floats:
    mean_win, mean_loss = split.mean_win_and_loss(table, rows)
    dead = mean_loss + split.win * (mean_win - mean_loss)
    if not (table.can_double | table.opponent_can_double).any():
        return dead
    live = _live_values(split, mean_win, mean_loss, table, rows)
    values = dead + _efficiency(afterstates) * (live - dead)
    if table.fully_live.any():
        values = np.where(table.fully_live.take(rows), _fully_live_values(live, values, table, rows), values)
    finished = afterstates[:, OFF] == CHECKERS
    values[:, finished] = dead[:, finished]

    small = np.flatnonzero(bearoff.in_two_sided_table(afterstates))
    if len(small):
        stakes = rows[:, small]
        exact, efficiency = _from_two_sided_table(afterstates[small], table.owner[stakes])
        efficiency[table.fully_live[stakes]] = 1
        blended = dead[:, small] + efficiency * (live[:, small] - dead[:, small])
        values[:, small] = np.where(table.is_money[stakes], exact * table.cube[stakes], blended)
    return values


def doubled_values(double_take: Floats, table: StakeTable, rows: Ints) -> Floats:
    """What doubling is worth against the best answer: take, pass or beaver."""
    beavered = table.beavers.take(rows) & (double_take < 0)
    return np.minimum(double_take * (1 + beavered), table.cash.take(rows))


def best_values(no_double: Floats, double_take: Floats, table: StakeTable, rows: Ints, open_to: Flags) -> Floats:
    doubles = table.can_double.take(rows) & open_to[:, None]
    return np.where(doubles, np.maximum(no_double, doubled_values(double_take, table, rows)), no_double)


def _split(chances: Floats) -> _Split:
    columns = chances.T.astype(float, order="C")
    win, lose = columns[:3].sum(axis=0), columns[3:].sum(axis=0)
    return _Split(win / (win + lose), *(columns[1:3] / (win + _TINY)), *(columns[4:] / (lose + _TINY)))


def _efficiency(afterstates: Boards) -> Floats:
    efficiency = np.full(len(afterstates), _CONTACT_EFFICIENCY)
    race = np.flatnonzero(~has_contact(mask(afterstates > 0), mask(afterstates < 0)))
    if len(race):
        boards = afterstates[race]
        by_length = np.clip(0.55 + 0.00125 * pips(flip(boards)), 0.6, 0.7)
        efficiency[race] = np.where(bearoff.in_bearoff(boards), _BEAROFF_EFFICIENCY, by_length)
    return efficiency


def _live_values(split: _Split, mean_win: Floats, mean_loss: Floats, table: StakeTable, rows: Ints) -> Floats:
    """Straight lines through a sure loss, the take point, the cash point and a sure win."""
    take_point, cash_point = _turning_points(split, table, rows)
    low = np.where(table.opponent_can_double.take(rows), table.drop.take(rows), mean_loss)
    high = np.where(table.can_double.take(rows), table.cash.take(rows), mean_win)
    win = split.win
    below = np.minimum((win + _TINY) / (take_point + _TINY), 1)
    within = np.clip((win - take_point) / (cash_point - take_point + _TINY), 0, 1)
    above = np.maximum(win - cash_point, 0) / (1 - cash_point + _TINY)
    return mean_loss + below * (low - mean_loss) + within * (high - low) + above * (mean_win - high)


def _fully_live_values(live: Floats, blended: Floats, table: StakeTable, rows: Ints) -> Floats:
    """No market is lost, but playing on for a gammon is as risky as with any other cube."""
    least = np.where(table.opponent_can_double.take(rows), np.minimum(table.drop.take(rows), blended), -np.inf)
    most = np.where(table.can_double.take(rows), np.maximum(table.cash.take(rows), blended), np.inf)
    return np.clip(live, least, most)


def _turning_points(split: _Split, table: StakeTable, rows: Ints) -> tuple[Floats, Floats]:
    """The winning chances at which a double would be just takeable; 0 and 1 where none can come."""
    wins = 1 + split.win_gammon + 2 * split.win_backgammon
    losses = 1 + split.lose_gammon + 2 * split.lose_backgammon
    take_point = np.tile((losses - 0.5) / (wins + losses + 0.5), (len(rows), 1))
    cash_point = np.tile((losses + 1) / (wins + losses + 0.5), (len(rows), 1))
    match = np.flatnonzero(~table.is_money[rows[0]] & (table.owner[rows[0]] != Owner.NOBODY))
    if len(match):
        take_point[:, match], cash_point[:, match] = _match_points(
            _Split(*(column[match] for column in split)), table, rows[:, match]
        )
    return take_point * table.opponent_can_double.take(rows), np.where(table.can_double.take(rows), cash_point, 1)


def _match_points(split: _Split, table: StakeTable, rows: Ints) -> tuple[Floats, Floats]:
    """Works down from the cube value at which nobody redoubles, as each point depends on the recube's."""
    ladder: list[Ints] = [rows[0]]
    while (table.taken.take(ladder[-1]) != ladder[-1]).any():
        ladder.append(table.taken.take(ladder[-1]))
    cubes = table.cube.take(rows)
    found_take, found_cash = np.zeros(rows.shape), np.ones(rows.shape)
    take_point, cash_point = np.zeros(split.win.shape), np.ones(split.win.shape)
    for lower, higher in zip(ladder[-2::-1], ladder[:0:-1], strict=True):
        mean_win, mean_loss = split.mean_win_and_loss(table, higher)
        they_recube = table.opponent_can_double.take(higher)
        we_recube = table.cube.take(higher) < table.away.take(higher)
        start, low = take_point * they_recube, np.where(they_recube, table.drop.take(higher), mean_loss)
        end, high = np.where(we_recube, cash_point, 1), np.where(we_recube, table.cash.take(higher), mean_win)
        take_point = end * (table.drop.take(lower) - mean_loss) / (high - mean_loss + _TINY)
        cash_point = start + (1 - start) * (table.cash.take(lower) - low) / (mean_win - low + _TINY)
        here = (cubes == table.cube.take(lower)) & (lower != higher)
        found_take, found_cash = np.where(here, take_point, found_take), np.where(here, cash_point, found_cash)
    return found_take, found_cash


def _from_two_sided_table(afterstates: Boards, owner: Ints) -> tuple[Floats, Floats]:
    """Exact money equities, and the cube efficiency that they imply, which carries over to matches."""
    equities = bearoff.opponent_money_equities(afterstates).T.astype(float)
    exact, dead = np.take_along_axis(equities, owner, axis=0), equities[Owner.NOBODY]
    # The gammonless live-cube lines, with the cube centred, owned and given away.
    live = np.clip(np.stack([dead / 0.6, 1.25 * dead + 0.25, 1.25 * dead - 0.25, dead]), -1, 1)
    gain = np.take_along_axis(live, owner, axis=0) - dead
    implied = np.divide(exact - dead, gain, out=np.zeros_like(gain), where=np.abs(gain) > 1e-3)
    return exact, np.clip(implied, 0, 1)
