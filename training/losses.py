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
    by_turn = recipe.equity_weight * blend_scores(errors.square()).mean(dim=1)
    if targets.shape[1] > 1:
        # An error that all the plays of a turn share changes no choice, so the part that differs counts extra.
        closeness = (equities_by_score(targets) / _RIVALRY_RANGE).softmax(dim=1)
        shared_error = (closeness * errors).sum(dim=1, keepdim=True)
        by_turn = by_turn + recipe.rivalry_weight * blend_scores(closeness * (errors - shared_error).square()).sum(
            dim=1
        )
    share = _damping(by_turn, recipe.equity_weight * recipe.robust_error**2)
    cross_entropy = -(targets * log_chances).sum(dim=-1).mean(dim=1)
    return (share * (by_turn + cross_entropy)).mean(), errors[..., 0].detach().square().mean()


def cube_loss(corrections: Tensor, targets: Tensor, recipe: Recipe) -> tuple[Tensor, Tensor]:
    """Likewise; `targets` holds, by owner, the correction needed and the room that there is for one."""
    needed, room = targets.unbind(dim=1)
    squared_errors = (room * corrections - needed).square()
    return (_damping(squared_errors, recipe.robust_error**2) * squared_errors).mean(), squared_errors.detach().mean()


def _damping(squared_errors: Tensor, limit: float) -> Tensor | float:
    """Keeps the few wild errors of strange positions from drowning out all the others."""
    return (1 + squared_errors.detach() / limit).rsqrt() if limit else 1.0


def policy_loss(slot_worths: Tensor, lesson: Lesson) -> Tensor:
    """Cross-entropy over each board's plays."""
    scores = policy_scores(slot_worths, lesson.board_of_play, lesson.paths)
    log_shares = group_log_softmax(scores, lesson.board_of_play, len(lesson.boards))
    return -(log_shares * lesson.shares).sum() / len(lesson.boards)
