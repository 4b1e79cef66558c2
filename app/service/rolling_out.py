"""Answers a request for a rollout."""

from collections.abc import Generator
from typing import Any

from barpoint.analysis.rollout import Rollout
from barpoint.analysis.subjects import Subject, with_candidates
from barpoint.app.reports.rollout import rollout_object
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.search.trials import TrialSettings
from barpoint.engine.workers.pool import INLINE
from barpoint.protocol.pipe.requests import Asked, RolloutRequest

_ROLLS_IN_A_GAME = 50
# Measuring a roll's luck takes a 1-ply search of its own.
_SECONDS_A_ROLL = 0.0003


def rollout_seconds(asked: Asked, settings: RolloutRequest) -> float:
    """If it does not stop early."""
    candidates = (len(asked.named) or asked.top) if asked.positions[0].dice else 2
    rolls = min(settings.truncate or _ROLLS_IN_A_GAME, _ROLLS_IN_A_GAME)
    return candidates * settings.trials * rolls * (_SECONDS_A_ROLL + at_plies(settings.plies).cost / 3)


def roll_out(engine: Engine, asked: Asked, request: RolloutRequest) -> Generator[None, None, dict[str, Any]]:
    settings = TrialSettings(request.seed, request.truncate, request.variance_reduction, request.plies)
    named = Subject(asked.positions[0], results=tuple(asked.named))
    [subject] = with_candidates(engine, [named], asked.top, asked.cubeless)
    rollout = Rollout(subject, asked.cubeless)
    for _ in rollout.run(engine.weights, request.trials, settings, INLINE, request.stop):
        yield
    return rollout_object(rollout, settings)
