"""Makes the networks that a recipe asks for, keeping what stored ones have learned."""

from itertools import zip_longest

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.weights import tensor_shapes

from .recipe import Recipe

# Of a unit's weights, over the root of their number. Only a new plain network needs the larger, to make up for ReLU.
_RELU_SPREAD, _SPREAD = 2**0.5, 0.6
_FIRST_ERROR_ESTIMATE = 0.02


def fit_to_recipe(stored: dict[str, Network], recipe: Recipe, rng: np.random.Generator) -> dict[str, Network]:
    """The networks by role. Networks that the recipe does not train are kept as they are."""
    if recipe.learns != "contact" and "value" not in stored:
        raise InputError(f'a recipe with learns = "{recipe.learns}" builds on other weights: give --from')
    if recipe.learns == "race_cube" and "race_value" not in stored:
        raise InputError("these weights have no networks for races; train the recipe race first")
    networks = dict(stored)
    if "value" in recipe.roles:
        # It imitates the value network as that was.
        networks.pop("small_value", None)
    for role in recipe.roles:
        if role == "race_cube" and "race_value" not in stored:
            continue
        inputs = recipe.inputs if recipe.learns == "contact" else stored["value"].inputs
        inputs = "race" if role.startswith("race") else inputs
        hidden, blocks = recipe.layers_of(role)
        estimates_error = recipe.robust_error > 0 and (role.endswith("value") or recipe.learns == "small")
        if role not in stored:
            shapes = tensor_shapes(role, inputs, hidden, blocks, estimates_error)
            networks[role] = Network.from_tensors(
                inputs, _new_tensors(shapes, _SPREAD if blocks else _RELU_SPREAD, rng)
            )
        elif stored[role].inputs != inputs:
            raise InputError(f"the stored network has {stored[role].inputs} inputs, but the recipe has {inputs} ones")
        else:
            networks[role] = _grown(role, stored[role], hidden, blocks, estimates_error, rng)
    return networks


def _new_tensors(shapes: dict[str, tuple[int, ...]], spread: float, rng: np.random.Generator) -> dict[str, Floats]:
    """The tensors of a network whose outputs are all zero."""
    tensors: dict[str, Floats] = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name, tensor in tensors.items():
        if name.startswith(("hidden", "blocks")) and name.endswith("weight"):
            tensor[:] = rng.normal(0, spread / tensor.shape[1] ** 0.5, tensor.shape)
    if "error.bias" in tensors:
        tensors["error.bias"][:] = np.log(_FIRST_ERROR_ESTIMATE)
    return tensors


def _grown(
    role: str,
    old: Network,
    hidden: tuple[int, ...],
    blocks: tuple[int, ...],
    estimates_error: bool,
    rng: np.random.Generator,
) -> Network:
    """New units start with no say in the old ones, and new layers pass values through, so play is unchanged."""
    if blocks and not old.blocks:
        raise InputError(
            f"the stored {role} network is plain, and cannot grow into a gated one; "
            "give it as --teacher instead, to a recipe with teacher_games"
        )
    if old.blocks and not blocks:
        hidden = old.hidden_sizes
    known, width = old.tensors(), old.hidden_sizes[-1]
    added_layers = range(len(old.hidden), len(hidden))
    known |= {f"hidden.{number}.weight": np.eye(width) for number in added_layers}
    hidden = _larger(hidden, old.hidden_sizes + (width,) * len(added_layers))
    blocks = _larger(blocks, old.block_sizes)

    shapes = tensor_shapes(role, old.inputs, hidden, blocks, estimates_error or old.error is not None)
    tensors = _new_tensors(shapes, _SPREAD, rng)
    for number in range(len(old.blocks), len(blocks)):
        tensors[f"blocks.{number}.down.weight"][:] = 0
    for name, tensor in known.items():
        # Each half of a block's first layer grows by itself.
        halves = 2 if ".up." in name else 1
        for grown, part in zip(np.split(tensors[name], halves), np.split(tensor, halves), strict=True):
            grown[: len(part)] = 0
            grown[tuple(map(slice, part.shape))] = part
    return Network.from_tensors(old.inputs, tensors)


def _larger(sizes: tuple[int, ...], others: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(max, zip_longest(sizes, others, fillvalue=0)))
