"""Combines measurements of a choice's alternatives into a posterior distribution of their true equities.

The alternatives are plays, or for a cube decision no double and then double/take.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.evaluation.error_model import SURPRISE_CHANCES, ErrorModel

_DRAWS = 4000


@dataclass(frozen=True)
class Uncertainty:
    """By alternative, the signs of the error that a 2-ply search has left; and the model that reads them."""

    estimates: tuple[float, ...]  # the network's own, in equity at this stake
    drifts: tuple[float, ...]  # from 0-ply to 2-ply
    are_plays: bool
    model: ErrorModel


class Measurement(NamedTuple):
    alternatives: Ints  # that it covers
    figures: Floats  # by alternative: the equity, and then any others that are to be blended alike
    rolls: float  # how far it looks ahead
    trial_plies: int = 0
    dice_covariance: Floats | float = 0.0  # of the equities


class _Normal(NamedTuple):
    figures: Floats
    covariance: Floats  # of the equities
    log_evidence: float  # how well it explains the differences between the measurements


class Posterior:
    """Generalised least squares, for each degree of surprise that the error model allows.

    Measurements that disagree make the larger errors likelier. An error that alternatives share counts as such, so
    one that a judge did not see moves with those that it did. The first measurement covers all the alternatives.
    """

    def __init__(self, measurements: Sequence[Measurement], uncertainty: Uncertainty) -> None:
        model = uncertainty.model
        alternative = np.concatenate([each.alternatives for each in measurements])
        measurement = np.repeat(np.arange(len(measurements)), [len(each.alternatives) for each in measurements])
        by_alternatives = model.between_alternatives(
            np.array(uncertainty.estimates), np.array(uncertainty.drifts), uncertainty.are_plays
        )
        by_depths = model.between_depths(*np.array([(each.rolls, each.trial_plies) for each in measurements]).T)
        network = by_alternatives[np.ix_(alternative, alternative)] * by_depths[np.ix_(measurement, measurement)]
        dice = np.zeros_like(network)
        for number, each in enumerate(measurements):
            dice[np.ix_(measurement == number, measurement == number)] = each.dice_covariance

        figures = np.concatenate([each.figures for each in measurements])
        self._normals = [
            _least_squares(alternative, figures, scale**2 * network + dice) for scale in model.surprise_scales
        ]
        log_odds = np.log(SURPRISE_CHANCES) + [normal.log_evidence for normal in self._normals]
        self.log_evidence = float(np.logaddexp.reduce(log_odds))
        self._chances = np.exp(log_odds - self.log_evidence)
        self.figures: Floats = np.einsum("k,kof->of", self._chances, [normal.figures for normal in self._normals])

    def draws(self) -> Floats:
        """Likely true equities, by draw and alternative. They are always the same, so that answers repeat."""
        ends = np.round(np.cumsum(self._chances)[:-1] * _DRAWS).astype(int)
        parts = []
        for normal, draws in zip(self._normals, np.split(_normal_draws(len(self.figures)), ends), strict=True):
            variances, axes = np.linalg.eigh(normal.covariance)
            spread = axes * np.sqrt(variances.clip(min=0)) @ axes.T
            parts.append(normal.figures[:, 0] + np.einsum("do,op->dp", draws, spread))
        return np.concatenate(parts)


def measurement_from_trials(trials: Sequence[Floats], truncate: int, plies: int) -> Measurement:
    """`trials` holds each alternative's figures by trial. They share their dice, but some were dropped early."""
    counts = np.array([len(each) for each in trials])
    alternatives, stayed = np.flatnonzero(counts), np.flatnonzero(counts == counts.max())
    common = np.mean([trials[alternative] for alternative in stayed.tolist()], axis=0)
    leads = [trials[alternative] - common[: counts[alternative]] for alternative in alternatives.tolist()]
    figures = common.mean(axis=0) + [lead.mean(axis=0) for lead in leads]
    own_variances = np.array([_variance_of_mean(lead[:, 0]) for lead in leads])
    # An alternative's distance from a mean that it is part of understates its noise.
    own_variances[np.isin(alternatives, stayed)] *= len(stayed) / max(len(stayed) - 1, 1)
    dice_covariance = np.diag(own_variances) + _variance_of_mean(common[:, 0])
    return Measurement(alternatives, figures, truncate or math.inf, plies, dice_covariance)


def _variance_of_mean(samples: Floats) -> float:
    """The variance, widened as in Student's t, since a few trials may agree by chance."""
    return float(samples.var()) / max(len(samples) - 3, 0.1)


def _least_squares(alternative: Ints, figures: Floats, covariance: Floats) -> _Normal:
    """`figures` are measurements, each of one `alternative`, whose equities' errors have that covariance."""
    measures = np.eye(alternative.max() + 1)[alternative]
    weights = np.linalg.solve(covariance, measures).T
    precision = weights @ measures
    best = np.linalg.solve(precision, weights @ figures)
    misfit = figures[:, 0] - best[alternative, 0]
    volume = np.linalg.slogdet(covariance).logabsdet + np.linalg.slogdet(precision).logabsdet
    return _Normal(best, np.linalg.inv(precision), -(misfit @ np.linalg.solve(covariance, misfit) + volume) / 2)


@cache
def _normal_draws(alternatives: int) -> Floats:
    """Each draw is followed by its opposite, so that any stretch of them is balanced."""
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, alternatives))
    return np.stack([half, -half], axis=1).reshape(_DRAWS, alternatives)
