"""Makes the networks that a recipe asks for, keeping what stored ones have learned."""

import torch

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.plays import SLOTS

from .recipe import Recipe


def fit_to_recipe(stored: Weights | None, recipe: Recipe) -> Weights:
    value = _grow(stored.value if stored else None, recipe.inputs, recipe.hidden, OUTCOMES)
    if not recipe.policy_hidden:
        return Weights(value)
    return Weights(value, _grow(stored.policy if stored else None, recipe.inputs, recipe.policy_hidden, SLOTS))


def _grow(old: Network | None, inputs: str, hidden: tuple[int, ...], outputs: int) -> Network:
    """New units start with no say in the old ones, and new layers pass values through, so play is unchanged."""
    new = Network(inputs, hidden, outputs)
    if old is None:
        for layer in new.hidden:
            torch.nn.init.kaiming_normal_(layer.get_parameter("weight"), nonlinearity="relu")
        return new
    last_width, added = old.hidden_sizes[-1], len(hidden) - len(old.hidden_sizes)
    needed = old.hidden_sizes + (last_width,) * added
    if old.inputs != inputs or added < 0 or any(least > size for least, size in zip(needed, hidden, strict=True)):
        raise InputError(
            f"the stored network has {old.inputs} inputs and layers {list(old.hidden_sizes)}, but the recipe "
            f"has {inputs} inputs and {list(hidden)}; layers can only be kept or widened, or added at the end"
        )
    with torch.no_grad():
        passing = [torch.eye(last_width), torch.zeros(last_width)] * added
        kept = [*old.hidden.parameters(), *passing, *old.output.parameters()]
        for grown, learned in zip(new.parameters(), kept, strict=True):
            grown[: len(learned)] = 0
            grown[tuple(slice(size) for size in learned.shape)] = learned
    return new
