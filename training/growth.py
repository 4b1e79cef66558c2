"""Makes the networks that a recipe asks for, keeping what stored ones have learned."""

from itertools import zip_longest

import numpy as np

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.network import Layer, Network
from barpoint.engine.evaluation.weights import layer_shapes

from .recipe import Recipe

# Units added to a trained network start quieter than those of a new one.
_NEW_SPREAD, _ADDED_SPREAD = 2**0.5, 0.6


def fit_to_recipe(stored: dict[str, Network], recipe: Recipe, rng: np.random.Generator) -> dict[str, Network]:
    """By role. Networks that the recipe does not train are kept as they are."""
    if recipe.learns != "contact" and "value" not in stored:
        raise InputError(f"a recipe that learns the {recipe.learns} builds on other weights: give --from")
    networks = dict(stored)
    for role in recipe.roles:
        if role == "race_cube" and "race_value" not in stored:
            continue
        inputs = "race" if role.startswith("race") else stored["value"].inputs if role == "cube" else recipe.inputs
        hidden = recipe.policy_hidden if role.endswith("policy") else recipe.hidden
        if role not in stored:
            networks[role] = _new(role, inputs, hidden, _NEW_SPREAD, rng)
        elif stored[role].inputs != inputs:
            raise InputError(f"the stored network has {stored[role].inputs} inputs, but the recipe has {inputs} ones")
        else:
            networks[role] = _grown(role, stored[role], hidden, rng)
    return networks


def _new(role: str, inputs: str, hidden: tuple[int, ...], spread: float, rng: np.random.Generator) -> Network:
    """Its outputs are all zero."""
    layers = [
        Layer(rng.normal(0, spread / before**0.5, (after, before)).astype(np.float32), np.zeros(after, np.float32))
        for after, before in layer_shapes(role, inputs, hidden)
    ]
    layers[-1].weight[:] = 0
    return Network(inputs, tuple(layers))


def _grown(role: str, old: Network, hidden: tuple[int, ...], rng: np.random.Generator) -> Network:
    """New units start with no say in the old ones, and new layers pass values through, so play is unchanged."""
    width, added = old.hidden_sizes[-1], max(len(hidden) - len(old.hidden_sizes), 0)
    sizes = tuple(map(max, zip_longest(hidden, old.hidden_sizes + (width,) * added, fillvalue=0)))
    new = _new(role, old.inputs, sizes, _ADDED_SPREAD, rng)
    passing = [Layer(np.eye(width), np.zeros(width))] * added
    for grown, (weight, bias) in zip(new.layers, [*old.layers[:-1], *passing, old.layers[-1]], strict=True):
        grown.weight[: len(bias)] = 0
        grown.weight[: len(bias), : weight.shape[1]], grown.bias[: len(bias)] = weight, bias
    return new
