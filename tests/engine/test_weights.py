import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import FIXTURES, START, in_library, run, unrounded

from barpoint.data import WEIGHTS
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.libraries import NUMPY, Library, torch_library
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.torch_arithmetic import Bfloat16
from barpoint.engine.evaluation.weights import load_weights
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.pasted import read_position
from barpoint.training.run_folder import save_weights


def test_a_format_1_file_still_means_what_it_did(tmp_path):
    """Changing the features or the file's layout would silently spoil every stored network."""
    expected = json.loads((FIXTURES / "format-1-outputs.json").read_text())
    boards = stack_boards(read_position(text).board for text in expected)
    save_weights(load_weights(FIXTURES / "format-1.safetensors"), tmp_path / "saved-again")
    for path in (FIXTURES / "format-1.safetensors", tmp_path / "saved-again"):
        with unrounded():
            outputs = Evaluator(load_weights(path)).afterstates(boards)
        np.testing.assert_allclose(outputs, list(expected.values()), atol=1e-4)
    assert Engine(FIXTURES / "format-1.safetensors").hint(read_position(START)).cube.take


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_format_still_means_what_it_did(version):
    """Small random networks in every role, with release 0.3.0's unrounded answers for races and matches."""
    expected = json.loads((FIXTURES / f"format-{version}-outputs.json").read_text())
    with unrounded():
        hints = Engine(FIXTURES / f"format-{version}.safetensors").hints([read_position(text) for text in expected], 0)
    outputs = [[hint.cube.no_double, hint.cube.double_take, *hint.probabilities] for hint in hints]
    np.testing.assert_allclose(outputs, list(expected.values()), atol=1e-4)


def test_stored_results_still_know_their_weights():
    assert load_weights(FIXTURES / "format-2.safetensors").fingerprint == "927b56f02756"


@pytest.mark.parametrize("file", [WEIGHTS, FIXTURES / "format-2.safetensors", FIXTURES / "format-3.safetensors"])
def test_numpy_and_torch_give_the_same_numbers_on_any_machine(positions, file):
    evaluator, boards = Evaluator(load_weights(file)), stack_boards(position.board for position in positions[:400])
    precise, rounded, _ = torch_library()
    found = []
    for library in (NUMPY, Library(precise, rounded, rounded), Library(precise, rounded, Bfloat16())):
        with in_library(library):
            values = [evaluator.evaluate(boards, small).chances for small in (False, True)]
            found.append(np.hstack([*values, evaluator.policy.view_of(boards).slot_worths]))
    assert (found[0] == found[1]).all() and (found[0] == found[2]).all()


def test_rounding_costs_little(engine, positions):
    evaluator, boards = Evaluator(engine.weights), stack_boards(position.board for position in positions)
    with unrounded():
        precise = cubeless_equity(evaluator.on_roll(boards))
    assert 0 < np.abs(cubeless_equity(evaluator.on_roll(boards)) - precise).mean() < 0.0015


@pytest.mark.parametrize(("is_awaited", "loaded"), [(False, "False True True"), (True, "False False True")])
def test_torch_is_loaded_once_it_pays_but_not_while_a_client_waits(is_awaited, loaded):
    program = f"""
import sys
from barpoint.engine.engine import Engine
from barpoint.protocol.ids.pasted import read_position
engine, position = Engine(quick_start=True, is_awaited={is_awaited}), read_position("{START} 65")
for calls, positions in ((1, 1), (100, 1), (1, 100)):
    equities = [engine.hints([position] * positions)[0].equity for _ in range(calls)]
    print(equities[-1], "torch" in sys.modules)
"""
    words = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert words[1::2] == loaded.split() and len(set(words[::2])) == 1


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
