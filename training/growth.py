"""Makes the networks that a recipe asks for, keeping what stored ones have learned."""

import torch

from barpoint.engine.errors import InputError
from barpoint.engine.network import Network
from barpoint.engine.outcomes import OUTCOMES
from barpoint.engine.plays import SLOTS
from barpoint.engine.weights import Weights

from .recipe import Recipe


def fit_to_recipe(stored: Weights | None, recipe: Recipe) -> Weights:
    value = _grow(stored.value if stored else None, recipe.inputs, recipe.hidden, OUTCOMES)
    if not recipe.policy_hidden:
        return Weights(value)
    return Weights(value, _grow(stored.policy if stored else None, recipe.inputs, recipe.policy_hidden, SLOTS))


def _grow(old: Network | None, inputs: str, hidden: tuple[int, ...], outputs: int) -> Network:
    """New units start with no say in the old ones, so a widened network first plays as it did."""
    new = Network(inputs, hidden, outputs)
    if old is None:
        for layer in new.hidden:
            torch.nn.init.kaiming_normal_(layer.get_parameter("weight"), nonlinearity="relu")
        return new
    alike = old.inputs == inputs and len(old.hidden_sizes) == len(hidden)
    if not alike or any(before > after for before, after in zip(old.hidden_sizes, hidden, strict=True)):
        raise InputError(
            f"the stored network has {old.inputs} inputs and layers {list(old.hidden_sizes)}, but the recipe "
            f"has {inputs} inputs and {list(hidden)}; layers can only be kept or widened"
        )
    with torch.no_grad():
        for grown, learned in zip(new.parameters(), old.parameters(), strict=True):
            grown[: len(learned)] = 0
            grown[tuple(slice(size) for size in learned.shape)] = learned
    return new
