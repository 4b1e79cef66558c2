"""The take point and the doubling window of a position, at its score and with its gammons."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.cube.action import SAME, CubeAction
from barpoint.engine.cube.janowski import Split
from barpoint.engine.cube.stakes import Stake, equity_of, payoffs
from barpoint.engine.hints import Probabilities, from_probabilities

# With fewer wins than this, or more, the taker's equity says too little about what it would be near the take point.
_FEWEST_WINS, _MOST_WINS = 0.03, 0.6


class CubePoints(NamedTuple):
    """Winning chances. The position's gammons are taken to stay in proportion to the wins."""

    take_point: float  # the taker's, with what the search finds the redouble to be worth
    dead_take_point: float  # if the taker could never redouble
    gammonless_take_point: float  # if there were no gammons either
    window: tuple[float, float]  # the doubler's: from where a last-roll double gains, to where a double is passed


def cube_points(stake: Stake, chances: Probabilities, cube: CubeAction) -> CubePoints:
    """The arguments are all for the doubler, before the double."""
    split = Split.of(np.array([from_probabilities(chances)]))

    def mean_win_and_loss(played_for: Stake) -> tuple[float, float]:
        win, loss = split.mean_win_and_loss(np.array([equity_of(stake, value) for value in payoffs(played_for)]))
        return float(win[0]), float(loss[0])

    (win, loss), (doubled_win, doubled_loss) = mean_win_and_loss(stake), mean_win_and_loss(stake.taken())
    single_win, _, _, single_loss, _, _ = (equity_of(stake, value) for value in payoffs(stake.taken()))
    dead, taker_wins = _break_even(risk=doubled_win - 1, gain=1 - doubled_loss), 1 - chances.win
    # As in Janowski's model, the taker's equity is a straight line in its wins. The search gives one point on it.
    searched = min(taker_wins * (doubled_win - 1) / max(doubled_win - cube.double_take, SAME), 1)
    values_redouble = stake.taken().flipped().can_double and _FEWEST_WINS <= taker_wins <= _MOST_WINS
    take_point = min(searched, dead) if values_redouble else dead
    if (taker_wins >= take_point) != cube.take:
        # The chances are those of the plays without a double, and after a take some rolls are played otherwise.
        take_point = searched
    opening = _break_even(risk=loss - doubled_loss, gain=doubled_win - win)
    return CubePoints(take_point, dead, _break_even(single_win - 1, 1 - single_loss), (opening, 1 - take_point))


def _break_even(risk: float, gain: float) -> float:
    return risk / (risk + gain) if risk > 0 else 0.0
