"""The weights file: safetensors, with a format version, the architecture and a checksum in its header."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from barpoint.engine.errors import InputError
from barpoint.engine.rules.plays import SLOTS

from .network import Network
from .outcomes import OUTCOMES

FORMAT_VERSION = 1
_HEADER_KEY = "barpoint"
_OUTPUTS = {"value": OUTCOMES, "policy": SLOTS}


@dataclass
class Weights:
    value: Network
    policy: Network | None = None  # without one, search is full-width
    training: dict[str, Any] = field(default_factory=dict)  # how these weights came about

    def networks(self) -> dict[str, Network]:
        return {"value": self.value} | ({"policy": self.policy} if self.policy else {})


def save_weights(weights: Weights, path: Path) -> None:
    """Replaces `path` atomically."""
    networks = weights.networks()
    tensors = {name: tensor.cpu() for name, tensor in torch.nn.ModuleDict(networks).state_dict().items()}
    header = {
        "format_version": FORMAT_VERSION,
        "networks": {name: {"inputs": n.inputs, "hidden": n.hidden_sizes} for name, n in networks.items()},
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
        with safe_open(path, "pt") as file:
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


def _assemble(header: dict[str, Any], tensors: dict[str, torch.Tensor], path: Path) -> Weights:
    if header["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path} has weights format {header['format_version']}, and this barpoint reads format "
            f"{FORMAT_VERSION}; upgrade barpoint"
        )
    if header["sha256"] != _checksum(tensors):
        raise InputError(f"{path} is damaged: its checksum does not match")
    # On the meta device nothing is allocated, whatever sizes the header claims.
    with torch.device("meta"):
        networks = {
            name: Network(shape["inputs"], shape["hidden"], _OUTPUTS[name])
            for name, shape in header["networks"].items()
        }
    torch.nn.ModuleDict(networks).load_state_dict(tensors, assign=True)
    return Weights(networks["value"], networks.get("policy"), dict(header["training"]))


def _checksum(tensors: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
