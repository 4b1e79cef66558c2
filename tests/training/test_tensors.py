"""The trainer's torch twin of the engine, on a GPU if there is one."""

import numpy as np
import pytest
import torch
from support import Unrounded

from barpoint.data import WEIGHTS
from barpoint.engine.evaluation import evaluator, features
from barpoint.engine.evaluation.weights import load_weights
from barpoint.engine.rules.board import flip
from barpoint.engine.rules.dice import ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import legal_plays
from barpoint.training.devices import EngineEvaluator, choose_device
from barpoint.training.starts import starting_boards
from barpoint.training.tensors import features as tensor_features
from barpoint.training.tensors.evaluator import TensorEvaluator

DEVICE = choose_device("auto")


@pytest.fixture(scope="module")
def boards():
    """Every turn of some random games, from all kinds of start to the last checker."""
    rng = np.random.default_rng(5)
    live, seen = starting_boards(rng, 40, 0.7), []
    while len(live):
        seen.append(live)
        plays = legal_plays(live, ROLLS[rng.integers(ROLL_COUNT, size=len(live))])
        plays = plays.take(rng.permutation(len(plays)))
        played = plays.boards[np.unique(plays.turn, return_index=True)[1]]
        live = flip(played[played[:, 26] < 15])
    return torch.from_numpy(np.concatenate(seen))


@pytest.fixture
def evaluators(monkeypatch):
    monkeypatch.setattr(evaluator, "with_torch", Unrounded)
    weights = load_weights(WEIGHTS)
    return EngineEvaluator(weights, True), TensorEvaluator(weights, DEVICE, torch.float32, True)


def in_order(plays, chances):
    columns = [column.cpu().numpy() for column in (*plays, chances)]
    order = np.lexsort((columns[2], columns[1]))
    return [column[order] for column in columns]


@pytest.mark.parametrize("inputs", features.SUMMARY_SIZES)
def test_inputs_are_the_engines(boards, inputs):
    twin = tensor_features.encode(boards.to(DEVICE), inputs, torch.float32).cpu()
    torch.testing.assert_close(twin, torch.from_numpy(features.encode(boards.numpy(), inputs)))


def test_plays_and_their_outcomes_are_the_engines(boards, evaluators):
    engine, twin = evaluators
    rolls = torch.arange(len(boards)) % ROLL_COUNT
    expected = in_order(*engine.plays_of(boards, rolls))
    for found, wanted in zip(in_order(*twin.plays_of(boards.to(DEVICE), rolls.to(DEVICE))), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-4)
    assert torch.equal(twin.is_exact(boards.to(DEVICE)).cpu(), engine.is_exact(boards))


def test_pruning_keeps_the_same_plays(boards, evaluators):
    engine, twin = evaluators
    asked = boards[~engine.is_exact(boards)][::10]
    kept = [
        set(zip(plays.turn.tolist(), plays.paths.tolist(), strict=True))
        for plays, _ in (engine.likely_plays(asked, 0.1), twin.likely_plays(asked.to(DEVICE), 0.1))
    ]
    # Rounding may settle a play on the threshold either way.
    assert len(kept[0] ^ kept[1]) < len(kept[0]) / 1000
