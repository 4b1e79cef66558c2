"""Times the engine's parts, in this process."""

import re
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.rules.bulk_games import BulkGames
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.rules.position import Position, stack_boards

from .timing import Rival, Timing

_BATCH = 2048
# Enough for every stage of a game, and for restarts.
_STEPS = 200


def time_kernels(rival: Rival, positions: Sequence[Position], _: int) -> Iterator[Timing]:
    batch = [positions[row % len(positions)] for row in range(_BATCH)]
    boards, dice = stack_boards(p.board for p in batch), np.array([p.dice for p in batch])
    afterstates, evaluator = legal_plays(boards, dice).boards, Evaluator(Engine().weights)
    calibration = re.findall(r"(\d+) static evaluations/second", rival.run(["set threads 1", "calibrate 100"]).output)
    yield Timing("afterstates generated per second", len(afterstates) / _cpu_time(lambda: legal_plays(boards, dice)))
    yield Timing("random steps of games in bulk per second", _BATCH * _STEPS / _cpu_time(_play_at_random))
    yield Timing(
        "evaluations per second",
        len(afterstates) / _cpu_time(lambda: evaluator.afterstates(afterstates)),
        float(calibration[-1]) if calibration else None,
    )


def _play_at_random() -> None:
    games, rng = BulkGames(_BATCH, [Position()], seed=1), np.random.default_rng(1)
    for _ in range(_STEPS):
        afterstates = games.afterstates()
        games.step(afterstates.first + rng.integers(afterstates.counts))


def _cpu_time(work: Callable[[], object]) -> float:
    work()
    started, runs = time.process_time(), 0
    while time.process_time() - started < 1:
        work()
        runs += 1
    return (time.process_time() - started) / runs
