"""A worker's task in a rollout: one block of trials from one position."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.cube.stakes import Stake
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.search.lookahead import Starts
from barpoint.engine.search.trials import Trials, TrialSettings, play_block


class Start(NamedTuple):
    board: bytes  # seen by the side about to roll
    stake: Stake
    may_double_first: bool


def play_trials(weights: Weights, start: Start, settings: TrialSettings, first: int, count: int) -> Trials:
    """A trial's dice depend on the seed and its number alone, so all candidates get the same."""
    table = StakeTable([start.stake] * count)
    starts = Starts(stack_boards([start.board] * count), table.rows, np.full(count, start.may_double_first))
    return play_block(Engine(weights).lookahead(table, settings.effort), starts, settings, first, np.arange(count))
