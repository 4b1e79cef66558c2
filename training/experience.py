"""What a worker's task brings back."""

from dataclasses import dataclass, field, replace

from torch import Tensor

from .lessons import Lesson
from .replay import Examples


@dataclass
class Experience:
    examples: dict[str, Examples]  # by the role of the network that learns from them
    positions: int
    games_finished: int
    unfinished: Tensor  # where the next task carries on
    lessons: list[Lesson] = field(default_factory=list)
    pruning_loss: float = 0.0  # mean equity lost to pruning on the full-width turns
    cpu_seconds: float = 0.0

    def to(self, device: str) -> "Experience":
        return replace(
            self,
            examples={role: examples.to(device) for role, examples in self.examples.items()},
            unfinished=self.unfinished.to(device),
            lessons=[lesson.to(device) for lesson in self.lessons],
        )
