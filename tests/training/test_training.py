import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import run, started, wait_until

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer, RandomPlayer
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation import network
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import load_weights
from barpoint.engine.rules.board import START, flip
from barpoint.engine.rules.plays import plays_for_all_rolls
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.engine.search.ranking import FULL_WIDTH
from barpoint.training import selfplay
from barpoint.training.growth import fit_to_recipe
from barpoint.training.learner import Learner
from barpoint.training.recipe import load_recipe
from barpoint.training.selfplay import self_play
from barpoint.training.soap import Soap
from barpoint.training.starts import starting_boards
from barpoint.training.tensors.evaluator import TensorEvaluator

SMALL = ["--set", "hidden=[48]", "--set", "tables=64"]


def progress_in(folder):
    return load_weights(folder / "weights.safetensors").training["progress"]


def test_the_baseline_recipe_learns_to_beat_random_play(tmp_path):
    result = run(
        "train", "baseline", "--out", tmp_path, "--games", 4000, "--workers", 1, *SMALL, "--set", "snapshot_games=3000"
    )
    assert result.exit_code == 0 and (tmp_path / "games-000003000.safetensors").exists()
    assert json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[-1])["games"] >= 4000
    players = EnginePlayer(Engine(tmp_path / "weights.safetensors"), 0, True), RandomPlayer(1)
    assert summarise(list(Runner(players, Conditions(100, 1), None).play()), False).estimates["win_rate"].low > 0.7

    plot = tmp_path / "curve.png"
    assert "\t3000\t" in run("bench", "curve", tmp_path, "--games", 4, "--plot", plot).stdout
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_killed_run_resumes(tmp_path):
    arguments = ["train", "baseline", "--out", tmp_path, *SMALL, "--checkpoint-seconds", 0]
    with started(*arguments, "--workers", 2):
        wait_until(lambda: (tmp_path / "weights.safetensors").exists() and progress_in(tmp_path)["games"] > 100)
    before = progress_in(tmp_path)
    result = run(*arguments, "--workers", 1, "--games", before["games"] + 1)
    assert f"at game {before['games']:,}" in result.stderr
    assert before["games"] < progress_in(tmp_path)["games"] < before["games"] + 200


@pytest.mark.parametrize("recipe", ["strong", "polish"])
def test_training_goes_on_from_the_shipped_weights(tmp_path, engine, positions, recipe):
    run("train", recipe, "--from", "shipped", "--out", tmp_path, "--games", 20, "--workers", 1, "--set", "tables=32")
    assert progress_in(tmp_path)["games"] >= engine.weights.training["progress"]["games"] + 20
    boards = stack_boards(position.board for position in positions)
    old, new = (Evaluator(w).on_roll(boards) for w in (engine.weights, load_weights(tmp_path / "weights.safetensors")))
    assert 0 < np.abs(old - new).mean() < 0.01


def test_a_student_learns_its_teachers_plays(tmp_path, engine, positions):
    small = ["--set", "hidden=[48]", "--set", "tables=128", "--set", "batch=128", "--set", "learning_rate=0.01"]
    arguments = ["train", "student", "--teacher", "shipped", "--out", tmp_path, "--workers", 1, *small]
    assert run(*arguments, "--set", "reuse=2", "--games", 600).exit_code == 0
    student = Engine(tmp_path / "weights.safetensors")
    assert student.weights.training["teacher"] == engine.weights.training and student.weights.policy

    rolled = [position for position in positions if position.dice]
    lost, lost_at_random = [], []
    for choice, hint in zip(student.choose(rolled, 0), engine.hints(rolled, 0), strict=True):
        losses = {play.board: hint.equity - play.equity for play in hint.plays} or {choice.board: 0}
        lost.append(losses[choice.board])
        lost_at_random.append(np.mean(list(losses.values())))
    assert np.mean(lost) < np.mean(lost_at_random) / 3


def test_a_teacher_shows_different_plays_with_their_own_outcomes(engine):
    recipe = replace(load_recipe("student"), turns_per_task=1, tables=50)
    experience = self_play(engine.weights, recipe, torch.tensor(START).repeat(50, 1), [1], "cpu")
    assert all(len(rivals.unique(dim=0)) == 4 for rivals in experience.afterstates)
    outcomes = Evaluator(engine.weights).afterstates(experience.afterstates.flatten(0, 1).numpy())
    np.testing.assert_allclose(experience.targets.flatten(0, 1), outcomes, atol=1e-6)


def test_soap_solves_a_problem_whose_inputs_are_too_alike_for_adam():
    torch.manual_seed(1)
    inputs = torch.randn(200, 12) @ torch.diag(torch.logspace(0, -2, 12)) @ torch.linalg.qr(torch.randn(12, 12)).Q
    targets = inputs @ torch.randn(12, 12)
    errors = []
    for make in (lambda weight, rate: Soap([weight], rate, 0), lambda weight, rate: torch.optim.Adam([weight], rate)):
        weight, rate = torch.zeros(12, 12, requires_grad=True), torch.tensor(0.05)
        optimiser = make(weight, rate)
        for step in range(1, 600):
            weight.grad = None
            batch = torch.randint(200, (8,))
            (inputs @ weight - targets)[batch].square().mean().backward()
            optimiser.step()
            if isinstance(optimiser, Soap):
                optimiser.turn_bases(step)
            rate *= 0.997
        errors.append((inputs @ weight - targets).square().mean().item())
    assert errors[0] < errors[1] / 10


@pytest.mark.parametrize("on_the_twin", [False, True])
def test_exact_targets_are_the_one_ply_evaluation(engine, positions, monkeypatch, on_the_twin):
    # The engine and the twin add up a layer in different orders, which shows in bfloat16.
    monkeypatch.setattr(network, "fastest_dtype", lambda: torch.float32)
    engine = Engine(engine.weights)
    if on_the_twin:
        twin = TensorEvaluator(engine.weights, "cpu", torch.float32, True)
        monkeypatch.setattr(selfplay, "evaluator_on", lambda *_: twin)
    asked = [Position(position.board, jacoby=False) for position in positions[:40]]
    asked = [p for p in asked if not Evaluator(engine.weights).is_exact(flip(p.points[None]))[0]]
    recipe = replace(load_recipe("strong"), td_lambda=0, turns_per_task=2, least_share=0)
    experience = self_play(engine.weights, recipe, torch.tensor(stack_boards(p.board for p in asked)), [1], "cpu")
    expected = [-hint.equity for hint in engine.with_effort(FULL_WIDTH).hints(asked, 1, cubeless=True)]
    assert cubeless_equity(experience.targets[: len(asked), 0].numpy()) == pytest.approx(expected, abs=0.0005)


def test_a_rival_is_another_play_and_its_target_differs_as_at_one_ply(engine):
    tables, recipe = 30, replace(load_recipe("polish"), td_lambda=1, turns_per_task=5, least_share=0)
    experience = self_play(engine.weights, recipe, torch.tensor(START).repeat(tables, 1), [1], "cpu")
    openings = experience.afterstates[tables : 2 * tables].numpy()
    assert (openings[:, 0] != openings[:, 1]).any(axis=1).all()
    after_each_roll = plays_for_all_rolls(START[None])
    for pair in openings:
        made, rival = (set(after_each_roll.turn[(after_each_roll.boards == board).all(axis=1)]) for board in pair)
        assert made & rival

    asked = [Position(board.tobytes(), jacoby=False) for board in flip(openings.reshape(2 * tables, -1))]
    hints = engine.with_effort(FULL_WIDTH).hints(asked, 1, cubeless=True)
    one_ply = -np.array([hint.equity for hint in hints]).reshape(tables, 2)
    surprises = cubeless_equity(experience.targets[tables : 2 * tables].numpy()) - one_ply
    assert surprises[:, 0] == pytest.approx(surprises[:, 1], abs=0.0005) and surprises.std() > 0.002


def test_sampled_targets_with_lambda_1_are_the_result_of_the_game(engine):
    recipe = replace(load_recipe("baseline"), td_lambda=1, epsilon=0, turns_per_task=200)
    experience = self_play(engine.weights, recipe, torch.tensor(START[None]), [1], "cpu")
    first, second = cubeless_equity(experience.targets[:2, 0].numpy())
    assert experience.targets[0].max() == pytest.approx(1, abs=1e-4) and first == pytest.approx(-second, abs=1e-4)


def test_unusual_starts_are_legal_and_varied():
    boards = starting_boards(np.random.default_rng(2), 1000, 1)
    assert (np.maximum(boards, 0).sum(axis=1) == 15).all() and (np.minimum(boards, 0).sum(axis=1) == -15).all()
    assert len({Position(bytes(board)).check().board for board in boards}) > 990


def test_a_widened_and_deepened_network_plays_as_before(engine, positions):
    wider = (*(size + 16 for size in engine.weights.value.hidden_sizes), 200)
    grown = fit_to_recipe(engine.weights, replace(load_recipe("strong"), hidden=wider))
    boards = stack_boards(position.board for position in positions)
    np.testing.assert_allclose(Evaluator(grown).on_roll(boards), Evaluator(engine.weights).on_roll(boards), atol=0.005)


def test_a_loss_that_is_not_finite_halts_the_run():
    recipe, rng = replace(load_recipe("baseline"), hidden=(8,), batch=64, turns_per_task=2), np.random.default_rng(3)
    weights = fit_to_recipe(None, recipe)
    experience = self_play(weights, recipe, torch.tensor(START).repeat(64, 1), [1], "cpu")
    experience.targets[:] = np.nan
    with pytest.raises(BarpointError, match="no longer finite"):
        Learner(weights, recipe, rng, "cpu").learn(experience, 0.001, 128)
    assert all(torch.isfinite(parameter).all() for parameter in weights.value.parameters())


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nonesuch"], "baseline, polish, strong, student, teacher are built in"),
        (["--set", "td_lambda=2"], "between 0 and 1"),
        (["--set", "lambda=0"], "no setting 'lambda'"),
        (["--set", "hidden=12"], "layer sizes"),
        (["--set", "games"], "not a TOML setting"),
        (["baseline", "--from", "shipped"], "kept or widened"),
        (["baseline", "--set", "rivals=true"], "needs targets"),
        (["student"], "go together"),
        (["--teacher", "shipped"], "go together"),
        (["--device", "abacus"], "cannot use the device"),
    ],
)
def test_bad_settings_are_refused(tmp_path, arguments, reason):
    result = run("train", *arguments, "--out", tmp_path)
    assert result.exit_code == 1 and reason in result.stderr and not any(tmp_path.iterdir())
