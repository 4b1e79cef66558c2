"""The recipes for races and the cube, and the hunt for blind spots."""

from dataclasses import replace

import numpy as np
import pytest
from support import run

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import START, is_race
from barpoint.engine.rules.dice import ROLL_COUNT, mean_over_rolls
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.engine.search.best_plays import best_plays
from barpoint.protocol.ids.pasted import read_position
from barpoint.training.cube_play import cube_play, random_score, search_with_cubes
from barpoint.training.hunt import hunt_on
from barpoint.training.random_boards import mutated, random_boards
from barpoint.training.recipe import load_recipe
from barpoint.training.run_folder import save_weights
from barpoint.training.selfplay import self_play
from barpoint.training.starts import starting_boards


def without(engine, word):
    return Weights({role: network for role, network in engine.weights.networks.items() if word not in role})


def test_the_cube_recipe_learns_that_the_formula_undervalues_an_opening_lead(tmp_path, engine):
    save_weights(without(engine, "cube"), start := tmp_path / "start.safetensors")
    small = [f"--set={each}" for each in ("tables=96", "batch=256", "hidden=[16]", "unusual_starts=0", "reuse=16")]
    run("train", "cube", "--from", start, "--out", tmp_path, "--games", 120, "--workers", 1, *small)
    trained = load_weights(tmp_path / "weights.safetensors")
    assert np.array_equal(trained.networks["value"].output.weight, engine.weights.networks["value"].output.weight)
    leads = [Position(dice=dice) for dice in ((3, 1), (4, 2), (6, 1))]
    before, after = (sum(hint.equity for hint in Engine(weights).hints(leads, 0)) for weights in (start, trained))
    assert 1.03 * before < after < 1.5 * before


def test_cube_targets_are_the_one_ply_values(engine):
    formula = Weights({role: each for role, each in without(engine, "cube").networks.items() if role != "small_value"})
    recipe = replace(load_recipe("cube"), tables=40, turns_per_task=1, unusual_starts=0, hunting_share=0, least_share=0)
    examples = cube_play(formula, recipe, None, np.random.default_rng(2)).examples["cube"]
    is_money, jacoby, dead, *gains = examples["inputs"][:, [64, 65, 91, 93, 94, 95]].T
    row = np.flatnonzero(is_money * (1 - jacoby))[0]

    def unsquash(value):
        return value / (1 - abs(value) / 4)

    found = unsquash(dead[row]) + unsquash(np.array(gains)[:, row]) / 5 + examples["needed"][row]
    asked = [Position(cube=2, cube_owner=owner, jacoby=False) for owner in (None, 1, 0)]
    hints = Engine(formula).hints(asked, effort=at_plies(1).full_width())
    assert found == pytest.approx([hint.cube.no_double if hint.cube else hint.equity for hint in hints], abs=1e-4)


def test_the_cube_trains_at_every_score_and_often_at_lopsided_ones_for_either_side():
    rng = np.random.default_rng(1)
    ours, theirs = np.array([random_score(rng) for _ in range(5000)]).T
    assert set(ours) == set(theirs) == set(range(1, FARTHEST_AWAY + 1))
    # Scores drawn evenly would give each side about 0.04.
    for leader, trailer in ((ours, theirs), (theirs, ours)):
        assert 0.1 < np.mean((leader > 1) & (trailer >= 3 * leader)) < 0.15


def test_pruned_cube_targets_average_to_the_unpruned_one(engine):
    position = read_position("220jIAB/t4ABAA:UQmgAAAACAAE")
    table = StakeTable([stake_of(position, False)] * ROLL_COUNT)
    leaves, rows = engine.lookahead(table, at_plies(1)).leaves, table.rows[:, None]
    boards = stack_boards([position.board] * ROLL_COUNT)
    expected, _ = search_with_cubes(leaves, boards, rows, np.arange(ROLL_COUNT), least_share=1)
    plays = (leaves.evaluator.policy.likely_plays(boards[:1], share) for share in (1, 0))
    pruned, unpruned = (
        best_plays(leaves, each, rows[:1], ROLL_COUNT, errors_allowed=0).by_roll().values for each in plays
    )
    assert mean_over_rolls(expected.values) == pytest.approx(mean_over_rolls(unpruned), abs=1e-5)
    # Plays are chosen by a cubeless figure, so pruning can move the cubeful value either way.
    assert mean_over_rolls(pruned) != pytest.approx(mean_over_rolls(unpruned), abs=1e-4)


def test_races_and_contact_each_teach_their_own_network(engine):
    for name, role, race in (("race", "race_value", True), ("polish", "value", False)):
        recipe = replace(load_recipe(name), tables=24, turns_per_task=12)
        examples = self_play(engine.weights, recipe, None, np.random.default_rng(1)).examples[role]
        assert (is_race(np.concatenate(examples["afterstates"])) == race).all()


def test_unusual_starts_are_legal_and_varied():
    boards = starting_boards(np.random.default_rng(2), 3000, 1)
    assert (np.maximum(boards, 0).sum(axis=1) == 15).all() and (np.minimum(boards, 0).sum(axis=1) == -15).all()
    assert len({Position(bytes(board)).check().board for board in boards}) > 2970


@pytest.mark.parametrize("race", [False, True])
def test_random_boards_and_their_mutants_are_legal_and_varied(race):
    rng = np.random.default_rng(3)
    parents = random_boards(rng, 300, race)
    boards = np.concatenate([parents, mutated(parents, rng, race)])
    assert (np.maximum(boards, 0).sum(axis=1) == 15).all() and (np.minimum(boards, 0).sum(axis=1) == -15).all()
    assert len({Position(bytes(board)).check().board for board in boards}) > 480 and (is_race(boards) == race).all()


def test_the_hunt_follows_the_largest_errors():
    rng = np.random.default_rng(4)
    boards, seen, errors = random_boards(rng, 4, False), random_boards(rng, 12, False), np.zeros((3, 4))
    seen[6], errors[1, 2] = START, 1
    followed, varied, *fresh = hunt_on(boards, seen.reshape(3, 4, -1), errors, rng, race=False)
    assert (followed == boards[2]).all() and (varied != START).sum() <= 8 and len(fresh) == 2
