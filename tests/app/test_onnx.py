import re
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from support import FIXTURES, ROOT, position_with, run

from barpoint.api import Engine, board_array
from barpoint.engine.rules.board import is_race, with_trays

BEAR_OFFS = [position_with({2: 2, 5: 1}, {1: 3, 4: 1}), position_with({1: 2, 2: 3}, {6: 15})]


def in_onnxruntime(path, engine, boards):
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(["probabilities"], engine.network_inputs(boards))[0]


@pytest.mark.parametrize("weights", [None, FIXTURES / "format-1.safetensors", FIXTURES / "format-2.safetensors"])
def test_onnxruntime_gets_the_engines_probabilities(tmp_path, positions, weights):
    assert run("export-onnx", tmp_path / "b.onnx", *(["--weights", weights] if weights else [])).exit_code == 0
    engine, boards = Engine(weights), board_array([*positions, *BEAR_OFFS, *(b.with_on_roll(0) for b in BEAR_OFFS)])
    apart = abs(in_onnxruntime(tmp_path / "b.onnx", engine, boards) - engine.evaluate(boards).probabilities)
    # The engine rounds to bfloat16 where there is contact.
    assert apart.mean() < 0.0005 and apart.max() < 0.01
    if "race_value" in engine.weights.networks:
        assert apart[is_race(with_trays(boards))].max() < 1e-5


def test_the_manuals_example_and_the_small_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/onnx.md").read_text("utf-8"), re.S)
    found = []
    for options in ([], ["--small"]):
        assert run("export-onnx", "barpoint.onnx", *options).exit_code == 0
        exec(example, names := {})
        found.append(names["probabilities"])
    assert 0 < np.abs(found[0] - found[1]).max() < 0.02
    assert b"Columns 0 to 191 go through" in (tmp_path / "barpoint.onnx").read_bytes()


def test_it_keeps_other_files_and_names_the_extra(tmp_path, monkeypatch):
    (tmp_path / "mine.onnx").write_text("my model")
    assert "--force" in run("export-onnx", tmp_path / "mine.onnx").stderr
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "barpoint.protocol.onnx_file")
    assert '".[onnx]"' in run("export-onnx", tmp_path / "new.onnx").stderr
