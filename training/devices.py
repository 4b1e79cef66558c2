"""Chooses where training runs, and hides the difference: a CPU uses the NumPy engine, a GPU its torch twin."""

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.arrays import Floats
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation import features
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.race_features import encode_race
from barpoint.engine.evaluation.torch_arithmetic import fastest_dtype
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules import plays
from barpoint.engine.rules.dice import ROLLS
from barpoint.training.tensors.evaluator import TensorEvaluator
from barpoint.training.tensors.plays import Plays

from .tensors import features as tensor_features


def choose_device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).cpu()
    # A build without the device's support says so by an assertion.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"torch cannot use the device {name!r}: {str(error).splitlines()[0][:160]}") from error
    return name


def encode(boards: Tensor, inputs: str) -> Tensor:
    if inputs == "race":
        return torch.from_numpy(encode_race(boards.cpu().numpy())).to(boards.device)
    dtype = hidden_dtype(str(boards.device))
    if boards.is_cpu:
        return torch.from_numpy(features.encode(boards.numpy(), inputs)).to(dtype)
    return tensor_features.encode(boards, inputs, dtype)


def hidden_dtype(device: str) -> torch.dtype:
    if device == "cpu":
        return fastest_dtype()
    native = device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


class EngineEvaluator:
    """The NumPy engine, asked and answering in tensors."""

    def __init__(self, weights: Weights, bearoff_tables: bool) -> None:
        self._evaluator = Evaluator(weights, bearoff_tables)

    def is_exact(self, afterstates: Tensor) -> Tensor:
        return torch.from_numpy(self._evaluator.is_exact(afterstates.numpy()))

    def plays_of(self, boards: Tensor, rolls: Tensor, least_share: float = 0) -> tuple[Plays, Tensor]:
        """The plays of one row of ROLLS on each board, and their outcomes."""
        legal = plays.legal_plays(boards.numpy(), ROLLS[rolls.numpy()])
        found = self._evaluator.pruned(boards.numpy(), legal, 1, least_share)
        return _as_tensors(found, self._evaluator.afterstates(found.boards))

    def likely_plays(self, boards: Tensor, least_share: float) -> tuple[Plays, Tensor]:
        """The plays of all rolls that the policy keeps, and their outcomes."""
        found = self._evaluator.likely_plays(boards.numpy(), least_share)
        return _as_tensors(found, self._evaluator.transposing_afterstates(found.boards))


def _as_tensors(found: plays.Plays, chances: Floats) -> tuple[Plays, Tensor]:
    fields = found.boards, found.turn, found.paths.view(np.int64)
    return Plays(*map(torch.from_numpy, fields)), torch.from_numpy(chances)


def evaluator_on(device: str, weights: Weights, bearoff_tables: bool) -> EngineEvaluator | TensorEvaluator:
    if device == "cpu":
        return EngineEvaluator(weights, bearoff_tables)
    return TensorEvaluator(weights, device, hidden_dtype(device), bearoff_tables)
