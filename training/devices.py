"""Where the learner runs. Games are always played on the CPU."""

import torch

from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.torch_arithmetic import has_bfloat16


def choose_device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).cpu()
    # A build without the device's support says so by an assertion.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"torch cannot use the device {name!r}: {str(error).splitlines()[0][:160]}") from error
    return name


def hidden_dtype(device: str) -> torch.dtype:
    if device == "cpu":
        return torch.bfloat16 if has_bfloat16() else torch.float32
    native = device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32
