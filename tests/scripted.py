"""A player of rules of thumb, for tests that should not depend on what the shipped weights think."""

import numpy as np

from barpoint.engine.engine import Engine
from barpoint.protocol.user_evaluator import weights_of

# In pips, for holding each point from the 1-point up.
POINTS = np.array([0, 1, 3, 6, 10, 12, 12, 9, 6, 3, 2, 2, 1, 3, 0, 0, 0, 0, 7, 7, 9, 8, 5, 3, 2, 0])


def rules_of_thumb(boards):
    """The race, the points held, and the blots that the opponent has yet to pass."""
    sides = np.maximum(boards, 0), np.maximum(-boards[:, ::-1], 0)
    worths = []
    for own, other in (sides, sides[::-1]):
        is_ahead_of_opponent = np.logical_or.accumulate(other[:, ::-1] > 0, axis=1)
        blots = ((own == 1) & is_ahead_of_opponent) @ np.arange(25, -1, -1)
        points = (own >= 2) @ POINTS * (is_ahead_of_opponent & (own > 0)).any(axis=1)
        worths.append(points - own @ np.arange(26) - 4 * own.sum(axis=1) - 6 * own[:, 25] - blots / 5)
    win = 1 / (1 + np.exp((worths[1] - worths[0] - 4) / 40))
    return np.column_stack([win, win**2 / 2, 0 * win, (1 - win) ** 2 / 2, 0 * win])


def scripted_engine():
    return Engine(weights_of(rules_of_thumb))
