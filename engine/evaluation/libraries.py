"""Chooses the library that multiplies: torch once it is loaded, and until then NumPy, which gives the same numbers."""

import gc
import sys
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

from .arithmetic import Arithmetic, RoundedArithmetic

# Each of torch's bfloat16 products costs 50 µs however small, which float32 beats on fewer boards than this.
_LEAST_FOR_BULK = 48
# Of work, as long as it takes with torch.
_LONG_CALL_SECONDS, _SECONDS_THAT_PAY = 0.12, 0.9

_seconds_so_far = 0.0


class Library(NamedTuple):
    precise: Arithmetic
    rounded: Arithmetic
    rounded_in_bulk: Arithmetic

    def rounded_for(self, boards: int) -> Arithmetic:
        return self.rounded_in_bulk if boards >= _LEAST_FOR_BULK else self.rounded


_ROUNDED = RoundedArithmetic()
NUMPY = Library(Arithmetic(), _ROUNDED, _ROUNDED)


def current_library() -> Library:
    return torch_library() if sys.modules.get("torch") else NUMPY


def expect_work(seconds: float, is_awaited: bool) -> None:
    """Loads torch once that would have paid, but never in the middle of a short call whose reply `is_awaited`."""
    global _seconds_so_far
    if seconds >= _LONG_CALL_SECONDS or not is_awaited:
        _seconds_so_far += seconds
        if _seconds_so_far >= _SECONDS_THAT_PAY:
            load_torch()


def load_torch() -> None:
    """Takes a second, after which large batches run twice as fast. Where there is no torch, NumPy carries on."""
    if "torch" not in sys.modules and find_spec("torch"):
        # The import makes many objects and no garbage, so collecting would only add a quarter to its time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            torch_library()
        finally:
            if was_collecting:
                gc.enable()


@cache
def torch_library() -> Library:
    from .torch_arithmetic import Bfloat16, TorchPrecise, TorchRounded, has_bfloat16

    rounded = TorchRounded()
    return Library(TorchPrecise(), rounded, Bfloat16() if has_bfloat16() else rounded)
