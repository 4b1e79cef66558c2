"""A network in the form that torch can train."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from barpoint.engine.evaluation.network import Layer, Network


class Perceptron(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.inputs = network.inputs
        self.weights = nn.ParameterList(torch.tensor(layer.weight) for layer in network.layers)
        self.biases = nn.ParameterList(torch.tensor(layer.bias) for layer in network.layers)

    def forward(self, encoded: Tensor) -> Tensor:
        """Hidden layers run in the input's type, and the output layer in float32."""
        *hidden, output = zip(self.weights, self.biases, strict=True)
        for weight, bias in hidden:
            encoded = linear(encoded, weight.to(encoded.dtype), bias.to(encoded.dtype)).relu_()
        return linear(encoded.float(), *output)

    def network(self) -> Network:
        """A copy, for the engine."""
        layers = zip(self.weights, self.biases, strict=True)
        return Network(self.inputs, tuple(Layer(*(part.numpy(force=True).copy() for part in each)) for each in layers))
