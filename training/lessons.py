"""What the policy network learns from: the turns on which every play was evaluated."""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from barpoint.training.tensors.arrays import group_log_softmax
from barpoint.training.tensors.plays import Plays

from .scores import blend_scores, equities_by_score

# The plays of a race lie closer together.
_TEMPERATURES = {"contact": 0.012, "race": 0.003}
# A little of a much warmer ranking puts the bad plays in order too, for a hint's list.
_WARM_SHARE, _WARMTH = 0.05, 6
_BOARDS_PER_BATCH = 2000


class Lesson(NamedTuple):
    """Boards, every play of one roll on each, and the share that each play deserves."""

    boards: Tensor
    board_of_play: Tensor
    paths: Tensor
    shares: Tensor

    def to(self, device: str) -> "Lesson":
        return Lesson(*(field.to(device) for field in self))


def lesson_from(boards: Tensor, plays: Plays, chances: Tensor, learns: str) -> Lesson:
    def shares(logits: Tensor) -> Tensor:
        return group_log_softmax(logits, plays.turn, len(boards)).exp()

    by_score = equities_by_score(chances).T / _TEMPERATURES[learns]
    sharp = blend_scores(torch.stack([shares(logits) for logits in by_score], dim=1))
    return Lesson(boards, plays.turn, plays.paths, sharp.lerp(shares(by_score[0] / _WARMTH), _WARM_SHARE))


def into_batches(lessons: list[Lesson]) -> list[Lesson]:
    """Joins lessons that are too small for a gradient step each."""
    count = min(len(lessons), 1 + sum(len(lesson.boards) for lesson in lessons) // _BOARDS_PER_BATCH)
    return [_join(lessons[first::count]) for first in range(count)]


def _join(lessons: list[Lesson]) -> Lesson:
    offsets = accumulate((len(lesson.boards) for lesson in lessons[:-1]), initial=0)
    moved = [each._replace(board_of_play=each.board_of_play + at) for each, at in zip(lessons, offsets, strict=True)]
    return Lesson(*(torch.cat(field) for field in zip(*moved, strict=True)))
