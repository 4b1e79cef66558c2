"""The arithmetics with their products in torch, which shares NumPy's memory."""

import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.arrays import Floats

from .arithmetic import VALUE_STEP, WEIGHT_STEP, Arithmetic, RoundedArithmetic, Values, to_multiple

_HIGH_HALF = np.int32(-1 << 16)


@cache
def has_bfloat16() -> bool:
    """Whether the hardware multiplies it natively; elsewhere it is many times slower than float32."""
    if not torch.backends.mkldnn.is_available():
        return False
    if platform.machine() in ("aarch64", "arm64"):
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return torch.cpu._is_avx512_bf16_supported()


class TorchPrecise(Arithmetic):
    def running(self) -> AbstractContextManager[object]:
        """Whole subtrees go to threads of our own, which scales better than splitting each small product.

        OpenMP's limit holds for this thread alone, whereas torch's own setter would reach the user's program.
        """
        return nullcontext() if torch.get_num_threads() == 1 else _openmp().limit(limits=1)

    def product(self, values: Floats, weight: Floats) -> Floats:
        sums = np.empty((len(values), weight.shape[1]), weight.dtype)
        # With `out`, the user's autocast, default dtype and default device have no say.
        torch.mm(torch.from_numpy(values), torch.from_numpy(weight), out=torch.from_numpy(sums))
        return sums


class TorchRounded(TorchPrecise, RoundedArithmetic):
    pass


class Bfloat16(TorchPrecise):
    """The numbers of `RoundedArithmetic`, held as their 16 bits, for hardware that multiplies those.

    Two of them fill a float32, the odd column's in the half that counts. Shifting is quicker than torch's conversions.
    """

    def weights(self, weights: Floats) -> Values:
        return _packed(to_multiple(np.array(weights, np.float32, order="C"), WEIGHT_STEP)).T

    def values(self, floats: Floats) -> Values:
        return _packed(to_multiple(floats, VALUE_STEP))

    def layer(self, values: Values, weight: Values, addend: Values) -> Values:
        sums = np.empty((len(values), weight.shape[1]), np.int16)
        torch.addmm(_tensor(addend), _tensor(values), _tensor(weight), out=_tensor(sums))
        return sums

    def as_inputs(self, sums: Values) -> Values:
        if sums.shape[1] % 2:
            return self.values(self.floats(sums))
        even, odd = (to_multiple(each, VALUE_STEP).view(np.uint32) for each in self.pairs(sums))
        even >>= 16
        odd |= even
        return odd.view(np.int16)

    def floats(self, values: Values) -> Floats:
        return np.left_shift(values, 16, dtype=np.int32).view(np.float32)

    def pairs(self, sums: Values) -> tuple[Floats, Floats]:
        both = sums.view(np.int32)
        return (both << 16).view(np.float32), (both & _HIGH_HALF).view(np.float32)


def _packed(floats: Floats) -> Values:
    return torch.from_numpy(floats).bfloat16().view(torch.int16).numpy()


def _tensor(values: Values) -> Tensor:
    return torch.from_numpy(values).view(torch.bfloat16)


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
