"""Calls a user's evaluator, and checks what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.supplied import SuppliedWeights
from barpoint.engine.hints import Probabilities, from_probabilities
from barpoint.engine.rules.board import COLUMNS, Boards
from barpoint.protocol.ids.gnubg_ids import position_id

BoardEvaluator = Callable[[NDArray[np.int8]], ArrayLike]

_ROUNDING = 1e-3
# Five separate outputs are often a little out of order. More than this means that they are not the five that we want.
_MOST_OUT_OF_ORDER = 0.05
_COLUMN_NAMES = ", ".join(Probabilities._fields)
_ADVICE = f"The columns are {_COLUMN_NAMES}; if they are separate outputs, cap each at the one that includes it"


def weights_of(evaluator: BoardEvaluator) -> SuppliedWeights:
    return SuppliedWeights({}, outcomes_on_roll=CheckedEvaluator(evaluator))


@dataclass(frozen=True)
class CheckedEvaluator:
    function: BoardEvaluator

    def __call__(self, boards: Boards) -> Floats:
        """The six outcomes for the side on roll."""
        given = _as_array(self.function(boards[:, :COLUMNS].copy()), len(boards))

        def refuse(faulty: Flags, fault: str) -> None:
            if faulty.any():
                row = int(np.argwhere(faulty)[0, 0])
                values = ", ".join(f"{value:.4g}" for value in given[row])
                where = f"for row {row}, the position {position_id(boards[row].tobytes())}"
                raise InputError(f"the evaluator returned [{values}] {where}: {fault}")

        refuse(~np.isfinite(given), "that is not all numbers")
        refuse((given < -_ROUNDING) | (given > 1 + _ROUNDING), "probabilities are from 0 to 1")
        columns = given.T.clip(0, 1)
        win, gammon, backgammon, lose_gammon, lose_backgammon = columns
        for part, whole, fault in (
            (gammon, win, "win_gammon is more than win, which includes it"),
            (backgammon, gammon, "win_backgammon is more than win_gammon, which includes it"),
            (lose_gammon, 1 - win, "lose_gammon is more than the chance to lose, which includes it"),
            (lose_backgammon, lose_gammon, "lose_backgammon is more than lose_gammon, which includes it"),
        ):
            refuse(part > whole + _MOST_OUT_OF_ORDER, f"{fault}. {_ADVICE}")
            np.minimum(part, whole, out=part)
        return np.array(from_probabilities(Probabilities(*columns))).T


def _as_array(returned: object, rows: int) -> Floats:
    wanted = f"the evaluator must return an array of the shape ({rows}, 5), with {_COLUMN_NAMES} for each board"
    try:
        array = np.asarray(returned)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"NumPy cannot read the {type(returned).__name__} that the evaluator returned: {error}"
        ) from error
    if array.dtype.kind not in "fiu":
        raise InputError(f"{wanted}, not {returned!r:.60}")
    if array.shape != (rows, 5):
        raise InputError(f"{wanted}, not one of {array.shape}")
    return array.astype(float)
