"""The buffer of recent positions that batches are drawn from."""

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.board import WIDTH, Boards
from barpoint.engine.outcomes import OUTCOMES

# Early targets go stale fast, so batches come from no more than this share of all positions so far.
_RECENT_SHARE = 0.25


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        self._boards = np.zeros((capacity, WIDTH), np.int8)
        self._targets = np.zeros((capacity, OUTCOMES), np.float32)
        self._added = 0
        self._newest = 0

    def add(self, boards: Boards, targets: Floats) -> None:
        rows = (self._added + np.arange(len(boards))) % len(self._boards)
        self._boards[rows], self._targets[rows] = boards, targets
        self._added += len(boards)
        self._newest = len(boards)

    def sample(self, rng: np.random.Generator, count: int, lifetime_positions: int) -> tuple[Boards, Floats]:
        recent = max(int(lifetime_positions * _RECENT_SHARE), self._newest)
        ages = rng.integers(min(self._added, len(self._boards), recent), size=count)
        rows = (self._added - 1 - ages) % len(self._boards)
        return self._boards.take(rows, axis=0), self._targets.take(rows, axis=0)
