"""The torch side of training: networks, their growth, the losses, the buffer and the optimiser."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import FIXTURES, unrounded

from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.features import encode
from barpoint.engine.evaluation.inference import Inference
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import START, is_race
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.position import stack_boards
from barpoint.training.growth import fit_to_recipe
from barpoint.training.learner import Learner
from barpoint.training.perceptron import Perceptron
from barpoint.training.policy_targets import policy_examples
from barpoint.training.recipe import load_recipe
from barpoint.training.replay import ReplayBuffer
from barpoint.training.soap import Soap
from barpoint.training.turn_search import search_thrown_roll

PLAIN, GATED = (FIXTURES / f"format-{version}.safetensors" for version in (2, 3))
TINY = replace(
    load_recipe("gated"), hidden=(16,), blocks=(8,), policy_hidden=(32,), policy_blocks=(16,), averaging=0.95
)


@pytest.fixture
def boards(positions):
    boards = stack_boards(position.board for position in positions[:200])
    return boards[~is_race(boards)]


def new_learner(role, recipe=TINY):
    return Learner(role, fit_to_recipe({}, recipe, np.random.default_rng(1))[role], 0, recipe, "cpu")


@pytest.mark.parametrize("file", [PLAIN, GATED])
def test_the_learner_runs_the_network_that_the_engine_does(file, boards):
    weights = load_weights(file)
    network = weights.networks["policy"]
    encoded = encode(boards, network.inputs)
    learned = Perceptron(network, torch.float32)(torch.from_numpy(encoded)).main.detach()
    with unrounded():
        np.testing.assert_allclose(learned, Inference(network).on_inputs(encoded), atol=1e-4)
        np.testing.assert_allclose(learned, Evaluator(weights, False).policy.view_of(boards).slot_worths, atol=1e-4)


@pytest.mark.parametrize(("file", "hidden", "blocks"), [(PLAIN, (40, 40, 50), ()), (GATED, (40,), (20, 24, 8))])
def test_a_widened_and_deepened_network_plays_as_before(boards, file, hidden, blocks):
    old = load_weights(file)
    recipe = replace(load_recipe("strong"), hidden=hidden, blocks=blocks)
    grown = Weights(fit_to_recipe(old.networks, recipe, np.random.default_rng(1)))
    assert (grown.networks["value"].hidden_sizes, grown.networks["value"].block_sizes) == (hidden, blocks)
    with unrounded():
        before, after = (Evaluator(weights).on_roll(boards) for weights in (old, grown))
    np.testing.assert_allclose(after, before, atol=1e-5)


def test_rare_large_corrections_count_in_full_and_the_network_learns_to_expect_them():
    """Damping each error by its own size would settle near the usual target, 0, and not at the mean."""
    wins = np.where(np.arange(40) % 10, 0.5, 0.9).astype(np.float32)
    outcomes = np.zeros((40, 1, 6), np.float32)
    outcomes[:, 0, 0], outcomes[:, 0, 3] = wins, 1 - wins
    learner, batch = new_learner("value"), {"afterstates": np.tile(START, (40, 1, 1)), "outcomes": outcomes}
    for step in range(400):
        learner.step(batch, 0.01 * (1 - step / 400))
    network, equities = learner.network(), 2 * wins - 1
    learned = cubeless_equity(Evaluator(Weights({"value": network})).afterstates(START[None]))
    assert learned == pytest.approx(equities.mean(), abs=0.01)
    estimate = Perceptron(network, torch.float32)(torch.from_numpy(encode(START[None], "tactical"))).log_error.exp()
    assert estimate.item() == pytest.approx(np.abs(equities - equities.mean()).mean(), rel=0.15)


def test_one_spoiled_batch_does_no_lasting_harm(engine, boards):
    outcomes = Evaluator(engine.weights).afterstates(boards)[:, None]
    errors = []
    for factor in (1, 1e6, np.nan):
        learner = new_learner("value")
        for step in range(150):
            spoiled = outcomes * np.float32(factor if step == 20 else 1)
            error = learner.step({"afterstates": boards[:, None], "outcomes": spoiled}, 0.005)
        errors.append(error)
    assert max(errors[1:]) < 1.5 * errors[0]


def test_the_policy_learns_to_favour_the_best_plays(engine, boards):
    searched = search_thrown_roll(Evaluator(engine.weights), boards, np.arange(len(boards)) % ROLL_COUNT)
    learner, batch = new_learner("policy"), policy_examples(boards, searched, "contact")
    for _ in range(200):
        learner.step(batch, 0.005)
    view = Evaluator(Weights({"policy": learner.network()})).policy.view_of(batch["boards"])
    rows = np.repeat(np.arange(len(batch["boards"])), batch["paths"].shape[1])
    scores = view.scores(rows, batch["paths"].view(np.uint64).ravel()).reshape(batch["paths"].shape)
    favourites = np.where(batch["paths"] != 0, scores, -np.inf).argmax(axis=1)
    assert (favourites == batch["shares"].argmax(axis=1)).mean() > 0.8


def test_the_buffer_draws_only_recent_examples_and_says_when_it_has_too_few():
    rng, young, trained = np.random.default_rng(1), ReplayBuffer(30, seen_before=0), ReplayBuffer(30, seen_before=1000)
    for first in range(0, 80, 8):
        young.add({"number": np.arange(first, first + 8)})
    assert set(young.sample(500, rng)["number"]) == set(range(60, 80)) and young.fullness == 1
    assert young.contents()["number"].tolist() == list(range(50, 80))
    trained.add({"number": np.arange(6)})
    assert set(trained.sample(100, rng)["number"]) == set(range(6)) and trained.fullness == 0.2


def test_soap_solves_a_problem_whose_inputs_are_too_alike_for_adam():
    torch.manual_seed(1)
    inputs = torch.randn(200, 12) @ torch.diag(torch.logspace(0, -2, 12)) @ torch.linalg.qr(torch.randn(12, 12)).Q
    targets = inputs @ torch.randn(12, 12)
    errors = []
    for kind in (Soap, torch.optim.Adam):
        weight = torch.zeros(12, 12, requires_grad=True)
        optimiser = kind([weight], lr=0.05, weight_decay=0)
        for _ in range(600):
            optimiser.zero_grad()
            batch = torch.randint(200, (8,))
            (inputs @ weight - targets)[batch].square().mean().backward()
            optimiser.step()
            optimiser.param_groups[0]["lr"] *= 0.997
        errors.append((inputs @ weight - targets).square().mean().item())
    assert errors[0] < errors[1] / 10
