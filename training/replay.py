"""The buffer of recent positions that batches are drawn from."""

from typing import NamedTuple

import torch
from torch import Tensor

# Early targets go stale fast, so batches come from no more than this share of all that a network has seen.
_RECENT_SHARE = 0.25


class Examples(NamedTuple):
    inputs: Tensor
    targets: Tensor

    def to(self, device: str) -> "Examples":
        return Examples(self.inputs.to(device), self.targets.to(device))


class ReplayBuffer:
    def __init__(self, capacity: int, like: Examples, seen_before: int) -> None:
        self._columns = [column.new_empty(capacity, *column.shape[1:]) for column in like]
        self._capacity = capacity
        self._seen = seen_before
        # Tensors, so that a recorded step sees them change.
        self._added, self._recent = torch.zeros(2, dtype=torch.long, device=like.inputs.device)

    def add(self, examples: Examples) -> None:
        count = min(len(examples.inputs), self._capacity)
        rows = (self._added + torch.arange(count, device=self._added.device)) % self._capacity
        for column, fresh in zip(self._columns, examples, strict=True):
            column[rows] = fresh[:count]
        self._added += count
        self._seen += count
        recent = max(int(self._seen * _RECENT_SHARE), count)
        self._recent.copy_(self._added.clamp(max=min(recent, self._capacity)))

    def sample(self, count: int) -> Examples:
        ages = torch.randint(1 << 62, (count,), device=self._added.device) % self._recent
        rows = (self._added - 1 - ages) % self._capacity
        return Examples(*(column.index_select(0, rows) for column in self._columns))
