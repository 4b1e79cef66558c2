"""A program that uses torch itself finds it as it left it."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
import torch
from support import RACE, START

from barpoint import api


@contextmanager
def setting(read, write, value):
    found = read()
    write(value)
    try:
        yield
    finally:
        write(found)


@pytest.mark.parametrize(
    "mode",
    [
        lambda: torch.autocast("cpu", torch.bfloat16),
        lambda: torch.autocast("cpu", torch.float16),
        lambda: torch.device("meta"),
        torch.inference_mode,
        torch.no_grad,
        lambda: setting(torch.get_default_dtype, torch.set_default_dtype, torch.float64),
        lambda: setting(torch.get_float32_matmul_precision, torch.set_float32_matmul_precision, "medium"),
    ],
)
def test_torchs_modes_change_no_answer(engine, mode):
    asked = [f"{START} 31", RACE, f"{RACE} 21"]
    expected, state = [hint.equity for hint in api.Engine(engine.weights).hints(asked, 1)], torch.get_rng_state()
    with mode():
        hints = api.Engine(engine.weights).hints(asked, 1)
    assert [hint.equity for hint in hints] == pytest.approx(expected, abs=1e-5)
    assert torch.equal(state, torch.get_rng_state())


def test_torchs_threads_are_left_as_they_were():
    script = (
        "import threading, torch; from barpoint.api import Engine; torch.set_num_threads(3)\n"
        f"Engine(threads=2).hints(['{START} 31'] * 40, 0); print(torch.get_num_threads())\n"
        "threading.Thread(target=lambda: print(torch.get_num_threads())).start()"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split() == ["3", "3"]
