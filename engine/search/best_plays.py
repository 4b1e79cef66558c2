"""Chooses each roll's play at 0-ply, as is done at every node inside the tree."""

import math
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints, could_be_group_max, group_argmax
from barpoint.engine.evaluation.evaluator import Evaluation
from barpoint.engine.rules.plays import Plays

from .leaves import Leaves, Valuation

# In equity: about how far the cube changes the order of plays whose outcomes are well known, as in a race.
_CUBE_ERROR = 0.002


class ChosenPlays(NamedTuple):
    """The plays that were in the running, with their 0-ply valuation; and the best of them for each roll and stake."""

    evaluation: Evaluation
    rows: Ints  # by play and stake
    valuation: Valuation
    best: Ints  # by board and each of its rolls in turn, and by stake

    def by_roll(self) -> Valuation:
        return Valuation(
            self.valuation.chances.take(self.best[:, 0], axis=0),
            np.take_along_axis(self.valuation.values, self.best, 0),
        )


def best_plays(
    leaves: Leaves, plays: Plays, rows: Ints, rolls_each: int, errors_allowed: float = math.inf
) -> ChosenPlays:
    """The plays are those of `rolls_each` rolls on each of the boards that `rows` is for.

    The large network gets the plays that could be best if the small one were out by `errors_allowed` of its errors.
    With 0 the small network's choice and figures stand, and with no limit it is not asked.
    """
    turn, turns, rows = plays.turn, len(rows) * rolls_each, rows.take(plays.turn // rolls_each, axis=0)
    evaluation = leaves.evaluator.evaluate(plays.boards, small=errors_allowed < math.inf)
    # By stake and play. A stake chooses among its own, so that its value does not depend on the others.
    in_the_running = np.ones(rows.T.shape, bool)
    if errors_allowed < math.inf:
        reach = reach_of(evaluation, errors_allowed)
        for stake, column in enumerate(rows.T):
            in_the_running[stake] = could_be_group_max(
                leaves.table.appeal(evaluation.chances, column), reach, turn, turns
            )
        kept = np.flatnonzero(in_the_running.any(axis=0))
        turn, rows, in_the_running = turn.take(kept), rows.take(kept, axis=0), in_the_running.take(kept, axis=1)
        evaluation = evaluation.take(kept)
        evaluation = leaves.evaluator.refine(evaluation) if errors_allowed else evaluation

    valuation = leaves.after_play(evaluation, rows)
    # Where the opponent will cash whatever is played, the cubeless value still tells plays apart.
    values = valuation.values.T + 1e-6 * leaves.table.cubeless_value(valuation.chances, rows[:, 0])
    best = np.stack([group_argmax(column, turn, turns) for column in np.where(in_the_running, values, -np.inf)], axis=1)
    return ChosenPlays(evaluation, rows, valuation, best)


def reach_of(evaluation: Evaluation, errors_allowed: float) -> Floats:
    """How far each play's `appeal` may be from what the large network and the cube would make of it."""
    return errors_allowed * np.where(evaluation.is_rough, evaluation.errors, np.float32(_CUBE_ERROR))
