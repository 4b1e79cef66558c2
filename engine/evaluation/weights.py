"""The weights file: safetensors, with a format version, the architecture and a checksum in its header."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from barpoint.data import WEIGHTS
from barpoint.engine.arrays import Floats
from barpoint.engine.errors import InputError
from barpoint.engine.rules.plays import SLOTS

from .error_model import ErrorModel
from .features import POINT_INPUTS, SUMMARY_SIZES
from .network import Network
from .outcomes import OUTCOMES
from .race_features import RACE_INPUTS, RACE_SUMMARY_SIZE

# In format 3 a policy cannot estimate its error. Format 2 lacks gated blocks, `small_value` and all that is about
# errors. Format 1 has only `value` and `policy`.
FORMAT_VERSION = 4
_HEADER_KEY = "barpoint"

STAKE_INPUTS, JANOWSKI_INPUTS = 20, 16  # a cube network's, after the board's summary
LIVE_OWNERS = 3


class Role(NamedTuple):
    input_sizes: dict[str, int]  # by the name of each input set that it may have
    outputs: int


_CONTACT_SETS = {name: 2 * POINT_INPUTS + size for name, size in SUMMARY_SIZES.items()}
ROLES = {
    "value": Role(_CONTACT_SETS, OUTCOMES),
    "small_value": Role(_CONTACT_SETS, OUTCOMES),
    "policy": Role(_CONTACT_SETS, SLOTS),
    "cube": Role({name: size + STAKE_INPUTS + JANOWSKI_INPUTS for name, size in SUMMARY_SIZES.items()}, LIVE_OWNERS),
    "race_value": Role({"race": RACE_INPUTS}, OUTCOMES),
    "race_policy": Role({"race": RACE_INPUTS}, SLOTS),
    "race_cube": Role({"race": RACE_SUMMARY_SIZE + STAKE_INPUTS + JANOWSKI_INPUTS}, LIVE_OWNERS),
}


@dataclass(frozen=True, eq=False)
class Weights:
    """Only `value` is needed. It then judges races too, search is full-width, and the cube is Janowski's."""

    networks: dict[str, Network]  # by role
    training: dict[str, Any] = field(default_factory=dict)  # how these weights came about
    error_model: ErrorModel | None = None  # fitted to just these networks

    @property
    def fingerprint(self) -> str:
        """Tells which weights a stored result came from."""
        return _sha256(array for _, each in sorted(self.networks.items()) for array in each.tensors().values())[:12]

    def encode(self) -> bytes:
        networks = self.networks.items()
        tensors = {f"{role}.{name}": array for role, network in networks for name, array in network.tensors().items()}
        header = {
            "format_version": FORMAT_VERSION,
            "networks": {role: _description(network) for role, network in networks},
            "error_model": self.error_model and asdict(self.error_model),
            "sha256": _checksum(tensors),
            "training": self.training,
        }
        return save(tensors, {_HEADER_KEY: json.dumps(header)})


def tensor_shapes(
    role: str, inputs: str, hidden: Sequence[int], blocks: Sequence[int] = (), estimates_error: bool = False
) -> dict[str, tuple[int, ...]]:
    """The shapes, by the names that `Network.tensors` gives."""
    sizes, width = [ROLES[role].input_sizes[inputs], *hidden], hidden[-1]
    layers = {f"hidden.{number}": (after, before) for number, (before, after) in enumerate(pairwise(sizes))}
    layers |= {f"blocks.{number}.up": (2 * size, width) for number, size in enumerate(blocks)}
    layers |= {"output": (ROLES[role].outputs, width)} | ({"error": (1, width)} if estimates_error else {})
    return {
        **{f"{name}.weight": shape for name, shape in layers.items()},
        **{f"{name}.bias": shape[:1] for name, shape in layers.items()},
        **{f"blocks.{number}.down.weight": (width, size) for number, size in enumerate(blocks)},
    }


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
    # Installing has checked the shipped file, and doing so again would add 3% to a hint.
    if path != WEIGHTS and header["sha256"] != _checksum(tensors):
        raise InputError(f"{path} is damaged: its checksum does not match")
    networks = {role: _network(role, described, tensors) for role, described in header["networks"].items()}
    for role in ("cube", "small_value"):
        if networks.get(role, networks["value"]).inputs != networks["value"].inputs:
            raise ValueError(f"its {role} and value networks have different inputs")
    fitted = header.get("error_model")
    return Weights(networks, dict(header["training"]), fitted and ErrorModel(**fitted))


def _description(network: Network) -> dict[str, Any]:
    return {
        "inputs": network.inputs,
        "hidden": network.hidden_sizes,
        "blocks": network.block_sizes,
        "estimates_error": network.error is not None,
    }


def _network(role: str, description: dict[str, Any], tensors: dict[str, Floats]) -> Network:
    own: dict[str, Floats] = {}
    for name, shape in tensor_shapes(role, **description).items():
        own[name] = tensors[f"{role}.{name}"].astype(np.float32, copy=False)
        if own[name].shape != shape:
            raise ValueError(f"{role}.{name} has not the shape that the header gives")
    return Network.from_tensors(description["inputs"], own)


def _checksum(tensors: dict[str, Floats]) -> str:
    return _sha256(tensors[name] for name in sorted(tensors))


def _sha256(arrays: Iterable[Floats]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()
