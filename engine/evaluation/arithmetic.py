"""A network's layers on NumPy arrays. torch is the fast way; NumPy gives the same numbers without its slow import."""

from functools import cache
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Floats

# bfloat16 numbers, which NumPy lacks: as their 16 bits, or as the float32 of the same value.
Rounded = NDArray[Any]

# Without a limit each block can square its input, and on a rare board that overflows.
GATE_LIMIT = 8

_LOW_HALF = 0xFFFF


class Arithmetic(Protocol):
    def rounded(self, values: Floats) -> Rounded: ...

    def rounded_layer(self, inputs: Rounded, weight: Rounded, addend: Rounded, relu: bool = True) -> Rounded:
        """`inputs @ weight.T + addend`, summed in float32 and then rounded."""

    def layer(self, inputs: Floats | Rounded, weight: Floats, addend: Floats, relu: bool = True) -> Floats:
        """One layer, in float32 throughout."""

    def gate(self, halves: Floats | Rounded) -> Floats:
        """`a * hardswish(b)` for the two halves of each row, in float32 and no further from zero than the limit."""


class NumpyArithmetic:
    def rounded(self, values: Floats) -> Rounded:
        return _round_in_place(np.array(values, np.float32, order="C"))

    def rounded_layer(self, inputs: Rounded, weight: Rounded, addend: Rounded, relu: bool = True) -> Rounded:
        return _round_in_place(self.layer(inputs, weight, addend, relu))

    def layer(self, inputs: Floats | Rounded, weight: Floats, addend: Floats, relu: bool = True) -> Floats:
        sums = inputs @ weight.T
        sums += addend
        return np.maximum(sums, 0, out=sums) if relu else sums

    def gate(self, halves: Floats | Rounded) -> Floats:
        values, gates = np.hsplit(halves, 2)
        hardswish = gates * np.clip(gates + 3, 0, 6) / 6
        return np.clip(values * hardswish, -GATE_LIMIT, GATE_LIMIT)


def _round_in_place(values: Floats) -> Rounded:
    """Rounds to the nearest bfloat16, and to the even one on a tie."""
    bits = values.view(np.uint32)
    bits += (bits >> 16 & 1) + (_LOW_HALF >> 1)
    bits &= ~np.uint32(_LOW_HALF)
    return values


NUMPY = NumpyArithmetic()


@cache
def with_torch() -> Arithmetic:
    """torch's arithmetic, or NumPy's where there is no torch, as on Intel Macs."""
    if find_spec("torch") is None:
        return NUMPY
    from .torch_arithmetic import TorchArithmetic, fastest_dtype

    return TorchArithmetic(fastest_dtype())
