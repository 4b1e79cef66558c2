"""Gradient steps on the value and policy networks."""

import copy
from collections import deque

import numpy as np
import torch
from pytorch_optimizer import SOAP

from barpoint.engine.board import Boards
from barpoint.engine.errors import BarpointError
from barpoint.engine.features import encode
from barpoint.engine.network import Network, fastest_dtype
from barpoint.engine.outcomes import POINTS, impossible_outcomes
from barpoint.engine.plays import SLOTS
from barpoint.engine.weights import Weights

from .recipe import Recipe
from .replay import ReplayBuffer
from .selfplay import Experience, Lesson

# A fresh optimiser's first steps are too bold for a trained network, and its buffer is still small.
_WARM_UP_STEPS = 150
_LESSONS_KEPT = 200
_POLICY_STEPS_PER_LESSON = 2
_EQUITY_ERROR_WEIGHT = 1.0


class _Student:
    """A network, its optimiser and the running mean of its weights."""

    def __init__(self, network: Network, recipe: Recipe, device: str) -> None:
        self.average = network
        self._network = copy.deepcopy(network).to(device)
        self._device = device
        self._averaging = recipe.averaging
        self._steps = 0
        parameters = self._network.parameters()
        self._optimiser: torch.optim.Optimizer = (
            SOAP(parameters, betas=(0.9, 0.99), weight_decay=recipe.weight_decay, precondition_frequency=40)
            if recipe.optimiser == "soap"
            else torch.optim.AdamW(parameters, weight_decay=recipe.weight_decay)
        )

    def outputs(self, boards: Boards) -> torch.Tensor:
        encoded = encode(boards, self._network.inputs, fastest_dtype(self._device))
        return self._network.forward(encoded.to(self._device))

    def descend(self, loss: torch.Tensor, learning_rate: float) -> None:
        if not loss.isfinite():
            raise BarpointError("the loss is no longer finite; resume with a lower learning_rate")
        self._steps += 1
        for group in self._optimiser.param_groups:
            group["lr"] = learning_rate * min(1, self._steps / _WARM_UP_STEPS)
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        pull = max(1 - self._averaging, min(1, 10 / self._steps))
        with torch.no_grad():
            for mean, current in zip(self.average.parameters(), self._network.parameters(), strict=True):
                mean.lerp_(current.cpu(), pull)


class Learner:
    """Updates the given weights in place."""

    def __init__(self, weights: Weights, recipe: Recipe, rng: np.random.Generator, device: str) -> None:
        self._recipe = recipe
        self._rng = rng
        self._device = device
        self._value = _Student(weights.value, recipe, device)
        self._policy = _Student(weights.policy, recipe, device) if weights.policy else None
        self._buffer = ReplayBuffer(recipe.buffer)
        self._lessons: deque[Lesson] = deque(maxlen=_LESSONS_KEPT)
        self._steps_owed = 0.0

    def learn(self, experience: Experience, learning_rate: float, lifetime_positions: int) -> list[float]:
        """Returns each batch's mean squared equity error."""
        self._buffer.add(experience.afterstates, experience.targets)
        self._steps_owed += len(experience.targets) * self._recipe.reuse / self._recipe.batch
        errors = [self._value_step(learning_rate, lifetime_positions) for _ in range(int(self._steps_owed))]
        self._steps_owed %= 1
        if self._policy and experience.lesson:
            self._lessons.append(experience.lesson)
            for index in self._rng.integers(len(self._lessons), size=_POLICY_STEPS_PER_LESSON):
                self._policy.descend(self._policy_loss(self._policy, self._lessons[index]), 2 * learning_rate)
        return errors

    def _tensor(self, array: np.typing.ArrayLike) -> torch.Tensor:
        return torch.as_tensor(array, device=self._device)

    def _value_step(self, learning_rate: float, lifetime_positions: int) -> float:
        boards, targets = self._buffer.sample(self._rng, self._recipe.batch, lifetime_positions)
        logits = self._value.outputs(boards).masked_fill(self._tensor(impossible_outcomes(boards)), -1e4)
        log_chances, wanted = logits.log_softmax(dim=1), self._tensor(targets)
        cross_entropy = -(wanted * log_chances).sum(dim=1).mean()
        equity_error = ((log_chances.exp() - wanted) @ self._tensor(POINTS)).square().mean()
        self._value.descend(cross_entropy + _EQUITY_ERROR_WEIGHT * equity_error, learning_rate)
        return equity_error.item()

    def _policy_loss(self, policy: _Student, lesson: Lesson) -> torch.Tensor:
        """Cross-entropy over each board's plays, scored as `policy_scores` scores them."""
        board = self._tensor(lesson.board_of_play)
        slots = lesson.board_of_play[:, None] * SLOTS + lesson.paths.view(np.uint8).reshape(-1, 8)
        worths = policy.outputs(lesson.boards).flatten().gather(0, self._tensor(slots.reshape(-1)))
        scores = worths.view(-1, 8) @ self._tensor(np.array([-1, 1] * 4, np.float32))
        zeros = scores.new_zeros(len(lesson.boards))
        scores = scores - zeros.scatter_reduce(0, board, scores.detach(), "amax", include_self=False)[board]
        log_totals = zeros.index_add(0, board, scores.exp()).log()
        return (log_totals.sum() - scores @ self._tensor(lesson.shares)) / len(lesson.boards)
