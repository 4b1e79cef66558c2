"""A user's function from boards to probabilities, in place of all the networks."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.rules.board import Boards, flip

from .evaluator import Evaluation, Evaluator
from .outcomes import OUTCOMES, impossible_outcomes, swap_sides
from .weights import Weights

# Nothing is known of its errors. With this, the usual move filter keeps plays within 0.16, as gnubg's normal one does.
_ASSUMED_ERROR = 0.08


@dataclass(frozen=True, eq=False)
class SuppliedWeights(Weights):
    """Goes wherever weights go, but has no networks and no error model, so none of barpoint's can apply."""

    outcomes_on_roll: Callable[[Boards], Floats] = field(kw_only=True)


class SuppliedEvaluator(Evaluator):
    allows_pruning = False

    def __init__(self, weights: SuppliedWeights, bearoff_tables: bool) -> None:
        super().__init__(weights, bearoff_tables)
        self._outcomes_on_roll = weights.outcomes_on_roll

    def _estimate(self, afterstates: Boards, passed: Flags, is_exact: Flags, small: bool) -> Evaluation:
        count = len(afterstates)
        chances = np.zeros((count, OUTCOMES), np.float32)
        if len(rows := np.flatnonzero(~is_exact)):
            chances[rows] = swap_sides(self._outcomes_on_roll(flip(afterstates[rows])))
        # A backgammon that the rules exclude becomes a gammon, and such a gammon a single game.
        impossible = impossible_outcomes(afterstates)
        for outcome in (2, 1, 5, 4):
            chances[:, outcome - 1] += chances[:, outcome] * impossible[:, outcome]
        chances[impossible] = 0
        errors = np.full(count, _ASSUMED_ERROR, np.float32)
        nowhere = np.zeros(count, bool)
        return Evaluation(afterstates, chances, errors, nowhere, nowhere, np.empty((count, 0), np.float32))
