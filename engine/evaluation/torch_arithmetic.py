"""A network's layers in torch, which shares NumPy's memory."""

import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import hardswish

from barpoint.engine.arrays import Floats

from .arithmetic import GATE_LIMIT, NUMPY, Rounded


@cache
def fastest_dtype() -> torch.dtype:
    """bfloat16 where the hardware multiplies it natively; elsewhere it is many times slower than float32."""
    if not torch.backends.mkldnn.is_available():
        return torch.float32
    if platform.machine() in ("aarch64", "arm64"):
        native = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class TorchArithmetic:
    def __init__(self, dtype: torch.dtype) -> None:
        """`dtype` holds the rounded numbers. Either one gives the same results."""
        self._dtype = dtype

    def rounded(self, values: Floats) -> Rounded:
        return self._as_rounded(torch.from_numpy(np.ascontiguousarray(values)))

    def rounded_layer(self, inputs: Rounded, weight: Rounded, addend: Rounded, relu: bool = True) -> Rounded:
        return self._as_rounded(_layer(_tensor(inputs), _tensor(weight), _tensor(addend), relu))

    def layer(self, inputs: Floats | Rounded, weight: Floats, addend: Floats, relu: bool = True) -> Floats:
        if not _float32_is_exact():
            return NUMPY.layer(_tensor(inputs).float().numpy(), weight, addend, relu)
        return _layer(_tensor(inputs).float(), _tensor(weight), _tensor(addend), relu).numpy()

    def gate(self, halves: Floats | Rounded) -> Floats:
        with _one_thread():
            return gate(_tensor(halves)).numpy()

    def _as_rounded(self, values: Tensor) -> Rounded:
        values = values.bfloat16()
        return (values.view(torch.int16) if self._dtype == torch.bfloat16 else values.float()).numpy()


def gate(halves: Tensor) -> Tensor:
    values, gates = halves.float().chunk(2, dim=1)
    return (values * hardswish(gates)).clamp_(-GATE_LIMIT, GATE_LIMIT)


def _float32_is_exact() -> bool:
    """A program can trade float32's precision for speed, and only for all its threads at once."""
    if matmul := getattr(torch.backends.mkldnn, "matmul", None):
        return matmul.fp32_precision in ("none", "ieee")
    # Before torch 2.9.
    return torch.get_float32_matmul_precision() == "highest"


def _tensor(values: Floats | Rounded) -> Tensor:
    tensor = torch.from_numpy(values)
    return tensor.view(torch.bfloat16) if values.dtype == np.int16 else tensor


def _layer(inputs: Tensor, weight: Tensor, addend: Tensor, relu: bool) -> Tensor:
    with _one_thread():
        # With `out`, the user's autocast, default dtype and default device have no say.
        sums = torch.addmm(addend, inputs, weight.T, out=inputs.new_empty(len(inputs), len(weight)))
        if relu:
            # A float has its sign where an integer does, and integer ReLU is several times faster on bfloat16.
            sums.view(torch.int16 if sums.dtype == torch.bfloat16 else torch.int32).clamp_(min=0)
        return sums


def _one_thread() -> AbstractContextManager[object]:
    """Whole subtrees go to threads of our own, which scales better than splitting each small product.

    OpenMP's limit holds for this thread alone, whereas torch's own setter would reach the rest of the user's program.
    """
    return nullcontext() if torch.get_num_threads() == 1 else _openmp().limit(limits=1)


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")
