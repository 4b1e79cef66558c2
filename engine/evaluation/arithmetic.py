"""The number formats that networks run in. In each, a board's result is the same in any batch and in either library.

A matrix kernel sums in an order of its own, so either the sums must be exact, or their error must vanish in rounding.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Floats

# Numbers in an arithmetic's own format.
Values = NDArray[Any]

# The products of a weight and a value are then multiples of 2^-20, whose sums are exact in float32 up to 16.
WEIGHT_STEP, VALUE_STEP = 2.0**-11, 2.0**-9


class Arithmetic:
    """float64, for results that will be rounded to float32."""

    def product(self, values: Floats, weight: Floats) -> Floats:
        return values @ weight

    def running(self) -> AbstractContextManager[object]:
        return nullcontext()

    def weights(self, weights: Floats) -> Values:
        """A matrix that was by output and input, or a bias, in the form that `layer` takes."""
        return np.ascontiguousarray(weights.T, float)

    def values(self, floats: Floats) -> Values:
        """Inputs for `layer`. This may overwrite the floats."""
        return floats.astype(float, copy=False)

    def layer(self, values: Values, weight: Values, addend: Values) -> Values:
        sums = self.product(values, weight)
        sums += addend
        return sums

    def as_inputs(self, sums: Values) -> Values:
        """What `layer` gave, made fit for the next. This may overwrite the sums."""
        return sums

    def floats(self, values: Values) -> Floats:
        return values

    def pairs(self, sums: Values) -> tuple[Floats, Floats]:
        """The even and the odd columns, as new arrays."""
        return sums[:, ::2].copy(), sums[:, 1::2].copy()


class RoundedArithmetic(Arithmetic):
    """bfloat16 numbers that are multiples of the steps, held in float32."""

    def weights(self, weights: Floats) -> Values:
        return to_bfloat16(to_multiple(np.array(weights.T, np.float32, order="C"), WEIGHT_STEP))

    def values(self, floats: Floats) -> Values:
        return to_bfloat16(to_multiple(floats, VALUE_STEP))

    def layer(self, values: Values, weight: Values, addend: Values) -> Values:
        return to_bfloat16(super().layer(values, weight, addend))

    def as_inputs(self, sums: Values) -> Values:
        return to_multiple(sums, VALUE_STEP)


def to_multiple(values: Floats, step: float) -> Floats:
    """Rounds float32 numbers in place, by way of a sum that has no digits for less than the step."""
    large = np.float32(step * 3 * 2**22)
    values += large
    values -= large
    return values


def to_bfloat16(values: Floats) -> Floats:
    """Rounds float32 numbers in place to their first 8 bits, as torch would. This is Veltkamp's splitting."""
    scaled = values * np.float32(2**16 + 1)
    values -= scaled
    values += scaled
    return values
