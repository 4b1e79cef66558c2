"""What the value and policy networks are trained to make small."""

from torch import Tensor

from barpoint.training.tensors.arrays import group_log_softmax
from barpoint.training.tensors.evaluator import policy_scores

from .lessons import Lesson
from .recipe import Recipe
from .scores import blend_scores, equities_by_score

_RIVALRY_RANGE = 0.15


def value_loss(logits: Tensor, targets: Tensor, recipe: Recipe) -> tuple[Tensor, Tensor]:
    """The loss and the mean squared equity error, for outcomes by turn and afterstate."""
    log_chances = logits.log_softmax(dim=-1)
    errors = equities_by_score(log_chances.exp() - targets)
    loss = recipe.equity_weight * blend_scores(errors.square()).mean() - (targets * log_chances).sum(dim=-1).mean()
    if targets.shape[1] > 1:
        # An error that all the plays of a turn share changes no choice, so the part that differs counts extra.
        closeness = (equities_by_score(targets) / _RIVALRY_RANGE).softmax(dim=1)
        shared_error = (closeness * errors).sum(dim=1, keepdim=True)
        rivalry = blend_scores(closeness * (errors - shared_error).square()).sum(dim=1).mean()
        loss = loss + recipe.rivalry_weight * rivalry
    return loss, errors[..., 0].detach().square().mean()


def policy_loss(slot_worths: Tensor, lesson: Lesson) -> Tensor:
    """Cross-entropy over each board's plays."""
    scores = policy_scores(slot_worths, lesson.board_of_play, lesson.paths)
    log_shares = group_log_softmax(scores, lesson.board_of_play, len(lesson.boards))
    return -(log_shares * lesson.shares).sum() / len(lesson.boards)
