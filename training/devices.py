"""Chooses where the networks run."""

import torch

from barpoint.engine.errors import InputError


def choose_device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).cpu()
    # A build without the device's support says so by an assertion.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"torch cannot use the device {name!r}: {str(error).splitlines()[0][:160]}") from error
    return name
