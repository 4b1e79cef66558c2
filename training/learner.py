"""Gradient steps on the value and policy networks."""

import copy
from collections import deque

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.weights import Weights
from barpoint.training.tensors.outcomes import without_impossible

from .devices import encode
from .lessons import Lesson
from .losses import policy_loss, value_loss
from .recipe import Recipe
from .recorded_step import RecordedStep
from .replay import ReplayBuffer
from .selfplay import Experience, afterstates_per_turn
from .soap import Soap

# A fresh optimiser's first steps are too bold for a trained network, and its buffer is still small.
_WARM_UP_STEPS = 150
_LESSONS_KEPT = 200
_POLICY_STEPS_PER_LESSON = 2


class _Student:
    """A network, its optimiser and the running mean of its weights."""

    def __init__(self, published: Network, recipe: Recipe, device: str) -> None:
        self._published = published
        self._network = copy.deepcopy(published).to(device)
        self._means = [parameter.detach().clone() for parameter in self._network.parameters()]
        self._averaging = recipe.averaging
        self._steps = 0
        self._rate, self._pull = torch.zeros((), device=device), torch.zeros((), device=device)
        parameters = self._network.parameters()
        self._optimiser = (
            Soap(parameters, self._rate, recipe.weight_decay)
            if recipe.optimiser == "soap"
            else torch.optim.AdamW(
                parameters, self._rate, weight_decay=recipe.weight_decay, capturable=self._rate.is_cuda
            )
        )

    def outputs(self, boards: Tensor) -> Tensor:
        return self._network.forward(encode(boards, self._network.inputs))

    def prepare_step(self, learning_rate: float) -> None:
        """The part of a step that cannot be recorded."""
        if isinstance(self._optimiser, Soap) and self._steps:
            self._optimiser.turn_bases(self._steps)
        self._steps += 1
        self._rate.fill_(learning_rate * min(1, self._steps / _WARM_UP_STEPS))
        self._pull.fill_(max(1 - self._averaging, min(1, 10 / self._steps)))

    def descend(self, loss: Tensor) -> None:
        self._network.zero_grad()
        loss.backward()
        self._optimiser.step()
        for mean, current in zip(self._means, self._network.parameters(), strict=True):
            mean.lerp_(current.detach(), self._pull)

    def publish(self) -> None:
        if not all(mean.isfinite().all() for mean in self._means):
            raise BarpointError("the loss is no longer finite; resume with a lower learning_rate")
        for parameter, mean in zip(self._published.parameters(), self._means, strict=True):
            parameter.detach().copy_(mean)


class Learner:
    """Updates the given weights in place."""

    def __init__(self, weights: Weights, recipe: Recipe, rng: np.random.Generator, device: str) -> None:
        self._recipe = recipe
        self._rng = rng
        self._device = device
        self._value = _Student(weights.value, recipe, device)
        self._policy = _Student(weights.policy, recipe, device) if weights.policy and recipe.policy_hidden else None
        self._buffer = ReplayBuffer(recipe.buffer, afterstates_per_turn(recipe), device)
        self._lessons: deque[Lesson] = deque(maxlen=_LESSONS_KEPT)
        self._steps_owed = 0.0
        self._summed_errors = torch.zeros((), device=device)
        self._recorded_value_step = RecordedStep(self._value_step, device)

    def learn(self, experience: Experience, learning_rate: float, lifetime_positions: int) -> float | None:
        """Returns the mean squared equity error of the batches, if any were due."""
        experience = experience.to(self._device)
        self._buffer.add(experience.afterstates, experience.targets, lifetime_positions)
        self._steps_owed += len(experience.targets) * self._recipe.reuse / self._recipe.batch
        steps, self._steps_owed = divmod(self._steps_owed, 1)
        self._summed_errors.zero_()
        for _ in range(int(steps)):
            self._value.prepare_step(learning_rate)
            self._recorded_value_step()
        self._value.publish()
        if self._policy and experience.lessons:
            self._teach_policy(self._policy, experience.lessons, 2 * learning_rate)
        return self._summed_errors.item() / steps if steps else None

    def _value_step(self) -> None:
        boards, targets = self._buffer.sample(self._recipe.batch)
        boards = boards.flatten(0, 1)
        logits = without_impossible(self._value.outputs(boards), boards)
        loss, squared_error = value_loss(logits.view_as(targets), targets, self._recipe)
        self._summed_errors += squared_error
        self._value.descend(loss)

    def _teach_policy(self, policy: _Student, lessons: list[Lesson], learning_rate: float) -> None:
        self._lessons += lessons
        for index in self._rng.integers(len(self._lessons), size=_POLICY_STEPS_PER_LESSON * len(lessons)):
            lesson = self._lessons[index]
            policy.prepare_step(learning_rate)
            policy.descend(policy_loss(policy.outputs(lesson.boards), lesson))
        policy.publish()
