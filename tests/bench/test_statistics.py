import numpy as np
import pytest

from barpoint.bench.statistics import mean_estimate, rate_estimate


def test_known_figures():
    assert mean_estimate([1, 2, 3, 4, 5, 6], range(6)) == pytest.approx((3.5, 1.5367, 5.4633), abs=0.003)
    assert rate_estimate([False] * 1000, range(1000)) == pytest.approx((0, 0, 0.0038), abs=1e-4)
    assert mean_estimate([1, 2], [0, 0]).interval() is None


@pytest.mark.parametrize("shared", [0, 0.7, -0.7])
def test_intervals_cover_at_their_stated_rate_however_a_pair_is_correlated(shared):
    rng, pairs, runs = np.random.default_rng(1), np.arange(200) // 2, 1500
    scores = rng.multivariate_normal([0, 0], [[1, shared], [shared, 1]], (runs, 100)).reshape(runs, -1)
    wins = scores < 0.4125  # 66% of the time
    points = np.where(wins, 1, -1) * rng.choice([1, 2, 3], wins.shape, p=[0.75, 0.24, 0.01])
    for estimate, samples, truth in ((rate_estimate, wins, 0.66), (mean_estimate, points, 0.32 * 1.26)):
        covered = [low <= truth <= high for _, low, high in (estimate(sample, pairs) for sample in samples)]
        assert 0.93 < np.mean(covered) < 0.97
