import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import FIXTURES, Unrounded, run, started, wait_until

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer, RandomPlayer
from barpoint.engine import engine as engine_module
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation import evaluator
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import START, flip
from barpoint.engine.rules.plays import plays_for_all_rolls
from barpoint.engine.rules.position import Position, stack_boards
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
    players = EnginePlayer(Engine(tmp_path / "weights.safetensors"), at_plies(0), True), RandomPlayer(1)
    assert summarise(list(Runner(players, Conditions(100, 1), None).play()), False).estimates["win_rate"].low > 0.7

    plot = tmp_path / "curve.png"
    assert "\t3000\t" in run("bench", "curve", tmp_path, "--games", 4, "--plot", plot).stdout
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_killed_run_resumes(tmp_path):
    arguments = ["train", "baseline", "--out", tmp_path, *SMALL, "--checkpoint-seconds", 0]
    with started(*arguments, "--workers", 2):
        wait_until(lambda: (tmp_path / "weights.safetensors").exists() and progress_in(tmp_path)["games"] > 100)
        assert "another run is writing" in run(*arguments).stderr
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


def test_a_format_1_recipe_carries_on_from_larger_weights_and_keeps_their_other_networks(tmp_path, engine):
    arguments = ["--from", "shipped", "--out", tmp_path, "--games", 1, "--workers", 1, "--set", "tables=16"]
    assert "larger than the recipe's" in run("train", FIXTURES / "format-1-recipe.toml", *arguments).stderr
    trained = load_weights(tmp_path / "weights.safetensors").networks
    sizes = [
        {role: each.hidden_sizes for role, each in networks.items()} for networks in (trained, engine.weights.networks)
    ]
    assert sizes[0] == sizes[1]


def test_a_format_1_checkpoint_resumes(tmp_path):
    shutil.copy(FIXTURES / "format-1-checkpoint.safetensors", tmp_path / "weights.safetensors")
    games = progress_in(tmp_path)["run_games"]
    small = ["--set", "hidden=[4]", "--set", "tables=16", "--workers", 1]
    result = run("train", "baseline", "--out", tmp_path, "--games", games + 1, *small)
    assert result.exit_code == 0 and f"at game {games}" in result.stderr and progress_in(tmp_path)["run_games"] > games


def test_a_run_keeps_its_recipe_and_its_origin_unless_forced(tmp_path):
    arguments = ["train", "baseline", "--out", tmp_path, "--games", 1, "--workers", 1, *SMALL]
    run(*arguments)
    before = (tmp_path / "weights.safetensors").read_bytes()
    for change, reason in [(["--set", "hidden=[64]"], "hidden from [48] to [64]"), (["--from", "shipped"], "--from")]:
        result = run(*arguments, *change)
        assert result.exit_code == 1 and reason in result.stderr
        assert (tmp_path / "weights.safetensors").read_bytes() == before
    assert "Changing hidden" in run(*arguments, "--set", "hidden=[64]", "--force").stderr
    assert load_weights(tmp_path / "weights.safetensors").networks["value"].hidden_sizes == (64,)
    assert (tmp_path / "before-change-1.safetensors").read_bytes() == before


def test_a_student_learns_its_teachers_plays(tmp_path, engine, positions):
    small = ["--set", "hidden=[48]", "--set", "tables=128", "--set", "batch=128", "--set", "learning_rate=0.01"]
    arguments = ["train", "student", "--teacher", "shipped", "--out", tmp_path, "--workers", 1, *small]
    assert run(*arguments, "--set", "reuse=2", "--games", 600).exit_code == 0
    student = Engine(tmp_path / "weights.safetensors")
    assert student.weights.training["teacher"] == engine.weights.training
    assert student.weights.networks.keys() == engine.weights.networks.keys()

    rolled = [position for position in positions if position.dice]
    lost, lost_at_random = [], []
    for choice, hint in zip(student.choose(rolled, at_plies(0)), engine.hints(rolled, 0), strict=True):
        losses = {play.board: hint.equity - play.equity for play in hint.plays} or {choice.board: 0}
        lost.append(losses[choice.board])
        lost_at_random.append(np.mean(list(losses.values())))
    assert np.mean(lost) < np.mean(lost_at_random) / 3


def test_a_teacher_shows_different_plays_with_their_own_outcomes(engine):
    recipe = replace(load_recipe("student"), turns_per_task=1, tables=50)
    experience = self_play(engine.weights, recipe, torch.tensor(START).repeat(50, 1), [1], "cpu")
    assert all(len(rivals.unique(dim=0)) == 4 for rivals in experience.examples["value"].inputs)
    outcomes = Evaluator(engine.weights).afterstates(experience.examples["value"].inputs.flatten(0, 1).numpy())
    np.testing.assert_allclose(experience.examples["value"].targets.flatten(0, 1), outcomes, atol=1e-6)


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
    for module in (evaluator, engine_module):
        monkeypatch.setattr(module, "with_torch", Unrounded)
    engine = Engine(engine.weights)
    if on_the_twin:
        twin = TensorEvaluator(engine.weights, "cpu", torch.float32, True)
        monkeypatch.setattr(selfplay, "evaluator_on", lambda *_: twin)
    asked = [Position(position.board, jacoby=False) for position in positions[:40]]
    asked = [p for p in asked if not Evaluator(engine.weights).is_exact(flip(p.points[None]))[0]]
    recipe = replace(load_recipe("strong"), td_lambda=0, turns_per_task=2, least_share=0, hunting_share=0)
    experience = self_play(engine.weights, recipe, torch.tensor(stack_boards(p.board for p in asked)), [1], "cpu")
    expected = [-hint.equity for hint in engine.hints(asked, cubeless=True, effort=at_plies(1).full_width())]
    assert cubeless_equity(experience.examples["value"].targets[: len(asked), 0].numpy()) == pytest.approx(
        expected, abs=0.0005
    )


def test_a_rival_is_another_play_and_its_target_differs_as_at_one_ply(engine):
    tables, recipe = (
        30,
        replace(
            load_recipe("polish"), td_lambda=1, turns_per_task=5, least_share=0, hunting_share=0, full_width_share=1
        ),
    )
    experience = self_play(engine.weights, recipe, torch.tensor(START).repeat(tables, 1), [1], "cpu")
    openings = experience.examples["value"].inputs[tables : 2 * tables].numpy()
    assert (openings[:, 0] != openings[:, 1]).any(axis=1).all()
    after_each_roll = plays_for_all_rolls(START[None])
    for pair in openings:
        made, rival = (set(after_each_roll.turn[(after_each_roll.boards == board).all(axis=1)]) for board in pair)
        assert made & rival

    asked = [Position(board.tobytes(), jacoby=False) for board in flip(openings.reshape(2 * tables, -1))]
    hints = engine.hints(asked, cubeless=True, effort=at_plies(1).full_width())
    one_ply = -np.array([hint.equity for hint in hints]).reshape(tables, 2)
    surprises = cubeless_equity(experience.examples["value"].targets[tables : 2 * tables].numpy()) - one_ply
    assert surprises[:, 0] == pytest.approx(surprises[:, 1], abs=0.0005) and surprises.std() > 0.002


def test_sampled_targets_with_lambda_1_are_the_result_of_the_game(engine):
    recipe = replace(load_recipe("baseline"), td_lambda=1, epsilon=0, turns_per_task=200)
    # With a network for races, a game would end where its race begins.
    experience = self_play(
        Weights({"value": engine.weights.networks["value"]}), recipe, torch.tensor(START[None]), [1], "cpu"
    )
    first, second = cubeless_equity(experience.examples["value"].targets[:2, 0].numpy())
    assert experience.examples["value"].targets[0].max() == pytest.approx(1, abs=1e-4) and first == pytest.approx(
        -second, abs=1e-4
    )


def test_unusual_starts_are_legal_and_varied():
    boards = starting_boards(np.random.default_rng(2), 1000, 1)
    assert (np.maximum(boards, 0).sum(axis=1) == 15).all() and (np.minimum(boards, 0).sum(axis=1) == -15).all()
    assert len({Position(bytes(board)).check().board for board in boards}) > 990


def test_a_widened_and_deepened_network_plays_as_before(engine, positions):
    wider = (*(size + 16 for size in engine.weights.networks["value"].hidden_sizes), 200)
    recipe = replace(load_recipe("strong"), hidden=wider)
    grown = Weights(fit_to_recipe(engine.weights.networks, recipe, np.random.default_rng(1)))
    assert grown.networks["value"].hidden_sizes == wider
    boards = stack_boards(position.board for position in positions)
    np.testing.assert_allclose(Evaluator(grown).on_roll(boards), Evaluator(engine.weights).on_roll(boards), atol=0.005)


def test_a_loss_that_is_not_finite_halts_the_run():
    recipe, rng = replace(load_recipe("baseline"), hidden=(8,), batch=64, turns_per_task=2), np.random.default_rng(3)
    weights = Weights(fit_to_recipe({}, recipe, rng))
    experience = self_play(weights, recipe, torch.tensor(START).repeat(64, 1), [1], "cpu")
    experience.examples["value"].targets[:] = np.nan
    learner = Learner(weights.networks, 0, recipe, rng, "cpu")
    learner.learn(experience, 0.001)
    with pytest.raises(BarpointError, match="no longer finite"):
        learner.networks()
    assert all(np.isfinite(layer.weight).all() for layer in weights.networks["value"].layers)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nonesuch"], "baseline, cube, polish, race, strong, student, teacher are built in"),
        (["--set", "td_lambda=2"], "between 0 and 1"),
        (["--set", "lambda=0"], "no setting 'lambda'"),
        (["--set", "hidden=12"], "layer sizes"),
        (["--set", "games"], "not a TOML setting"),
        (["baseline", "--from", "shipped"], "has tactical inputs"),
        (["cube"], "give --from"),
        (["baseline", "--set", "learns='race'"], "needs targets"),
        (["baseline", "--set", "rivals=true"], "needs targets"),
        (["student"], "go together"),
        (["--teacher", "shipped"], "go together"),
        (["--device", "abacus"], "cannot use the device"),
    ],
)
def test_bad_settings_are_refused(tmp_path, arguments, reason):
    result = run("train", *arguments, "--out", tmp_path)
    assert result.exit_code == 1 and reason in result.stderr and not any(tmp_path.iterdir())
