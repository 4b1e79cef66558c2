"""A network in the form that torch can train."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import hardswish, linear

from barpoint.engine.evaluation.network import GATE_LIMIT, Network


class Outputs(NamedTuple):
    main: Tensor
    log_error: Tensor | None  # if the network estimates its own


class Perceptron(nn.Module):
    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        """The hidden layers run in `dtype`, and the outputs in float32, as in the engine."""
        super().__init__()
        self.inputs = network.inputs
        self._dtype = dtype
        self._depth, self._blocks = len(network.hidden), len(network.blocks)
        self._names = list(network.tensors())
        self.tensors = nn.ParameterList(torch.tensor(array) for array in network.tensors().values())

    def forward(self, encoded: Tensor) -> Outputs:
        tensors = dict(zip(self._names, self.tensors, strict=True))

        def layer(name: str, values: Tensor) -> Tensor:
            return linear(values, tensors[f"{name}.weight"].to(values.dtype), tensors[f"{name}.bias"].to(values.dtype))

        values = encoded.to(self._dtype)
        for number in range(self._depth):
            values = layer(f"hidden.{number}", values)
            values = values if self._blocks else values.relu_()
        for number in range(self._blocks):
            down = tensors[f"blocks.{number}.down.weight"].to(self._dtype)
            first, second = layer(f"blocks.{number}.up", values).float().chunk(2, dim=1)
            gated = (first * hardswish(second)).clamp_(-GATE_LIMIT, GATE_LIMIT).to(self._dtype)
            values = torch.addmm(values, gated, down.T)
        values = values.float()
        return Outputs(layer("output", values), layer("error", values)[:, 0] if "error.weight" in tensors else None)

    def network(self) -> Network:
        """A copy, for the engine."""
        arrays = (tensor.numpy(force=True).copy() for tensor in self.tensors)
        return Network.from_tensors(self.inputs, dict(zip(self._names, arrays, strict=True)))
