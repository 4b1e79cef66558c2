"""The figures that a student wants beside a position. Pairs have the side on roll first."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.cube.janowski import terms_of
from barpoint.engine.cube.stakes import Owner, Stake, payoffs, stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.evaluation.outcomes import certain_wins, swap_sides
from barpoint.engine.rules.board import flip, is_race, pips
from barpoint.engine.rules.position import Position

from .race_counts import IsightCount, KeithCount, effective_pips, isight_count, keith_count


class TakePoint(NamedTuple):
    """The winning chance that a side needs to take a double, in a game without gammons."""

    dead: float  # if it could never redouble
    live: float  # if it could redouble at just the right moment


class GammonPrice(NamedTuple):
    """What a side gains over a single win, as a share of the swing between a single loss and a single win."""

    gammon: float
    backgammon: float


class ScoreFigures(NamedTuple):
    """The figures for one side. Where the other cannot double it, there is no take point and no price after a take."""

    take_point: TakePoint | None
    gammon_price: GammonPrice
    gammon_price_after_take: GammonPrice | None


@dataclass(frozen=True)
class Study:
    race: bool  # otherwise the counts take no notice of the contact
    pips: tuple[int, int]
    effective_pips: tuple[float, float]
    keith: KeithCount
    isight: IsightCount
    at_score: tuple[ScoreFigures, ScoreFigures] | None  # None beyond the match equity table

    @property
    def wastage(self) -> tuple[float, float]:
        return self.effective_pips[0] - self.pips[0], self.effective_pips[1] - self.pips[1]


def study(position: Position) -> Study:
    board, at_score = position.points, None
    if position.match_length - min(position.score) <= FARTHEST_AWAY:
        stake = stake_of(position)
        at_score = _score_figures(stake), _score_figures(stake.flipped())
    counts = int(pips(board)), int(pips(flip(board)))
    race = bool(is_race(board[None])[0])
    return Study(race, counts, effective_pips(board), keith_count(board), isight_count(board), at_score)


def _score_figures(stake: Stake) -> ScoreFigures:
    doubler = stake.flipped()
    if not doubler.can_double:
        return ScoreFigures(None, _gammon_price(stake), None)
    taken = doubler.taken().flipped()
    win, _, _, loss, _, _ = payoffs(taken)
    dead = (payoffs(stake)[3] - loss) / (win - loss)
    return ScoreFigures(TakePoint(dead, _live_take_point(stake)), _gammon_price(stake), _gammon_price(taken))


def _live_take_point(stake: Stake) -> float:
    table = StakeTable([stake._replace(owner=Owner.OPPONENT)])
    win = certain_wins(np.array([1]))
    without_gammons = (win + swap_sides(win)) / 2
    return float(terms_of(without_gammons, np.ones(1), table.levels, table.levels.of_stake[table.rows]).take_point[0])


def _gammon_price(stake: Stake) -> GammonPrice:
    win, gammon, backgammon, loss, _, _ = payoffs(stake)
    return GammonPrice((gammon - win) / (win - loss), (backgammon - win) / (win - loss))
