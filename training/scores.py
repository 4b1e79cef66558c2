"""Four ways to value the outcomes, so that what is learned holds at any match score."""

from torch import Tensor

from barpoint.engine.evaluation.outcomes import POINTS
from barpoint.training.tensors.arrays import constant

# Money, double match point, gammon-go and gammon-save.
_WORTHS = constant([POINTS.tolist(), [1, 1, 1, -1, -1, -1], [1, 3, 3, -1, -1, -1], [1, 1, 1, -1, -3, -3]])
_IMPORTANCE = constant([0.7, 0.1, 0.1, 0.1])


def equities_by_score(chances: Tensor) -> Tensor:
    return (chances[..., None, :] * _WORTHS(chances.device)).sum(dim=-1)


def blend_scores(by_score: Tensor) -> Tensor:
    return (by_score * _IMPORTANCE(by_score.device)).sum(dim=-1)
