from collections import Counter

import numpy as np
import pytest

from barpoint.bench.arena.sprt import ERROR_RATE, MATCH_OUTLIER, MONEY_OUTLIER, Conclusion, Sprt

RUNS = 400
NOISES = {
    "luck-adjusted": lambda rng, size: 0.1 * rng.standard_t(4, size),
    "raw": lambda rng, size: rng.choice(
        [-1.5, -1, -0.5, 0, 0.5, 1, 1.5], size, p=[0.03, 0.1, 0.07, 0.6, 0.07, 0.1, 0.03]
    ),
    "mostly ties": lambda rng, size: rng.choice([-1, 0, 1], size, p=[0.02, 0.96, 0.02]),
    "matches": lambda rng, size: rng.normal(0.02, 0.05, size) - 0.5 * (rng.random(size) < 0.04),
    "rare forfeits": lambda rng, size: rng.normal(0.03, 0.1, size) - 1.5 * (rng.random(size) < 0.02),
}


def verdicts(noise, difference, margin, outlier=MONEY_OUTLIER, runs=RUNS):
    rng, found = np.random.default_rng(1), Counter()
    for _ in range(runs):
        test = Sprt(margin, outlier)
        while test.verdict == Conclusion.UNDECIDED:
            for sample in (noise(rng, 64) + difference).tolist():
                if test.verdict == Conclusion.UNDECIDED:
                    test.add(sample)
        found[test.verdict] += 1
    return found


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("margins", "truth"), [(0, "even"), (1, "stronger"), (-1, "weaker")])
def test_the_error_rates_hold(noise, margins, truth):
    # Raw results would need thousands of samples at the usual margin.
    margin, outlier = 0.1 if noise == "raw" else 0.02, MATCH_OUTLIER if noise == "matches" else MONEY_OUTLIER
    slack = 2 * (ERROR_RATE * (1 - ERROR_RATE) / RUNS) ** 0.5
    assert 1 - verdicts(NOISES[noise], margins * margin, margin, outlier)[truth] / RUNS <= ERROR_RATE + slack


def test_identical_players_are_even():
    assert verdicts(lambda rng, size: np.zeros(size), 0, 0.02, runs=1) == {Conclusion.EVEN: 1}
