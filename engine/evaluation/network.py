"""A multi-layer perceptron's weights, and the two ways to run one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple, Self

import numpy as np

from barpoint.engine.arrays import Floats, merge_equal_rows
from barpoint.engine.rules.board import Boards

from .arithmetic import Arithmetic, Rounded
from .features import POINT_INPUTS, POINT_TABLE, point_inputs

# Matrix kernels sum in another order for a ragged last block of rows. Whole blocks make a board's
# result independent of its neighbours.
_ROW_BLOCK = 16

# Freeing one large block teaches glibc to keep smaller ones, instead of faulting every temporary in anew.
np.empty(30 << 20, np.uint8)


class Layer(NamedTuple):
    weight: Floats  # by output and input
    bias: Floats


class GatedBlock(NamedTuple):
    """Turns `x` into `x + down(a * hardswish(b))`, where `a` and `b` are the two halves of `up(x)`."""

    up: Layer
    down: Floats  # has no bias, since those of the later layers can stand in for it


@dataclass(frozen=True, eq=False)
class Network:
    """A plain network's hidden layers end in ReLU. A gated one has a single linear layer, and then its blocks."""

    inputs: str  # the name of an input set
    hidden: tuple[Layer, ...]
    blocks: tuple[GatedBlock, ...]
    output: Layer
    error: Layer | None = None  # beside the output: the logarithm of the equity error to expect on this board

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return tuple(len(layer.bias) for layer in self.hidden)

    @property
    def block_sizes(self) -> tuple[int, ...]:
        return tuple(block.down.shape[1] for block in self.blocks)

    @cached_property
    def last_layer(self) -> Layer:
        """The outputs, and then any estimate of their error."""
        layers = [self.output, self.error] if self.error else [self.output]
        weight, bias = map(np.concatenate, zip(*layers, strict=True))
        return Layer(np.asfortranarray(weight), bias)

    def by_columns(self) -> Self:
        """The same network, with its matrices laid out in memory a column at a time.

        On arm64, torch then multiplies float32 without setting up oneDNN: 7 µs for a small batch, against 120.
        """
        return self.from_tensors(self.inputs, {name: np.asfortranarray(each) for name, each in self.tensors().items()})

    def tensors(self) -> dict[str, Floats]:
        """The arrays by their names in a weights file, less the role."""
        layers = {f"hidden.{number}": layer for number, layer in enumerate(self.hidden)}
        layers |= {f"blocks.{number}.up": block.up for number, block in enumerate(self.blocks)}
        layers |= {"output": self.output} | ({"error": self.error} if self.error else {})
        tensors = {f"{name}.{part}": array for name, layer in layers.items() for part, array in layer._asdict().items()}
        return tensors | {f"blocks.{number}.down.weight": block.down for number, block in enumerate(self.blocks)}

    @classmethod
    def from_tensors(cls, inputs: str, tensors: Mapping[str, Floats]) -> Self:
        """The inverse of `tensors`. It checks nothing."""

        def layer(name: str) -> Layer:
            return Layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"])

        def numbered(group: str, part: str) -> list[str]:
            return list(takewhile(lambda name: f"{name}.{part}" in tensors, (f"{group}.{n}" for n in count())))

        hidden = [layer(name) for name in numbered("hidden", "weight")]
        blocks = [
            GatedBlock(layer(f"{name}.up"), tensors[f"{name}.down.weight"]) for name in numbered("blocks", "up.weight")
        ]
        error = layer("error") if "error.weight" in tensors else None
        return cls(inputs, tuple(hidden), tuple(blocks), layer("output"), error)


def run_network(network: Network, inputs: Floats, arithmetic: Arithmetic) -> Floats:
    """Runs in float32, for the networks that are small and need the digits."""
    return run_later_layers(network, arithmetic.layer(inputs, *network.hidden[0], relu=not network.blocks), arithmetic)


def run_later_layers(network: Network, first_layer: Floats, arithmetic: Arithmetic) -> Floats:
    """Runs the rest, for a caller that has a quicker way to the first layer's values."""
    values = _later_hidden_layers(network, first_layer, arithmetic.layer, arithmetic.gate)
    return arithmetic.layer(values, *network.last_layer, relu=False)


def _later_hidden_layers(
    network: Network, values: Floats, layer: Callable[..., Floats], gate: Callable[[Floats], Floats]
) -> Floats:
    for weight, bias in network.hidden[1:]:
        values = layer(values, weight, bias)
    for up, down in network.blocks:
        values = layer(gate(layer(values, *up, relu=False)), down, values, relu=False)
    return values


class ContactNetwork:
    """Runs a network of raw or tactical inputs in bfloat16, but for the output layer: rounding there costs equity."""

    def __init__(self, network: Network, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic
        self._point_table = arithmetic.rounded(POINT_TABLE)
        self._last_layer = network.last_layer
        rounded = {name: arithmetic.rounded(array) for name, array in network.tensors().items()}
        self._rounded = Network.from_tensors(network.inputs, rounded)
        weight, bias = self._rounded.hidden[0]
        column = np.arange(weight.shape[1])
        opposing = (column < 2 * POINT_INPUTS) & (column // 4 % 2 == 1)
        self._first_opposing = Layer(weight.compress(opposing, axis=1), bias)
        self._first_others = weight.compress(~opposing, axis=1)

    def __call__(self, boards: Boards, summaries: Floats) -> Floats:
        arithmetic = self._arithmetic
        values = self._first_layer(_in_whole_blocks(boards), _in_whole_blocks(arithmetic.rounded(summaries)))
        values = _later_hidden_layers(self._rounded, values, arithmetic.rounded_layer, self._rounded_gate)
        return arithmetic.layer(values, *self._last_layer, relu=False)[: len(boards)]

    def _rounded_gate(self, halves: Rounded) -> Rounded:
        return self._arithmetic.rounded(self._arithmetic.gate(halves))

    def _first_layer(self, boards: Boards, summaries: Rounded) -> Rounded:
        """Only a hit moves the opponent's checkers, so rival plays share their part of the product."""
        kept, copy_of = merge_equal_rows((boards * (boards < 0)).view(np.uint32))
        opposing = point_inputs(-_in_whole_blocks(boards.take(kept, axis=0)), self._point_table)
        shared = self._arithmetic.rounded_layer(opposing, *self._first_opposing, relu=False).take(copy_of, axis=0)
        others = np.concatenate([point_inputs(boards, self._point_table), summaries], axis=1)
        return self._arithmetic.rounded_layer(others, self._first_others, shared, relu=not self._rounded.blocks)


def _in_whole_blocks(rows: Rounded) -> Rounded:
    missing = -len(rows) % _ROW_BLOCK
    return np.concatenate([rows, np.zeros((missing, rows.shape[1]), rows.dtype)]) if missing else rows
