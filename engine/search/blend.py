"""Combines opinions on a choice's options by generalised least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints

# The share of the best judge's error that all judges have in common, since they ask the same network.
_COMMON_ERROR = 0.8


class Opinion(NamedTuple):
    options: Ints  # that it covers
    figures: Floats  # by option: the equity, and then the six outcomes
    error: float  # from the network, as a share of 2-ply's
    dice_covariance: Floats | float = 0.0  # of the equities


def opinion_from_trials(trials: Sequence[Floats], error: float) -> Opinion:
    """`trials` holds each option's figures by trial. Options share their dice, but some were dropped early."""
    counts = np.array([len(each) for each in trials])
    options, stayed = np.flatnonzero(counts), np.flatnonzero(counts == counts.max())
    common = np.mean([trials[option] for option in stayed.tolist()], axis=0)
    leads = [trials[option] - common[: counts[option]] for option in options.tolist()]
    figures = common.mean(axis=0) + [lead.mean(axis=0) for lead in leads]
    own_variances = np.array([lead[:, 0].var() / len(lead) for lead in leads])
    # An option's distance from a mean that it is part of understates its noise.
    own_variances[np.isin(options, stayed)] *= len(stayed) / max(len(stayed) - 1, 1)
    return Opinion(options, figures, error, np.diag(own_variances) + common[:, 0].var() / len(common))


def blend(opinions: Sequence[Opinion], search_errors: Floats) -> tuple[Floats, Floats]:
    """Every option's figures, and the covariance of the equities' errors. The first opinion covers them all.

    An error that options share counts as such, so one that a judge did not see moves with those that it did.
    """
    first = opinions[0].figures
    precision, pull = np.zeros_like(search_errors), np.zeros_like(first)
    least_errors = np.ones(len(first))
    for options, figures, error, dice_covariance in opinions:
        block = np.ix_(options, options)
        weight = np.linalg.inv(error**2 * search_errors[block] + dice_covariance)
        precision[block] += weight
        pull[options] += weight @ (figures - first[options])
        least_errors[options] = np.minimum(least_errors[options], error)
    covariance = np.linalg.inv(precision)
    common = np.outer(least_errors, least_errors) * _COMMON_ERROR**2 * search_errors
    return first + covariance @ pull, covariance + common
