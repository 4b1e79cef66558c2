"""Combines opinions on a choice's options into a belief about their true equities.

The options are plays, or for a cube decision no double and then double/take.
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
class Doubts:
    """By option, the signs of the error that a 2-ply search has left; and the model that reads them."""

    estimates: tuple[float, ...]  # the network's own, in equity at this stake
    drifts: tuple[float, ...]  # from 0-ply to 2-ply
    are_plays: bool
    model: ErrorModel


class Opinion(NamedTuple):
    options: Ints  # that it covers
    figures: Floats  # by option: the equity, and then any others that are to be blended alike
    rolls: float  # how far it looks ahead
    trial_plies: int = 0
    dice_covariance: Floats | float = 0.0  # of the equities


class _Normal(NamedTuple):
    figures: Floats
    covariance: Floats  # of the equities
    log_evidence: float  # how well it explains the differences between the opinions


class Belief:
    """Generalised least squares, for each degree of surprise that the error model allows.

    Opinions that disagree make the larger errors likelier. An error that options share counts as such, so an option
    that a judge did not see moves with those that it did. The first opinion covers all the options.
    """

    def __init__(self, opinions: Sequence[Opinion], doubts: Doubts) -> None:
        model = doubts.model
        option = np.concatenate([each.options for each in opinions])
        opinion = np.repeat(np.arange(len(opinions)), [len(each.options) for each in opinions])
        by_options = model.between_options(np.array(doubts.estimates), np.array(doubts.drifts), doubts.are_plays)
        by_depths = model.between_depths(*np.array([(each.rolls, each.trial_plies) for each in opinions]).T)
        network = by_options[np.ix_(option, option)] * by_depths[np.ix_(opinion, opinion)]
        dice = np.zeros_like(network)
        for number, each in enumerate(opinions):
            dice[np.ix_(opinion == number, opinion == number)] = each.dice_covariance

        figures = np.concatenate([each.figures for each in opinions])
        self._normals = [_least_squares(option, figures, scale**2 * network + dice) for scale in model.surprise_scales]
        log_odds = np.log(SURPRISE_CHANCES) + [normal.log_evidence for normal in self._normals]
        self.log_evidence = float(np.logaddexp.reduce(log_odds))
        self._chances = np.exp(log_odds - self.log_evidence)
        self.figures: Floats = np.einsum("k,kof->of", self._chances, [normal.figures for normal in self._normals])

    def draws(self) -> Floats:
        """Likely true equities, by draw and option. They are always the same, so that answers repeat."""
        ends = np.round(np.cumsum(self._chances)[:-1] * _DRAWS).astype(int)
        parts = []
        for normal, draws in zip(self._normals, np.split(_normal_draws(len(self.figures)), ends), strict=True):
            variances, axes = np.linalg.eigh(normal.covariance)
            spread = axes * np.sqrt(variances.clip(min=0)) @ axes.T
            parts.append(normal.figures[:, 0] + np.einsum("do,op->dp", draws, spread))
        return np.concatenate(parts)


def opinion_from_trials(trials: Sequence[Floats], truncate: int, plies: int) -> Opinion:
    """`trials` holds each option's figures by trial. Options share their dice, but some were dropped early."""
    counts = np.array([len(each) for each in trials])
    options, stayed = np.flatnonzero(counts), np.flatnonzero(counts == counts.max())
    common = np.mean([trials[option] for option in stayed.tolist()], axis=0)
    leads = [trials[option] - common[: counts[option]] for option in options.tolist()]
    figures = common.mean(axis=0) + [lead.mean(axis=0) for lead in leads]
    own_variances = np.array([_variance_of_mean(lead[:, 0]) for lead in leads])
    # An option's distance from a mean that it is part of understates its noise.
    own_variances[np.isin(options, stayed)] *= len(stayed) / max(len(stayed) - 1, 1)
    dice_covariance = np.diag(own_variances) + _variance_of_mean(common[:, 0])
    return Opinion(options, figures, truncate or math.inf, plies, dice_covariance)


def _variance_of_mean(samples: Floats) -> float:
    """The variance, widened as in Student's t, since a few trials may agree by chance."""
    return float(samples.var()) / max(len(samples) - 3, 0.1)


def _least_squares(option: Ints, figures: Floats, covariance: Floats) -> _Normal:
    """`figures` are measurements, each of one `option`, whose equities' errors have that covariance."""
    measures = np.eye(option.max() + 1)[option]
    weights = np.linalg.solve(covariance, measures).T
    precision = weights @ measures
    best = np.linalg.solve(precision, weights @ figures)
    misfit = figures[:, 0] - best[option, 0]
    volume = np.linalg.slogdet(covariance).logabsdet + np.linalg.slogdet(precision).logabsdet
    return _Normal(best, np.linalg.inv(precision), -(misfit @ np.linalg.solve(covariance, misfit) + volume) / 2)


@cache
def _normal_draws(options: int) -> Floats:
    """Each draw is followed by its opposite, so that any stretch of them is balanced."""
    half = np.random.default_rng(0).standard_normal((_DRAWS // 2, options))
    return np.stack([half, -half], axis=1).reshape(_DRAWS, options)
