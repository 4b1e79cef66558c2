"""The multi-layer perceptron, in a form to train and a faster form to play with."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.functional import linear

from .arrays import Floats
from .board import WIDTH, Boards
from .features import INPUT_SIZES, encode

# Large enough to hide torch's cost per call; half as many is 3% slower.
# Not a power of two, which would put a whole column of features in one cache set.
_CHUNK = 16368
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
        self._hidden = [
            [parameter.detach().to(self._dtype, copy=True) for parameter in layer.parameters()]
            for layer in network.hidden
        ]
        self._output = [parameter.detach().clone() for parameter in network.output.parameters()]

    def __call__(self, boards: Boards) -> Floats:
        outputs = np.empty((len(boards), len(self._output[1])), np.float32)
        with torch.inference_mode():
            for start in range(0, len(boards), _CHUNK):
                outputs[start : start + _CHUNK] = self._run(boards[start : start + _CHUNK])
        return outputs

    def _run(self, boards: Boards) -> Floats:
        padded = np.concatenate([boards, np.zeros((-len(boards) % _ROW_BLOCK, WIDTH), np.int8)])
        values = encode(padded, self._inputs, self._dtype)
        for weight, bias in self._hidden:
            values = linear(values, weight, bias)
            # A float has its sign where an integer does, and integer ReLU is several times faster on bf16.
            values.view(torch.int16 if self._dtype == torch.bfloat16 else torch.int32).clamp_(min=0)
        return linear(values.float(), *self._output)[: len(boards)].numpy()
