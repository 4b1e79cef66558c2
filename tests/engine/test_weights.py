import json

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import FIXTURES, START, run

from barpoint.data import WEIGHTS
from barpoint.engine.errors import InputError
from barpoint.engine.evaluation import network
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.weights import load_weights
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.pasted import read_position


def test_a_format_1_file_still_means_what_it_did(monkeypatch):
    """Changing the features or the file's layout would silently spoil every stored network."""
    monkeypatch.setattr(network, "fastest_dtype", lambda: torch.float32)
    expected = json.loads((FIXTURES / "format-1-outputs.json").read_text())
    boards = stack_boards(read_position(text).board for text in expected)
    outputs = Evaluator(load_weights(FIXTURES / "format-1.safetensors")).afterstates(boards)
    np.testing.assert_allclose(outputs, list(expected.values()), atol=1e-4)


def test_float32_machines_get_nearly_the_same_answers(engine, positions, monkeypatch):
    boards = stack_boards(position.board for position in positions)
    native = Evaluator(engine.weights).on_roll(boards)
    monkeypatch.setattr(network, "fastest_dtype", lambda: torch.float32)
    assert np.abs(Evaluator(engine.weights).on_roll(boards) - native).mean() < 5e-4


def test_the_shipped_weights_are_small():
    assert WEIGHTS.stat().st_size < 5_000_000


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
