"""The weights file: safetensors, with a format version, the architecture and a checksum in its header."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from barpoint.engine.arrays import Floats
from barpoint.engine.errors import InputError
from barpoint.engine.rules.plays import SLOTS

from .features import POINT_INPUTS, SUMMARY_SIZES
from .network import Layer, Network
from .outcomes import OUTCOMES
from .race_features import RACE_INPUTS, RACE_SUMMARY_SIZE

# Format 1 is the same, with no networks but `value` and `policy`.
FORMAT_VERSION = 2
_HEADER_KEY = "barpoint"

STAKE_INPUTS, PROSPECT_INPUTS = 20, 16  # a cube network's, after the board's summary
LIVE_OWNERS = 3


class Role(NamedTuple):
    input_sizes: dict[str, int]  # by the name of each input set that it may have
    outputs: int


_CONTACT_SETS = {name: 2 * POINT_INPUTS + size for name, size in SUMMARY_SIZES.items()}
ROLES = {
    "value": Role(_CONTACT_SETS, OUTCOMES),
    "policy": Role(_CONTACT_SETS, SLOTS),
    "cube": Role({name: size + STAKE_INPUTS + PROSPECT_INPUTS for name, size in SUMMARY_SIZES.items()}, LIVE_OWNERS),
    "race_value": Role({"race": RACE_INPUTS}, OUTCOMES),
    "race_policy": Role({"race": RACE_INPUTS}, SLOTS),
    "race_cube": Role({"race": RACE_SUMMARY_SIZE + STAKE_INPUTS + PROSPECT_INPUTS}, LIVE_OWNERS),
}


@dataclass(frozen=True, eq=False)
class Weights:
    """Only `value` is needed. It then judges races too, search is full-width, and the cube is Janowski's."""

    networks: dict[str, Network]  # by role
    training: dict[str, Any] = field(default_factory=dict)  # how these weights came about

    @property
    def fingerprint(self) -> str:
        """Tells which weights a stored result came from."""
        digest = hashlib.sha256()
        for _, network in sorted(self.networks.items()):
            for layer in network.layers:
                digest.update(layer.weight.tobytes() + layer.bias.tobytes())
        return digest.hexdigest()[:12]


def layer_shapes(role: str, inputs: str, hidden: tuple[int, ...]) -> list[tuple[int, int]]:
    sizes = [ROLES[role].input_sizes[inputs], *hidden, ROLES[role].outputs]
    return [(after, before) for before, after in pairwise(sizes)]


def save_weights(weights: Weights, path: Path) -> None:
    """Replaces `path` atomically."""
    tensors = {
        f"{name}.{part}": array
        for role, network in weights.networks.items()
        for name, layer in zip(_layer_names(role, len(network.hidden_sizes)), network.layers, strict=True)
        for part, array in layer._asdict().items()
    }
    header = {
        "format_version": FORMAT_VERSION,
        "networks": {role: {"inputs": n.inputs, "hidden": n.hidden_sizes} for role, n in weights.networks.items()},
        "sha256": _checksum(tensors),
        "training": weights.training,
    }
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("wb") as file:
        file.write(save(tensors, {_HEADER_KEY: json.dumps(header)}))
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


def load_weights(path: Path) -> Weights:
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if _HEADER_KEY not in metadata:
                raise InputError(f"{path} holds some other program's tensors, not barpoint weights")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        return _assemble(json.loads(metadata[_HEADER_KEY]), tensors, path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read the weights {path}: {error}") from error
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not a barpoint weights file ({error})") from error


def _assemble(header: dict[str, Any], tensors: dict[str, Floats], path: Path) -> Weights:
    if header["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has weights format {header['format_version']}, and this barpoint reads formats 1 to "
            f"{FORMAT_VERSION}; upgrade barpoint"
        )
    if header["sha256"] != _checksum(tensors):
        raise InputError(f"{path} is damaged: its checksum does not match")
    networks = {role: _network(role, **described, tensors=tensors) for role, described in header["networks"].items()}
    if networks.get("cube", networks["value"]).inputs != networks["value"].inputs:
        raise ValueError("its cube and value networks have different inputs")
    return Weights(networks, dict(header["training"]))


def _network(role: str, inputs: str, hidden: list[int], tensors: dict[str, Floats]) -> Network:
    layers = []
    for name, shape in zip(_layer_names(role, len(hidden)), layer_shapes(role, inputs, tuple(hidden)), strict=True):
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        if not hidden or (weight.shape, bias.shape) != (shape, shape[:1]):
            raise ValueError(f"{name} has not the shape that the header gives")
        layers.append(Layer(weight.astype(np.float32), bias.astype(np.float32)))
    return Network(inputs, tuple(layers))


def _layer_names(role: str, hidden_layers: int) -> list[str]:
    return [*(f"{role}.hidden.{number}" for number in range(hidden_layers)), f"{role}.output"]


def _checksum(tensors: dict[str, Floats]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()
