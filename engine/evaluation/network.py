"""The multi-layer perceptron, in a form to train and a faster form to play with."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.functional import linear

from barpoint.engine.arrays import Floats, merge_equal_rows
from barpoint.engine.rules.board import WIDTH, Boards

from .features import INPUT_SIZES, OWN, encode, encode_opposing_points, is_opposing_point_input

# Large enough to hide the cost of each call, which is that of some 400 boards.
_LARGEST_CHUNK = 24_000
# Matrix kernels sum in another order for a ragged last block of rows. Whole blocks make a board's
# result independent of its neighbours.
_ROW_BLOCK = 16

# Freeing one large block teaches glibc to keep smaller ones, instead of faulting every temporary in anew.
np.empty(30 << 20, np.uint8)


@cache
def fastest_dtype() -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively; elsewhere it is many times slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    native = any(capabilities.get(name) for name in ("bf16", "avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if native and torch.backends.mkldnn.is_available() else torch.float32


class Network(nn.Module):
    def __init__(self, inputs: str, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.inputs = inputs
        self.hidden_sizes = tuple(hidden)
        self.hidden = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise([INPUT_SIZES[inputs], *hidden]))
        self.output = nn.Linear(hidden[-1], outputs)

    def forward(self, encoded: torch.Tensor) -> torch.Tensor:
        """Hidden layers run in the input's type. The output layer is float32: rounding there costs equity."""
        dtype = encoded.dtype
        for layer in self.hidden:
            assert isinstance(layer, nn.Linear)
            encoded = linear(encoded, layer.weight.to(dtype), layer.bias.to(dtype)).relu_()
        return linear(encoded.float(), self.output.weight, self.output.bias)


class FrozenNetwork:
    """A copy of a network, converted once for inference on NumPy batches."""

    def __init__(self, network: Network) -> None:
        self._inputs = network.inputs
        self._dtype = fastest_dtype()
        (weight, bias), *self._later = [
            [parameter.detach().to(self._dtype, copy=True) for parameter in layer.parameters()]
            for layer in network.hidden
        ]
        opposing = is_opposing_point_input(network.inputs)
        self._first_opposing, self._first_others = (weight[:, opposing], bias), weight[:, ~opposing].T
        self._output = [parameter.detach().clone() for parameter in network.output.parameters()]

    def __call__(self, boards: Boards) -> Floats:
        if not len(boards):
            return np.empty((0, len(self._output[1])), np.float32)
        with torch.inference_mode():
            chunks = np.array_split(boards, -(-len(boards) // _LARGEST_CHUNK))
            return np.concatenate([self._run(chunk) for chunk in chunks])

    def _run(self, boards: Boards) -> Floats:
        values = _relu(self._first_layer(_in_whole_blocks(boards)))
        for weight, bias in self._later:
            values = _relu(linear(values, weight, bias))
        return linear(values.float(), *self._output)[: len(boards)].numpy()

    def _first_layer(self, boards: Boards) -> torch.Tensor:
        """Only a hit moves the opponent's checkers, so rival plays share their part of the product."""
        kept, copy_of = merge_equal_rows((boards * (boards < 0)).view(np.uint32))
        opposing = encode_opposing_points(_in_whole_blocks(boards.take(kept, axis=0)), self._dtype)
        shared = linear(opposing, *self._first_opposing).index_select(0, torch.from_numpy(copy_of))
        return shared.addmm_(encode(boards, self._inputs, self._dtype, (OWN,)), self._first_others)


def _in_whole_blocks(boards: Boards) -> Boards:
    return np.concatenate([boards, np.zeros((-len(boards) % _ROW_BLOCK, WIDTH), np.int8)])


def _relu(values: torch.Tensor) -> torch.Tensor:
    # A float has its sign where an integer does, and integer ReLU is several times faster on bf16.
    values.view(torch.int16 if values.dtype == torch.bfloat16 else torch.int32).clamp_(min=0)
    return values
