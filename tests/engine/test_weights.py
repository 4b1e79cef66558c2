import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import FIXTURES, START, Unrounded, run

from barpoint.data import WEIGHTS
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.arithmetic import NUMPY
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.torch_arithmetic import TorchArithmetic
from barpoint.engine.evaluation.weights import load_weights, save_weights
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.pasted import read_position


def test_a_format_1_file_still_means_what_it_did(tmp_path):
    """Changing the features or the file's layout would silently spoil every stored network."""
    expected = json.loads((FIXTURES / "format-1-outputs.json").read_text())
    boards = stack_boards(read_position(text).board for text in expected)
    save_weights(load_weights(FIXTURES / "format-1.safetensors"), tmp_path / "saved-again")
    for path in (FIXTURES / "format-1.safetensors", tmp_path / "saved-again"):
        outputs = Evaluator(load_weights(path), arithmetic=Unrounded()).afterstates(boards)
        np.testing.assert_allclose(outputs, list(expected.values()), atol=1e-4)
    assert Engine(FIXTURES / "format-1.safetensors").hint(read_position(START)).cube.take


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_format_still_means_what_it_did(version):
    """Small random networks in every role, with their answers for races and matches."""
    expected = json.loads((FIXTURES / f"format-{version}-outputs.json").read_text())
    hints = Engine(FIXTURES / f"format-{version}.safetensors").hints([read_position(text) for text in expected], 0)
    outputs = [[hint.cube.no_double, hint.cube.double_take, *hint.probabilities] for hint in hints]
    np.testing.assert_allclose(outputs, list(expected.values()), atol=5e-4)


def test_stored_results_still_know_their_weights():
    assert load_weights(FIXTURES / "format-2.safetensors").fingerprint == "927b56f02756"


@pytest.mark.parametrize("file", [WEIGHTS, FIXTURES / "format-3.safetensors"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_numpy_and_torch_give_the_same_answers_on_any_machine(positions, dtype, file):
    weights = load_weights(file)
    boards = stack_boards(position.board for position in positions[:400])
    plain, fast = (Evaluator(weights, True, each).on_roll(boards) for each in (NUMPY, TorchArithmetic(dtype)))
    differences = np.abs(plain - fast).max(axis=1)
    assert np.quantile(differences, 0.8) < 1e-5 and differences.max() < 0.002


def test_a_small_job_leaves_torch_unloaded_and_a_large_one_does_not(engine):
    program = f"""
import sys
from barpoint.api import Engine, read_position
engine, position = Engine(quick_start=True), read_position("{START} 43")
print(engine.hint(position).equity, "torch" in sys.modules)
print(engine.hints([position] * 50)[0].equity, "torch" in sys.modules)
"""
    small, large = map(str.split, subprocess.check_output([sys.executable, "-c", program], text=True).splitlines())
    assert (small[1], large[1]) == ("False", "True")
    assert float(small[0]) == pytest.approx(float(large[0]), abs=1e-4)


def test_the_shipped_weights_are_small():
    assert WEIGHTS.stat().st_size < 20_000_000


def from_the_future(path):
    with safe_open(WEIGHTS, "pt") as file:
        header = json.loads(file.metadata()["barpoint"]) | {"format_version": 99}
    save_file(load_file(WEIGHTS), path, {"barpoint": json.dumps(header)})


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_bytes(WEIGHTS.read_bytes()[:-100]), "damaged"),
        (lambda path: path.write_bytes(WEIGHTS.read_bytes()[:-4] + b"\1\2\3\4"), "checksum"),
        (lambda path: path.write_text(""), "not a barpoint weights file"),
        (lambda path: torch.save({"a": torch.ones(1)}, path), "not a barpoint weights file"),
        (lambda path: save_file({"a": torch.ones(1)}, path), "other program"),
        (from_the_future, "upgrade barpoint"),
    ],
)
def test_a_wrong_file_gets_a_clear_error(tmp_path, spoil, reason):
    spoil(path := tmp_path / "weights.safetensors")
    with pytest.raises(InputError, match=reason):
        load_weights(path)
    result = run("hint", START, "--weights", path)
    assert result.exit_code == 1 and reason in result.stderr
