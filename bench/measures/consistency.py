"""How far hints are from what barpoint's own games score. A blind spot shows here without any labels."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from barpoint.analysis.rollouts.candidates import standard_error
from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .games import game_scores
from .kinds import KINDS, Draw, boards_of_kind, won_races

WON_RACES = 1000
_GAMES_A_TASK = 256


class Distance(NamedTuple):
    mean: Estimate
    noise: float  # the games' mean standard error, which even a perfect hint would be about as far from them
    largest: float
    worst: Position


def distance_from_games(
    engine: Engine,
    kind: str,
    count: int,
    effort: Effort,
    trials: int,
    seed: int,
    pool: Pool,
    on_progress: Callable[[], object],
) -> Distance:
    """How far hints are from the games' scores, in cubeless money equity."""
    positions = _positions(engine, KINDS[kind], seed, count)
    firsts = range(0, trials, _GAMES_A_TASK)
    tasks = (
        partial(game_scores, engine.weights, position.board, min(_GAMES_A_TASK, trials - first), (seed, number, first))
        for number, position in enumerate(positions)
        for first in firsts
    )
    blocks, distances, errors = results_in_order(pool, tasks), [], []
    for hint in engine.hints(positions, cubeless=True, effort=effort):
        values = np.concatenate([next(blocks) for _ in firsts])
        distances.append(abs(hint.equity - float(values.mean())))
        errors.append(standard_error(values))
        on_progress()
    worst = positions[np.argmax(distances)]
    return Distance(mean_estimate(distances, range(count)), fmean(errors), max(distances), worst)


def least_chance_in_won_races(engine: Engine, seed: int) -> tuple[float, Position]:
    """The lowest winning chance given by the bare network, in races that cannot in practice be lost."""
    hints = engine.hints(_positions(engine, won_races, seed, WON_RACES), 0, cubeless=True)
    worst = min(hints, key=lambda hint: hint.probabilities.win)
    return worst.probabilities.win, worst.position


def _positions(engine: Engine, draw: Draw, seed: int, count: int) -> list[Position]:
    return [Position(board.tobytes()) for board in boards_of_kind(draw, Evaluator(engine.weights), seed, count)]
