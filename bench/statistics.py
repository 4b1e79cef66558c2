"""Means and rates with 95% intervals, for observations that come in dependent clusters."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

_Z = NormalDist().inv_cdf(0.975)
_EXACT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


class Estimate(NamedTuple):
    value: float
    low: float  # infinite where there is too little data to say
    high: float

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(*(factor * number for number in self))

    def interval(self) -> list[float] | None:
        return [self.low, self.high] if math.isfinite(self.low) else None


def mean_estimate(values: Sequence[float], clusters: Sequence[int]) -> Estimate:
    mean, variance, count = _clustered(values, clusters)
    reach = _student_t(count - 1) * math.sqrt(variance) if count > 1 else math.inf
    return Estimate(mean, mean - reach, mean + reach)


def rate_estimate(hits: Sequence[bool], clusters: Sequence[int]) -> Estimate:
    """Wilson's interval, which holds up for rare events, at the sample size that the clusters amount to."""
    rate, variance, count = _clustered(hits, clusters)
    size = rate * (1 - rate) / variance if variance > 1e-15 else len(hits)
    pull = (_student_t(count - 1) if count > 1 else _Z) ** 2 / size
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, max(min(centre - reach, rate), 0), min(max(centre + reach, rate), 1))


def _clustered(values: Sequence[float], clusters: Sequence[int]) -> tuple[float, float, int]:
    """The mean, its variance, and the number of clusters."""
    mean = float(np.mean(values))
    residuals = np.bincount(np.unique(clusters, return_inverse=True)[1], np.asarray(values) - mean)
    count = len(residuals)
    return mean, float(np.square(residuals).sum()) / len(values) ** 2 * count / max(count - 1, 1), count


def _student_t(freedom: int) -> float:
    """The 97.5% point; past four degrees of freedom, Fisher's expansion is good to 0.1%."""
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _EXACT_T.get(freedom, _Z + first / freedom + second / freedom**2 + third / freedom**3)
