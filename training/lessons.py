"""What the policy network learns from: the turns on which every play was evaluated."""

from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from barpoint.training.tensors.arrays import group_log_softmax
from barpoint.training.tensors.plays import Plays

from .scores import blend_scores, equities_by_score

_TEMPERATURE = 0.012
_BOARDS_PER_BATCH = 2000


class Lesson(NamedTuple):
    """Boards, every play of one roll on each, and the share that each play deserves."""

    boards: Tensor
    board_of_play: Tensor
    paths: Tensor
    shares: Tensor

    def to(self, device: str) -> "Lesson":
        # Always a copy: a tensor from another process holds a file open.
        return Lesson(*(field.to(device, copy=True) for field in self))


def lesson_from(boards: Tensor, plays: Plays, chances: Tensor) -> Lesson:
    logits = equities_by_score(chances) / _TEMPERATURE
    shares = torch.stack([group_log_softmax(column, plays.turn, len(boards)).exp() for column in logits.T], dim=1)
    return Lesson(boards, plays.turn, plays.paths, blend_scores(shares))


def into_batches(lessons: list[Lesson]) -> list[Lesson]:
    """Joins lessons that are too small for a gradient step each."""
    count = min(len(lessons), 1 + sum(len(lesson.boards) for lesson in lessons) // _BOARDS_PER_BATCH)
    return [_join(lessons[first::count]) for first in range(count)]


def _join(lessons: list[Lesson]) -> Lesson:
    offsets = accumulate((len(lesson.boards) for lesson in lessons[:-1]), initial=0)
    moved = [each._replace(board_of_play=each.board_of_play + at) for each, at in zip(lessons, offsets, strict=True)]
    return Lesson(*(torch.cat(field) for field in zip(*moved, strict=True)))
