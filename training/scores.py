"""Four ways to value the outcomes, so that what is learned holds at any match score."""

import numpy as np

from barpoint.engine.evaluation.outcomes import POINTS

# By outcome and score: money, double match point, gammon-go and gammon-save.
PAYOFFS = np.array([POINTS, [1, 1, 1, -1, -1, -1], [1, 3, 3, -1, -1, -1], [1, 1, 1, -1, -3, -3]], np.float32).T
IMPORTANCE = np.array([0.7, 0.1, 0.1, 0.1], np.float32)
