"""The inputs of the value networks, as an exported file takes them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.rules.board import Boards, in_bearoff, is_race

from .bearoff import home_indices
from .evaluator import ruled_out_in_races
from .features import encode
from .outcomes import impossible_outcomes
from .race_features import RACE_INPUTS, RACE_SUMMARY_SIZE, encode_race
from .weights import Weights


def exported_inputs(weights: Weights, afterstates: Boards) -> dict[str, NDArray[Any]]:
    homes, in_tables = np.zeros((len(afterstates), 2), np.int64), in_bearoff(afterstates)
    homes[in_tables] = np.column_stack(home_indices(afterstates[in_tables]))
    inputs: dict[str, NDArray[Any]] = {"contact": encode(afterstates, weights.networks["value"].inputs), "homes": homes}
    if "race_value" not in weights.networks:
        return inputs | {"ruled_out": impossible_outcomes(afterstates)}
    race, race_inputs = is_race(afterstates), np.zeros((len(afterstates), RACE_INPUTS), np.float32)
    race_inputs[race] = encode_race(afterstates[race])
    excluded = impossible_outcomes(afterstates)
    excluded[race] = ruled_out_in_races(afterstates[race], race_inputs[race, -RACE_SUMMARY_SIZE:])
    return inputs | {"race": race_inputs, "is_race": race[:, None], "ruled_out": excluded}
