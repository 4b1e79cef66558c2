"""Whole runs: learning, stopping, resuming, and what is refused."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import FIXTURES, run, started, wait_until

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer, RandomPlayer
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.weights import Weights, load_weights, tensor_shapes
from barpoint.engine.rules.board import make_board
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.workers.pool import INLINE
from barpoint.training.growth import fit_to_recipe
from barpoint.training.recipe import load_recipe
from barpoint.training.run_folder import RunFolder
from barpoint.training.trainer import Trainer

SMALL = ["--set", "hidden=[48]", "--set", "tables=64"]
SMALL_GATED = ("hidden=[16]", "blocks=[8]", "policy_hidden=[16]", "policy_blocks=[8]", "tables=4", "turns_per_task=6")


def progress_in(folder):
    return load_weights(folder / "weights.safetensors").training["progress"]


def test_the_baseline_recipe_learns_to_beat_random_play(tmp_path):
    result = run(
        "train", "baseline", "--out", tmp_path, "--games", 1800, "--workers", 1, *SMALL, "--set", "snapshot_games=1500"
    )
    assert result.exit_code == 0 and (tmp_path / "games-000001500.safetensors").exists()
    assert json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[-1])["games"] >= 1800
    players = EnginePlayer(Engine(tmp_path / "weights.safetensors"), at_plies(0), True), RandomPlayer(1)
    assert summarise(list(Runner(players, Conditions(100, 1), None).play()), False).estimates["win_rate"].low > 0.7

    plot = tmp_path / "curve.png"
    assert "\t1500\t" in run("bench", "curve", tmp_path, "--games", 4, "--plot", plot).stdout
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


def train_for(tasks, recipe, folder, teacher):
    """Stops as Ctrl-C would. Returns what the trainer had to say."""
    countdown, notes = iter(range(tasks - 1)), []

    def on_progress(_):
        if next(countdown, None) is None:
            raise KeyboardInterrupt

    trainer = Trainer(recipe, RunFolder(folder), None, teacher, seed=1, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        trainer.run(INLINE, notes.append, on_progress, lambda _: None, checkpoint_seconds=1000)
    return "\n".join(notes)


@pytest.mark.parametrize("optimiser", ["soap", "adam"])
def test_a_stopped_run_ends_with_the_very_weights_of_an_unbroken_one(tmp_path, engine, optimiser):
    recipe = replace(load_recipe("gated", SMALL_GATED), optimiser=optimiser, batch=16, buffer=40)
    unbroken, stopped, without_state = (tmp_path / name for name in ("unbroken", "stopped", "without-state"))
    train_for(5, recipe, unbroken, engine.weights)
    train_for(3, recipe, stopped, engine.weights)
    shutil.copytree(stopped, without_state, ignore=shutil.ignore_patterns("state-*"))
    [state] = stopped.glob("state-*")
    backup = shutil.copy(state, state.with_stem(f"{state.stem} copy"))
    assert "afresh" not in train_for(2, recipe, stopped, engine.weights)
    assert "afresh" in train_for(2, recipe, without_state, engine.weights)

    whole, resumed, restarted = (
        RunFolder(each).checkpoint().fingerprint for each in (unbroken, stopped, without_state)
    )
    assert whole == resumed != restarted
    assert len(set(stopped.glob("state*")) - {backup}) == 1 and backup.exists()


def test_a_damaged_state_is_refused_and_the_weights_are_kept(tmp_path):
    arguments = ["train", "baseline", "--out", tmp_path, "--workers", 1, *SMALL, "--games"]
    run(*arguments, 1)
    [state], weights = tmp_path.glob("state-*"), (tmp_path / "weights.safetensors").read_bytes()
    whole, middle = state.read_bytes(), state.stat().st_size // 2
    for damaged in (whole[:-1000], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
        state.write_bytes(damaged)
        assert "is damaged; remove it" in run(*arguments, 500).stderr
    assert (tmp_path / "weights.safetensors").read_bytes() == weights


def test_a_teacher_is_needed_only_until_its_games_are_over(tmp_path, engine):
    settings = [word for setting in (*SMALL_GATED, "teacher_games=1") for word in ("--set", setting)]
    arguments = ["train", "gated", "--out", tmp_path, "--workers", 1, *settings, "--games"]
    run(*arguments, 1, "--teacher", "shipped")
    assert run(*arguments, progress_in(tmp_path)["games"] + 1).exit_code == 0
    student = load_weights(tmp_path / "weights.safetensors")
    assert student.networks.keys() == engine.weights.networks.keys() - {"small_value"}
    assert student.networks["value"].block_sizes == student.networks["policy"].block_sizes == (8,)
    assert student.training["teacher"] == engine.weights.training


def test_a_loss_that_is_not_finite_halts_the_run_and_spares_its_checkpoint(tmp_path):
    arguments = ["train", "baseline", "--out", tmp_path, "--workers", 1, *SMALL, "--games"]
    run(*arguments, 1)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert "no longer finite" in run(*arguments, 5000, "--set", "learning_rate=1e30", "--force").stderr
    assert {name: (tmp_path / name).read_bytes() for name in before} == before


@pytest.mark.parametrize("recipe", ["strong", "polish"])
def test_training_goes_on_from_the_shipped_weights(tmp_path, engine, positions, recipe):
    small = ["--set", "tables=16", "--set", "buffer=2000", "--set", "batch=500"]
    run("train", recipe, "--from", "shipped", "--out", tmp_path, "--games", 8, "--workers", 1, *small)
    assert progress_in(tmp_path)["games"] >= engine.weights.training["progress"]["games"] + 8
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
    del sizes[1]["small_value"]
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
    notes = run(*arguments, "--set", "hidden=[64]", "--force").stderr
    assert "Changing hidden" in notes and "start afresh" in notes
    assert load_weights(tmp_path / "weights.safetensors").networks["value"].hidden_sizes == (64,)
    assert (tmp_path / "before-change-1.safetensors").read_bytes() == before
    notes = run(*arguments, "--set", "hidden=[64]", "--set", "tables=32", "--set", "buffer=500", "--force").stderr
    assert "Changing buffer" in notes and "start afresh" not in notes


def test_a_student_learns_its_teachers_plays(tmp_path, engine, positions):
    small = ["--set", "hidden=[48]", "--set", "tables=128", "--set", "batch=128", "--set", "learning_rate=0.01"]
    arguments = ["train", "student", "--teacher", "shipped", "--out", tmp_path, "--workers", 1, *small]
    assert run(*arguments, "--set", "reuse=3", "--games", 160).exit_code == 0
    student = Engine(tmp_path / "weights.safetensors")
    assert student.weights.training["teacher"] == engine.weights.training
    assert student.weights.networks.keys() == engine.weights.networks.keys() - {"small_value"}

    rolled = [position for position in positions if position.dice]
    lost, lost_at_random = [], []
    for choice, hint in zip(student.choose(rolled, at_plies(0)), engine.hints(rolled, 0), strict=True):
        losses = {play.board: hint.equity - play.equity for play in hint.plays} or {choice.board: 0}
        lost.append(losses[choice.board])
        lost_at_random.append(np.mean(list(losses.values())))
    assert np.mean(lost) < np.mean(lost_at_random) / 5


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["nonesuch"], "baseline, cube, gated, polish, race, race-cube, small, strong, student, teacher are built in"),
        (["--set", "td_lambda=2"], "between 0 and 1"),
        (["--set", "lambda=0"], "no setting 'lambda'"),
        (["--set", "hidden=12"], "layer sizes"),
        (["--set", "games"], "not a TOML setting"),
        (["baseline", "--from", "shipped"], "has tactical inputs"),
        (["cube"], "give --from"),
        (["baseline", "--set", "learns='race'"], "needs targets"),
        (["baseline", "--set", "rivals=true"], "needs targets"),
        (["student"], "give --teacher FILE"),
        (["--teacher", "shipped"], "--teacher is for a recipe with"),
        (["gated"], "or --set teacher_games=0"),
        (["gated", "--set", "hidden=[8, 8]"], "exactly one layer"),
        (
            ["gated", "--set", "teacher_games=0", "--from", FIXTURES / "format-2.safetensors"],
            "cannot grow into a gated",
        ),
        (["--device", "abacus"], "cannot use the device"),
    ],
)
def test_bad_settings_are_refused(tmp_path, arguments, reason):
    result = run("train", *arguments, "--out", tmp_path)
    assert result.exit_code == 1 and reason in result.stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("recipe", "roles"), [("small", {"small_value", "policy"}), ("race-cube", {"race_cube"})])
def test_a_recipe_for_some_networks_leaves_the_others_alone(tmp_path, engine, recipe, roles):
    settings = [f"--set={each}" for each in ("tables=32", "turns_per_task=6", "batch=16", "buffer=64", "reuse=1")]
    result = run("train", recipe, "--from", "shipped", "--out", tmp_path, "--games", 1, "--workers", 1, *settings)
    trained = load_weights(tmp_path / "weights.safetensors")
    changed = {
        name
        for name, network in engine.weights.networks.items()
        if not np.array_equal(network.output.weight, trained.networks[name].output.weight)
    }
    assert (result.exit_code, changed, trained.error_model) == (0, roles, None)


def test_training_the_value_network_drops_the_small_one_that_imitated_it(engine):
    networks = fit_to_recipe(engine.weights.networks, load_recipe("gated"), np.random.default_rng(1))
    assert engine.weights.networks.keys() - networks.keys() == {"small_value"}


def test_a_tower_of_checkers_cannot_overflow_a_gated_network():
    shapes = tensor_shapes("value", "tactical", [16], [16] * 12)
    huge = Network.from_tensors("tactical", {name: np.ones(shape, np.float32) for name, shape in shapes.items()})
    assert np.isfinite(Evaluator(Weights({"value": huge})).on_roll(make_board({24: 15}, {24: 15})[None])).all()
