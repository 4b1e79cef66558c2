"""What each kind of network is trained to make small."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.evaluation.features import encode
from barpoint.engine.evaluation.outcomes import impossible_outcomes
from barpoint.engine.evaluation.race_features import encode_race
from barpoint.engine.rules.board import WIDTH, Boards

from .experience import Examples
from .perceptron import Outputs, Perceptron
from .recipe import Recipe
from .scores import IMPORTANCE, PAYOFFS

# A logit that rules something out. Not infinity, whose product with a target of 0 would spoil the loss.
_NEVER = -1e4
# Plays that are further apart than this, in equity, hardly count as rivals.
_RIVALRY_RANGE = 0.15
# `robust_error` is about a board's larger errors, which are some such multiple of its mean one.
_LARGE_ERROR = 2.5
# Small, so that estimating errors takes little of the network from avoiding them.
_ESTIMATE_WEIGHT = 0.02
_LEAST_ESTIMATE = 1e-4
# As multiples of the estimate. A policy is mostly right, so its few misses are far above their mean.
_LARGEST_ERROR, _LARGEST_MISS = 10, 30


class Loss(NamedTuple):
    total: Tensor
    squared_error: Tensor | None = None  # of the equities, on average


def value_loss(perceptron: Perceptron, batch: Examples, recipe: Recipe) -> Loss:
    """The loss for `afterstates` and their `outcomes`, by turn and by rival play."""
    afterstates = batch["afterstates"].reshape(-1, WIDTH)
    logits, log_error = _run_on_boards(perceptron, afterstates)
    targets, impossible, payoffs, importance = _tensors(
        perceptron, batch["outcomes"], impossible_outcomes(afterstates), PAYOFFS, IMPORTANCE
    )
    log_chances = logits.masked_fill(impossible, _NEVER).log_softmax(dim=1).view_as(targets)
    errors = (log_chances.exp() - targets) @ payoffs
    by_turn = (recipe.equity_weight * errors.square() @ importance - (targets * log_chances).sum(dim=2)).mean(dim=1)
    if targets.shape[1] > 1:
        # An error that all the plays of a turn share changes no choice, so the part that differs counts extra.
        closeness = (log_chances.detach().exp() @ payoffs / _RIVALRY_RANGE).softmax(dim=1)
        differences = errors - (closeness * errors).sum(dim=1, keepdim=True)
        by_turn = by_turn + recipe.rivalry_weight * (closeness * differences.square()).sum(dim=1) @ importance

    money_errors = errors[..., 0].detach()
    if log_error is not None:
        log_error = log_error.view_as(money_errors)
        if recipe.robust_error:
            # By the error to expect, not the one found: damping a target for being far off would undo the rare, large
            # corrections that make up for pruning.
            large_errors = _LARGE_ERROR * log_error.detach().exp().mean(dim=1)
            by_turn = by_turn * _damping(large_errors, recipe.robust_error)
        by_turn = by_turn + _ESTIMATE_WEIGHT * _estimate_loss(log_error, money_errors, _LARGEST_ERROR).mean(dim=1)
    return Loss(by_turn.mean(), money_errors.square().mean())


def policy_loss(perceptron: Perceptron, batch: Examples, _: Recipe) -> Loss:
    """Cross-entropy over the plays of one or more rolls on each of the `boards`; see `policy_targets`."""
    paths = batch["paths"]
    slots, is_padding, shares = _tensors(
        perceptron, paths.reshape(len(paths), -1).view(np.uint8), paths == 0, batch["shares"]
    )
    slot_worths, log_error = _run_on_boards(perceptron, batch["boards"])
    left, filled = slot_worths.gather(1, slots.long()).view(*paths.shape, -1, 2).unbind(dim=-1)
    log_shares = (filled - left).sum(dim=-1).masked_fill(is_padding, _NEVER).log_softmax(dim=-1)
    total = -(shares * log_shares).sum(dim=-1).mean()
    if log_error is not None:
        [lost] = _tensors(perceptron, batch["lost"].reshape(len(paths), -1).mean(axis=1))
        total = total + _ESTIMATE_WEIGHT * _estimate_loss(log_error, lost, _LARGEST_MISS).mean()
    return Loss(total)


def cube_loss(perceptron: Perceptron, batch: Examples, recipe: Recipe) -> Loss:
    """The loss for `inputs`, and by owner the correction that is `needed` and the `room` that there is for one."""
    inputs, needed, room = _tensors(perceptron, batch["inputs"], batch["needed"], batch["room"])
    errors = room * perceptron(inputs).main - needed
    # What makes up for pruning moves the inputs along with the target, so here the error found can set the weight.
    weights = _damping(errors.detach(), recipe.robust_error) if recipe.robust_error else 1
    return Loss((weights * errors.square()).mean(), errors.detach().square().mean())


def _damping(errors: Tensor, limit: float) -> Tensor:
    """Keeps the few wild errors of strange positions from drowning out all the others."""
    return (1 + (errors / limit).square()).rsqrt()


def _estimate_loss(log_estimates: Tensor, errors: Tensor, largest_ratio: float) -> Tensor:
    """Least where an estimate is the mean size of the error. Its gradient is capped, as a ratio can be huge."""
    ratios = (errors.abs() + _LEAST_ESTIMATE) / log_estimates.detach().exp()
    return log_estimates * (1 - ratios.clamp(max=largest_ratio))


def _run_on_boards(perceptron: Perceptron, boards: Boards) -> Outputs:
    encoded = encode_race(boards) if perceptron.inputs == "race" else encode(boards, perceptron.inputs)
    return perceptron(*_tensors(perceptron, encoded))


def _tensors(perceptron: Perceptron, *arrays: np.ndarray) -> list[Tensor]:
    return [torch.from_numpy(array).to(perceptron.tensors[0].device) for array in arrays]
