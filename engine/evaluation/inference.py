"""Runs a network on a batch."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, chunks
from barpoint.engine.rules.board import BAR, Boards

from .arithmetic import Arithmetic, Values
from .features import BOTH_SIDES_TABLE, POINT_INPUTS
from .libraries import current_library
from .network import GATE_LIMIT, Network

# This bounds memory. Half as many boards take 2% longer each, and a quarter as many 10%.
_CHUNK = 6000

# Freeing one large block teaches glibc to keep smaller ones, instead of faulting every temporary in anew.
np.empty(30 << 20, np.uint8)


class _HiddenLayers(NamedTuple):
    """A network's, in one arithmetic's format."""

    layers: list[tuple[Values, Values]]  # the weight and the bias
    blocks: list[tuple[Values, Values, Values]]  # those of `up`, with its two halves interleaved, and `down`


class Inference:
    """Gives the outputs, and then any estimate of their error.

    With contact the hidden layers are rounded to bfloat16. The plays of a race differ by less than that rounding.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self._prepared: dict[Arithmetic, _HiddenLayers] = {}
        last = [network.output, network.error] if network.error else [network.output]
        self._last_layer = [Arithmetic().weights(np.concatenate(part)) for part in zip(*last, strict=True)]

    def on_inputs(self, inputs: Floats) -> Floats:
        """This may overwrite the inputs."""
        return self._in_chunks(len(inputs), lambda arithmetic, part: arithmetic.values(inputs[part]))

    def on_boards(self, boards: Boards, summaries: Floats) -> Floats:
        """For a network whose inputs are those of `encode`. The points' are looked up in their final form."""

        def inputs(arithmetic: Arithmetic, part: slice) -> Values:
            points = _point_table(arithmetic).take(boards[part, 1:BAR].view(np.uint8), axis=0)
            return np.hstack([points.reshape(-1, 2 * POINT_INPUTS), arithmetic.values(summaries[part].copy())])

        return self._in_chunks(len(boards), inputs)

    def _in_chunks(self, rows: int, inputs: Callable[[Arithmetic, slice], Values]) -> Floats:
        library, outputs = current_library(), np.empty((rows, len(self._last_layer[1])), np.float32)
        arithmetic = library.precise if self.network.inputs == "race" else library.rounded_for(rows)
        with arithmetic.running():
            for part in chunks(rows, _CHUNK):
                hidden = arithmetic.floats(self._hidden_values(arithmetic, inputs(arithmetic, part)))
                # Rounding the last layer would cost equity.
                outputs[part] = library.precise.layer(library.precise.values(hidden), *self._last_layer)
        return outputs

    def _hidden_values(self, arithmetic: Arithmetic, values: Values) -> Values:
        if arithmetic not in self._prepared:
            self._prepared[arithmetic] = _prepared(self.network, arithmetic)
        layers, blocks = self._prepared[arithmetic]
        for weight, bias in layers:
            values = arithmetic.layer(values, weight, bias)
            if not blocks:
                # A float has its sign where an integer does, so this is ReLU in every format.
                values = arithmetic.as_inputs(values).clip(min=0)
        for up, bias, down in blocks:
            values = arithmetic.as_inputs(values)
            gated = _gate(*arithmetic.pairs(arithmetic.layer(values, up, bias)))
            values = arithmetic.layer(arithmetic.values(gated), down, values)
        return values


def _gate(values: Floats, gates: Floats) -> Floats:
    """`values * hardswish(gates)`, within the limit. This overwrites both."""
    values *= gates
    gates *= np.float32(1 / 6)
    gates += np.float32(0.5)
    values *= gates.clip(np.float32(0), np.float32(1), out=gates)
    return values.clip(np.float32(-GATE_LIMIT), np.float32(GATE_LIMIT), out=values)


def _prepared(network: Network, arithmetic: Arithmetic) -> _HiddenLayers:
    def interleaved(halves: Floats) -> Values:
        return arithmetic.weights(halves.reshape(2, -1, *halves.shape[1:]).swapaxes(0, 1).reshape(halves.shape))

    return _HiddenLayers(
        [(arithmetic.weights(weight), arithmetic.weights(bias)) for weight, bias in network.hidden],
        [(interleaved(up.weight), interleaved(up.bias), arithmetic.weights(down)) for up, down in network.blocks],
    )


@cache
def _point_table(arithmetic: Arithmetic) -> Values:
    return arithmetic.values(BOTH_SIDES_TABLE.copy())
