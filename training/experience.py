"""What a worker's task brings back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.rules.board import Boards

# Named columns with a row for each example. Each loss in `losses.py` says which it reads.
Examples = dict[str, NDArray[Any]]


@dataclass
class Experience:
    examples: dict[str, Examples]  # by the role of the network that learns from them
    positions: int
    games_finished: int
    unfinished: Boards  # where the next task carries on
    pruning_loss: float = 0.0  # the mean equity that the policy's pruning cost a roll
    cpu_seconds: float = 0.0


def count_of(examples: Examples) -> int:
    return len(next(iter(examples.values())))


def joined(parts: Sequence[Examples]) -> Examples:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
