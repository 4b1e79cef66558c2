"""Gradient steps on one network, from a replay buffer."""

import math
from typing import Any

import numpy as np
import torch

from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation.network import Network

from .devices import hidden_dtype
from .experience import Examples, count_of
from .losses import cube_loss, policy_loss, value_loss
from .perceptron import Perceptron
from .recipe import Recipe
from .replay import ReplayBuffer
from .soap import Soap

_LOSSES = {"value": value_loss, "policy": policy_loss, "cube": cube_loss}
# A fresh optimiser's first steps are too bold for a trained network.
_WARM_UP_STEPS = 150
# A gradient's norm is clipped to this multiple of its running mean.
_LARGEST_GRADIENT = 2.5
_GRADIENTS_AVERAGED = 100
# Steps in a row whose gradient is not finite. A lone one is the fault of its batch, not of the network.
_MOST_SKIPPED = 3
# A policy has fewer examples than a value network, and each is larger.
_POLICY_BUFFER_SHARE = 0.25


class Learner:
    """Keeps the weights that the optimiser moves, and their running mean, which plays and is saved."""

    def __init__(self, role: str, network: Network, seen: int, recipe: Recipe, device: str) -> None:
        """`seen` counts the positions that the network has learned from already."""
        kind = role.removeprefix("race_").removeprefix("small_")
        dtype = hidden_dtype(device) if recipe.learns in ("contact", "small") else torch.float32
        self._recipe = recipe
        self._loss = _LOSSES[kind]
        buffer_share = _POLICY_BUFFER_SHARE if kind == "policy" else 1
        self._buffer = ReplayBuffer(max(int(recipe.buffer * buffer_share), 1), seen)
        self._current, self._mean = Perceptron(network, dtype).to(device), Perceptron(network, dtype).to(device)
        self._optimiser = (
            Soap(self._current.parameters(), 0, recipe.weight_decay, dtype)
            if recipe.optimiser == "soap"
            else torch.optim.AdamW(self._current.parameters(), 0, weight_decay=recipe.weight_decay)
        )
        self._steps = 0
        self._steps_owed = 0.0
        self._usual_gradient = 0.0
        self._skipped_in_a_row = 0

    def learn(self, examples: Examples, learning_rate: float, rng: np.random.Generator) -> list[float]:
        """Takes the steps that are due. Returns their batches' mean squared equity errors; a policy has none."""
        self._buffer.add(examples)
        # At the full pace, the first examples of an empty buffer would be drawn until they were known by heart.
        self._steps_owed += count_of(examples) * self._recipe.reuse * self._buffer.fullness / self._recipe.batch
        steps, self._steps_owed = divmod(self._steps_owed, 1)
        errors = [self.step(self._buffer.sample(self._recipe.batch, rng), learning_rate) for _ in range(int(steps))]
        return [error for error in errors if error is not None]

    def step(self, batch: Examples, learning_rate: float) -> float | None:
        loss = self._loss(self._current, batch, self._recipe)
        self._optimiser.zero_grad()
        loss.total.backward()
        # A gated network can be wildly wrong on a rare board. A full step on that would make it so on others.
        limit = _LARGEST_GRADIENT * self._usual_gradient or math.inf
        gradient = torch.nn.utils.clip_grad_norm_(self._current.parameters(), limit).item()
        if not math.isfinite(gradient):
            self._skipped_in_a_row += 1
            return None

        self._steps, self._skipped_in_a_row = self._steps + 1, 0
        self._usual_gradient += (min(gradient, limit) - self._usual_gradient) / min(self._steps, _GRADIENTS_AVERAGED)
        rate = learning_rate * min(1, self._steps / _WARM_UP_STEPS)
        self._optimiser.param_groups[0].update(lr=rate, weight_decay=self._recipe.weight_decay)
        self._optimiser.step()

        pull = max(1 - self._recipe.averaging, min(1, 10 / self._steps))
        for mean, current in zip(self._mean.parameters(), self._current.parameters(), strict=True):
            mean.detach().lerp_(current.detach(), pull)
        return None if loss.squared_error is None else loss.squared_error.item()

    def network(self) -> Network:
        if self._skipped_in_a_row > _MOST_SKIPPED or not all(mean.isfinite().all() for mean in self._mean.parameters()):
            raise BarpointError("the loss is no longer finite; resume with a lower learning_rate and --force")
        return self._mean.network()

    def state(self) -> dict[str, Any]:
        """All that `network` leaves out."""
        return {
            "current": self._current.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "buffer": {name: torch.from_numpy(column) for name, column in self._buffer.contents().items()},
            "seen": self._buffer.seen,
            "steps": self._steps,
            "steps_owed": self._steps_owed,
            "usual_gradient": self._usual_gradient,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._current.load_state_dict(state["current"])
        self._optimiser.load_state_dict(state["optimiser"])
        if state["buffer"]:
            self._buffer.add({name: column.numpy() for name, column in state["buffer"].items()})
        self._buffer.seen, self._steps, self._steps_owed = state["seen"], state["steps"], state["steps_owed"]
        self._usual_gradient = state["usual_gradient"]
