"""A multi-layer perceptron's weights, and the two ways to run one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


@dataclass(frozen=True, eq=False)
class Network:
    inputs: str  # the name of an input set
    layers: tuple[Layer, ...]  # all but the last end in ReLU

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return tuple(len(layer.bias) for layer in self.layers[:-1])


def run_layers(layers: Sequence[Layer], inputs: Floats, arithmetic: Arithmetic) -> Floats:
    """In float32, for the networks that are small and need the digits."""
    for layer in layers[:-1]:
        inputs = arithmetic.layer(inputs, *layer)
    return arithmetic.layer(inputs, *layers[-1], relu=False)


class ContactNetwork:
    """Runs a network of raw or tactical inputs in bfloat16, but for the output layer: rounding there costs equity."""

    def __init__(self, network: Network, arithmetic: Arithmetic) -> None:
        self._arithmetic = arithmetic
        self._point_table = arithmetic.rounded(POINT_TABLE)
        *hidden, self._output = network.layers
        (weight, bias), *self._later = [Layer(*map(arithmetic.rounded, layer)) for layer in hidden]
        column = np.arange(weight.shape[1])
        opposing = (column < 2 * POINT_INPUTS) & (column // 4 % 2 == 1)
        self._first_opposing = Layer(weight.compress(opposing, axis=1), bias)
        self._first_others = weight.compress(~opposing, axis=1)

    def __call__(self, boards: Boards, summaries: Floats) -> Floats:
        values = self._first_layer(_in_whole_blocks(boards), _in_whole_blocks(self._arithmetic.rounded(summaries)))
        for layer in self._later:
            values = self._arithmetic.rounded_layer(values, *layer)
        return self._arithmetic.layer(values, *self._output, relu=False)[: len(boards)]

    def _first_layer(self, boards: Boards, summaries: Rounded) -> Rounded:
        """Only a hit moves the opponent's checkers, so rival plays share their part of the product."""
        kept, copy_of = merge_equal_rows((boards * (boards < 0)).view(np.uint32))
        opposing = point_inputs(-_in_whole_blocks(boards.take(kept, axis=0)), self._point_table)
        shared = self._arithmetic.rounded_layer(opposing, *self._first_opposing, relu=False)
        others = np.concatenate([point_inputs(boards, self._point_table), summaries], axis=1)
        return self._arithmetic.rounded_layer(others, self._first_others, shared.take(copy_of, axis=0))


def _in_whole_blocks(rows: Rounded) -> Rounded:
    missing = -len(rows) % _ROW_BLOCK
    return np.concatenate([rows, np.zeros((missing, rows.shape[1]), rows.dtype)]) if missing else rows
