"""Rollouts as the dictionaries of gnubg's module."""

from dataclasses import replace
from typing import Any

from barpoint.app.shell.session import GnubgRolloutSettings
from barpoint.engine.equities import cubeless_equity, gnubg_output, gnubg_output_error
from barpoint.engine.hints import Probabilities
from barpoint.engine.opinions import Estimate
from barpoint.engine.rules.position import Position
from barpoint.protocol.rollout_settings import USUAL_TRIALS

# gnubg's defaults, of what barpoint does not do.
_UNUSED = {"initial-position": 0, "late-eval": 0, "late-on-move-n": 5}
_UNUSED_JSD = {"stop-on-jsd": 0, "minimum-jsd-games": 324, "jsd-limit": 2.33}


def rollout_fields(position: Position, estimate: Estimate, is_taken: bool = False) -> dict[str, Any]:
    *chance_errors, cubeless_error = estimate.cubeless_errors or (0.0,) * 6
    cubed = position.with_cube_taken() if is_taken else position
    return {
        "probs": tuple(estimate.chances),
        "match-eq": cubeless_equity(cubed, Probabilities(*estimate.chances)),
        "cubeful-eq": gnubg_output(position, estimate.equity),
        "probs-std": tuple(chance_errors),
        "match-eq-std": cubeless_error,
        "cubeful-eq-std": gnubg_output_error(position, estimate.standard_error or 0),
    }


def hinted_rollout(position: Position, estimate: Estimate, settings: GnubgRolloutSettings) -> dict[str, Any]:
    details = {key: value for key, value in rollout_fields(position, estimate).items() if not key.endswith("eq-std")}
    details |= {"score": estimate.equity, "score2": details["match-eq"], "trials": estimate.trials}
    context = rollout_context(settings, estimate)
    return {"type": "rollout", "details": details | {"stopped-on-jsd": 0.0}, "context": context}


def rollout_context(settings: GnubgRolloutSettings, estimate: Estimate | None = None) -> dict[str, Any]:
    """An estimate knows the main settings that it was made with."""
    if estimate:
        settings = replace(settings, trials=estimate.trials, seed=estimate.seed, cubeful=estimate.cubeful)
        settings.truncates, settings.truncation = estimate.truncate > 0, estimate.truncate or settings.truncation
        settings.variance_reduction = estimate.variance_reduction
    return {
        "cubeful": int(settings.cubeful),
        "variance-reduction": int(settings.variance_reduction),
        "quasi-random-dice": 1,
        "truncated-rollouts": int(settings.truncates),
        "n-truncation": settings.truncation,
        "truncate-bearoff2": int(settings.ends_in_exact_tables),
        "truncate-bearoffOS": int(settings.ends_in_one_sided_tables),
        "stop-on-std": int(settings.stops_when_exact),
        "minimum-games": settings.least_trials,
        "std-limit": settings.largest_error,
        "trials": settings.trials or USUAL_TRIALS,
        "seed": settings.seed,
        **_UNUSED,
        **_UNUSED_JSD,
    }
