"""The buffer of recent positions that batches are drawn from."""

import torch
from torch import Tensor

from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.rules.board import WIDTH

# Early targets go stale fast, so batches come from no more than this share of all positions so far.
_RECENT_SHARE = 0.25


class ReplayBuffer:
    """Each row holds one or more afterstates of the same turn."""

    def __init__(self, capacity: int, afterstates_per_row: int, device: str) -> None:
        self._boards = torch.empty((capacity, afterstates_per_row, WIDTH), dtype=torch.int8, device=device)
        self._targets = torch.empty((capacity, afterstates_per_row, OUTCOMES), device=device)
        # Tensors, so that a recorded step sees them change.
        self._added = torch.tensor(0, device=device)
        self._recent = torch.tensor(0, device=device)

    def add(self, boards: Tensor, targets: Tensor, lifetime_positions: int) -> None:
        capacity = len(self._boards)
        boards, targets = boards[-capacity:], targets[-capacity:]
        rows = (self._added + torch.arange(len(boards), device=boards.device)) % capacity
        self._boards[rows], self._targets[rows] = boards, targets
        self._added += len(boards)
        recent = max(int(lifetime_positions * _RECENT_SHARE), len(boards))
        self._recent.copy_(self._added.clamp(max=min(recent, capacity)))

    def sample(self, count: int) -> tuple[Tensor, Tensor]:
        ages = torch.randint(1 << 62, (count,), device=self._added.device) % self._recent
        rows = (self._added - 1 - ages) % len(self._boards)
        return self._boards.index_select(0, rows), self._targets.index_select(0, rows)
