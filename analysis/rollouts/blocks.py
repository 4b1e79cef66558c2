"""A worker's task in a rollout: some blocks of trials, played side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from barpoint.engine.cube.stakes import Stake
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.search.lookahead import Starts
from barpoint.engine.search.trials import Trials, TrialSettings, play_trials


class Start(NamedTuple):
    board: bytes  # seen by the side about to roll
    stake: Stake
    may_double_first: bool


class Span(NamedTuple):
    first: int  # the number of a block's first trial
    trials: int


def play_blocks(engine: Engine, blocks: Sequence[tuple[Start, Span]], settings: TrialSettings) -> list[Trials]:
    """A trial's dice depend on the seed and its number alone, so all candidates get the same."""
    boards, stakes, may_double = zip(*(start for start, _ in blocks), strict=True)
    table, counts = StakeTable(stakes), [span.trials for _, span in blocks]
    starts = Starts(stack_boards(boards), table.rows, np.array(may_double)).take(np.arange(len(blocks)).repeat(counts))
    numbers = np.concatenate([np.arange(first, first + trials) for _, (first, trials) in blocks])
    engine.expect_work(settings.seconds_from(starts.boards, with_contact=True))
    played = play_trials(engine.lookahead(table, at_plies(0)), starts, numbers, settings)
    return list(map(Trials, *(np.split(column, np.cumsum(counts)[:-1]) for column in played)))
