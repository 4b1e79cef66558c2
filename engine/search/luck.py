"""The luck of a roll in a trial. It averages exactly zero, however the rolls are valued."""

import numpy as np

from barpoint.engine.arrays import Ints
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.rules.dice import mean_over_rolls

from .best_plays import ChosenPlays
from .leaves import Leaves, Valuation
from .roll_samples import THIRD_OF_ROLL


def luck_of(leaves: Leaves, plays: ChosenPlays, best: Ints, column: Ints, thrown: Ints) -> Valuation:
    """For each trial, `best` has the play of each roll, and `column` the stake that it is played for.

    The small network compares the roll that was `thrown` with all the others. The large one corrects that among a
    third of the rolls, which removes nearly as much variance as asking it about all.
    """
    small = np.dstack([plays.valuation.chances[best], plays.valuation.values[best, column[:, None]]])
    changes = np.zeros_like(small)
    trial, roll = np.nonzero((THIRD_OF_ROLL[thrown, None] == THIRD_OF_ROLL) & plays.evaluation.is_rough[best])
    if len(closer := best[trial, roll]):
        evaluation = leaves.evaluator.refine(plays.evaluation.take(closer))
        large = np.hstack(leaves.after_play(evaluation, plays.rows[closer, column[trial], None]))
        changes[trial, roll] = large - small[trial, roll]
    expected = mean_over_rolls((small + 3 * changes).reshape(-1, OUTCOMES + 1))
    luck = (small + changes)[np.arange(len(thrown)), thrown] - expected
    return Valuation(luck[:, :OUTCOMES], luck[:, OUTCOMES])
