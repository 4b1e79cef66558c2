"""The buffer of recent examples that batches are drawn from."""

import numpy as np

from .experience import Examples, count_of

# Early targets go stale fast, so batches come from no more than this share of all that a network has seen.
_RECENT_SHARE = 0.25


class ReplayBuffer:
    def __init__(self, capacity: int, seen_before: int) -> None:
        self.seen = seen_before
        self._capacity = capacity
        self._columns: Examples = {}
        self._added = 0
        self._wanted = 1

    @property
    def fullness(self) -> float:
        """Below 1 while it has fewer examples than it should draw from, as when a trained network starts a run."""
        return min(self._added / self._wanted, 1)

    def add(self, examples: Examples) -> None:
        count = min(count_of(examples), self._capacity)
        rows = (self._added + np.arange(count)) % self._capacity
        for name, column in examples.items():
            if name not in self._columns:
                self._columns[name] = np.empty((self._capacity, *column.shape[1:]), column.dtype)
            self._columns[name][rows] = column[len(column) - count :]
        self._added += count
        self.seen += count
        self._wanted = min(max(int(self.seen * _RECENT_SHARE), count, 1), self._capacity)

    def sample(self, count: int, rng: np.random.Generator) -> Examples:
        return self._by_age(rng.integers(min(self._added, self._wanted), size=count))

    def contents(self) -> Examples:
        """Oldest first."""
        return self._by_age(np.arange(min(self._added, self._capacity))[::-1])

    def _by_age(self, ages: np.ndarray) -> Examples:
        rows = (self._added - 1 - ages) % self._capacity
        return {name: column.take(rows, axis=0) for name, column in self._columns.items()}
