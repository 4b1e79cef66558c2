"""Constants on a device, and reductions over rows that belong to groups."""

from collections.abc import Callable
from functools import cache

import torch
from numpy.typing import ArrayLike
from torch import Tensor


def constant(values: ArrayLike) -> Callable[[torch.device], Tensor]:
    """Copies the values once to each device that asks; a recorded CUDA graph cannot make the copy."""
    return cache(lambda device: torch.tensor(values, device=device))


def group_max(values: Tensor, group: Tensor, groups: int) -> Tensor:
    return values.new_zeros(groups).scatter_reduce_(0, group, values, "amax", include_self=False)


def group_argmax(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """The row of each group's largest value, the last on a tie. No group may be empty."""
    rows = torch.arange(len(values), device=values.device)
    return group_max(rows * (values == group_max(values, group, groups)[group]), group, groups)


def group_log_softmax(values: Tensor, group: Tensor, groups: int) -> Tensor:
    shifted = values - group_max(values.detach(), group, groups)[group]
    return shifted - shifted.new_zeros(groups).index_add(0, group, shifted.exp()).log().gather(0, group)
