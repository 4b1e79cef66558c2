"""Gradient steps on the networks that a recipe trains."""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation.network import Network

from .devices import encode, hidden_dtype
from .experience import Experience
from .lessons import Lesson
from .losses import cube_loss, policy_loss, value_loss
from .recipe import Recipe
from .recorded_step import RecordedStep
from .replay import Examples, ReplayBuffer
from .soap import Soap
from .tensors.outcomes import without_impossible
from .tensors.perceptron import Perceptron

# A fresh optimiser's first steps are too bold for a trained network, and its buffer is still small.
_WARM_UP_STEPS = 150
_LESSONS_KEPT = 200
_POLICY_STEPS_PER_LESSON = 2


class _Student:
    """A network, its optimiser and the running mean of its weights."""

    def __init__(self, network: Network, recipe: Recipe, device: str) -> None:
        self.perceptron, self._mean = Perceptron(network).to(device), Perceptron(network).to(device)
        self._averaging = recipe.averaging
        self._steps = 0
        self._rate, self._pull = torch.zeros((), device=device), torch.zeros((), device=device)
        parameters = self.perceptron.parameters()
        dtype = hidden_dtype(device) if recipe.learns == "contact" else torch.float32
        self._optimiser = (
            Soap(parameters, self._rate, recipe.weight_decay, dtype)
            if recipe.optimiser == "soap"
            else torch.optim.AdamW(
                parameters, self._rate, weight_decay=recipe.weight_decay, capturable=self._rate.is_cuda
            )
        )

    def outputs(self, boards: Tensor) -> Tensor:
        return self.perceptron.forward(encode(boards, self.perceptron.inputs))

    def prepare_step(self, learning_rate: float) -> None:
        """The part of a step that cannot be recorded."""
        if isinstance(self._optimiser, Soap) and self._steps:
            self._optimiser.turn_bases(self._steps)
        self._steps += 1
        self._rate.fill_(learning_rate * min(1, self._steps / _WARM_UP_STEPS))
        self._pull.fill_(max(1 - self._averaging, min(1, 10 / self._steps)))

    def descend(self, loss: Tensor) -> None:
        self.perceptron.zero_grad()
        loss.backward()
        self._optimiser.step()
        for mean, current in zip(self._mean.parameters(), self.perceptron.parameters(), strict=True):
            mean.detach().lerp_(current.detach(), self._pull)

    def network(self) -> Network:
        if not all(mean.isfinite().all() for mean in self._mean.parameters()):
            raise BarpointError("the loss is no longer finite; resume with a lower learning_rate and --force")
        return self._mean.network()


class _Course:
    """A student that learns from a replay buffer."""

    def __init__(self, student: _Student, buffer: ReplayBuffer, recipe: Recipe, device: str) -> None:
        self._student = student
        self._buffer = buffer
        self._recipe = recipe
        self._steps_owed = 0.0
        self._summed_errors = torch.zeros((), device=device)
        # A race's inputs are worked out on the CPU, which a recording would leave out.
        self._step = self._plain_step if recipe.learns == "race" else RecordedStep(self._plain_step, device)

    def learn(self, examples: Examples, learning_rate: float) -> list[float]:
        """Returns the mean squared equity error of the batches, if any were due."""
        self._buffer.add(examples)
        self._steps_owed += len(examples.targets) * self._recipe.reuse / self._recipe.batch
        steps, self._steps_owed = divmod(self._steps_owed, 1)
        self._summed_errors.zero_()
        for _ in range(int(steps)):
            self._student.prepare_step(learning_rate)
            self._step()
        return [self._summed_errors.item() / steps] if steps else []

    def _plain_step(self) -> None:
        inputs, targets = self._buffer.sample(self._recipe.batch)
        if self._recipe.learns == "cube":
            loss, squared_error = cube_loss(self._student.perceptron(inputs), targets, self._recipe)
        else:
            boards = inputs.flatten(0, 1)
            logits = without_impossible(self._student.outputs(boards), boards)
            loss, squared_error = value_loss(logits.view_as(targets), targets, self._recipe)
        self._summed_errors += squared_error
        self._student.descend(loss)


class Learner:
    def __init__(
        self, networks: dict[str, Network], seen: int, recipe: Recipe, rng: np.random.Generator, device: str
    ) -> None:
        """`seen` counts the positions that the networks have learned from already."""
        self._students = {role: _Student(networks[role], recipe, device) for role in recipe.roles if role in networks}
        self._seen = seen
        self._recipe = recipe
        self._rng = rng
        self._device = device
        self._courses: dict[str, _Course] = {}
        self._lessons: deque[Lesson] = deque(maxlen=_LESSONS_KEPT)

    def networks(self) -> dict[str, Network]:
        return {role: student.network() for role, student in self._students.items()}

    def learn(self, experience: Experience, learning_rate: float) -> list[float]:
        """Returns the mean squared equity error of each network that took steps."""
        experience, errors = experience.to(self._device), []
        for role, examples in experience.examples.items():
            if role not in self._courses:
                buffer = ReplayBuffer(self._recipe.buffer, examples, self._seen)
                self._courses[role] = _Course(self._students[role], buffer, self._recipe, self._device)
            errors += self._courses[role].learn(examples, learning_rate)
        if experience.lessons:
            self._teach_policy(self._students[self._recipe.roles[1]], experience.lessons, 2 * learning_rate)
        return errors

    def _teach_policy(self, policy: _Student, lessons: list[Lesson], learning_rate: float) -> None:
        self._lessons += lessons
        for index in self._rng.integers(len(self._lessons), size=_POLICY_STEPS_PER_LESSON * len(lessons)):
            lesson = self._lessons[index]
            policy.prepare_step(learning_rate)
            policy.descend(policy_loss(policy.outputs(lesson.boards), lesson))
