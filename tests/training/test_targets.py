"""What self-play gives the networks to learn."""

from dataclasses import replace

import numpy as np
import pytest
from support import FIXTURES

from barpoint.engine.effort import at_plies
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import START, flip, pips
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import legal_plays, plays_for_all_rolls
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.ids.pasted import read_position
from barpoint.training.distillation import distillation_play
from barpoint.training.policy_targets import policy_examples
from barpoint.training.recipe import load_recipe
from barpoint.training.selfplay import self_play
from barpoint.training.turn_search import search_all_rolls, search_thrown_roll

SNAKE = "XGID=a---------------BBBCCC-gg-:1:1:1:00:0:0:0:0:10"
UNPRUNED = {"least_share": 0, "hunting_share": 0, "full_width_share": 1}


def one_ply(engine, boards):
    """Cubeless and at full width, for the side on roll."""
    asked = [Position(board.tobytes(), jacoby=False) for board in boards]
    return np.array([hint.equity for hint in engine.hints(asked, cubeless=True, effort=at_plies(1).full_width())])


def played(weights, recipe, boards):
    """Afterstates and their targets' equities, by turn, game and line."""
    lines = np.repeat(boards[:, None], 1 + recipe.rivals, axis=1)
    examples = self_play(weights, recipe, lines, np.random.default_rng(1)).examples["value"]
    shape = recipe.turns_per_task, *lines.shape[:2]
    return examples["afterstates"].reshape(*shape, -1), cubeless_equity(examples["outcomes"]).reshape(shape)


def test_exact_targets_are_the_one_ply_evaluation(engine, positions):
    boards = stack_boards(position.board for position in positions[:40])
    boards = boards[~Evaluator(engine.weights).is_exact(flip(boards))]
    _, targets = played(
        engine.weights, replace(load_recipe("strong"), td_lambda=0, turns_per_task=2, **UNPRUNED), boards
    )
    assert targets[0, :, 0] == pytest.approx(-one_ply(engine, boards), abs=0.0005)


def test_pruned_targets_average_to_the_unpruned_one_however_bad_the_policy(engine, positions):
    policy = load_weights(FIXTURES / "format-2.safetensors").networks["policy"]
    overconfident = replace(policy, output=policy.output._replace(weight=30 * policy.output.weight))
    evaluator = Evaluator(Weights(engine.weights.networks | {"policy": overconfident}))
    boards = stack_boards([read_position(SNAKE).board, START.tobytes(), *(each.board for each in positions[5:25:5])])

    def mean_over_rolls(full_width):
        rolls = np.tile(np.arange(ROLL_COUNT), len(boards))
        flags = np.full(len(rolls), full_width)
        searched = search_all_rolls(evaluator, boards.repeat(ROLL_COUNT, axis=0), rolls, 0.3, flags, 0.25)
        return cubeless_equity(searched.expected).reshape(-1, ROLL_COUNT) @ EXACT_ROLL_CHANCES

    narrow, wide, unpruned = mean_over_rolls(False), mean_over_rolls(True), one_ply(engine, boards)
    assert (unpruned - narrow).mean() > 0.02
    assert 0.75 * narrow + 0.25 * wide == pytest.approx(unpruned, abs=0.0005)


def test_a_rival_is_another_play_and_its_target_differs_as_at_one_ply(engine):
    recipe = replace(load_recipe("polish"), td_lambda=1, turns_per_task=5, **UNPRUNED)
    afterstates, targets = played(engine.weights, recipe, np.tile(START, (30, 1)))
    openings = afterstates[1]
    assert (openings[:, 0] != openings[:, 1]).any(axis=1).all()
    after_each_roll = plays_for_all_rolls(START[None])
    for pair in openings:
        made, rival = (set(after_each_roll.turn[(after_each_roll.boards == board).all(axis=1)]) for board in pair)
        assert made & rival

    surprises = targets[1] + one_ply(engine, flip(np.concatenate(openings))).reshape(-1, 2)
    assert surprises[:, 0] == pytest.approx(surprises[:, 1], abs=0.0005) and surprises.std() > 0.002


def test_a_rival_that_is_followed_gets_the_same_dice_and_a_return_of_its_own(engine):
    recipe = replace(load_recipe("polish"), td_lambda=1, turns_per_task=3, rival_turns=1e9, **UNPRUNED)
    afterstates, targets = played(engine.weights, recipe, np.tile(START, (20, 1)))
    _, openings, replies = afterstates
    for opening_pair, reply_pair in zip(openings, replies, strict=True):
        choices = [plays_for_all_rolls(flip(opening)[None]) for opening in opening_pair]
        made, rival = (
            set(c.turn[(c.boards == reply).all(axis=1)]) for c, reply in zip(choices, reply_pair, strict=True)
        )
        assert made & rival

    openings, replies = np.concatenate(openings), np.concatenate(replies)
    error_of_reply = -one_ply(engine, flip(replies)) - cubeless_equity(Evaluator(engine.weights).afterstates(replies))
    assert targets[1].ravel() == pytest.approx(-one_ply(engine, flip(openings)) - error_of_reply, abs=0.001)


def test_sampled_targets_with_lambda_1_are_the_result_of_the_game(engine):
    recipe = replace(load_recipe("baseline"), td_lambda=1, epsilon=0, turns_per_task=200)
    # With a network for races, a game would end where its race begins.
    _, targets = played(Weights({"value": engine.weights.networks["value"]}), recipe, START[None])
    first, second = targets[:2].ravel()
    assert min(abs(abs(first) - points) for points in (1, 2, 3)) < 1e-4 and first == pytest.approx(-second, abs=1e-4)


def test_a_teacher_shows_rival_plays_of_two_rolls_with_their_own_outcomes(engine):
    recipe = replace(load_recipe("student"), turns_per_task=1)
    shown = distillation_play(engine.weights, recipe, np.tile(START, (50, 1, 1)), np.random.default_rng(1)).examples[
        "value"
    ]
    best, rivals = shown["afterstates"][:, ::2], shown["afterstates"][:, 1::2]
    assert (best != rivals).any(axis=2).all() and (pips(best) == pips(rivals)).all()
    assert (pips(best[:, 0]) != pips(best[:, 1])).mean() > 0.8
    outcomes = Evaluator(engine.weights).afterstates(np.concatenate(shown["afterstates"]))
    np.testing.assert_allclose(np.concatenate(shown["outcomes"]), outcomes, atol=1e-6)


def test_the_policy_expects_to_lose_more_where_it_does(engine):
    recipe = replace(load_recipe("small"), tables=256, turns_per_task=12)
    shown = distillation_play(engine.weights, recipe, None, np.random.default_rng(1)).examples["policy"]
    expected, lost = Evaluator(engine.weights).policy.view_of(shown["boards"]).losses, shown["lost"].mean(axis=1)
    is_hard = expected > np.median(expected)
    assert lost[is_hard].mean() > 2 * lost[~is_hard].mean() and expected.mean() == pytest.approx(lost.mean(), rel=0.3)


def test_the_policy_is_shown_the_best_play_even_of_a_long_list(engine):
    boards, rolls = np.tile(START, (ROLL_COUNT, 1)), np.arange(ROLL_COUNT)
    examples = policy_examples(boards, search_thrown_roll(Evaluator(engine.weights), boards, rolls), "contact")
    assert np.bincount(legal_plays(boards, ROLLS).turn).max() > examples["paths"].shape[1]
    # These turns have no policy, so their favourite is any play, and a costly miss of the best counts extra.
    assert examples["shares"].sum(axis=1).min() == pytest.approx(1, abs=0.01) and examples["shares"].max() > 3
    hints = engine.hints([Position(dice=tuple(dice)) for dice in ROLLS.tolist()], 0, cubeless=True)
    for hint, paths, shares in zip(hints, examples["paths"].view(np.uint64), examples["shares"], strict=True):
        equities = {play.path: play.equity for play in hint.plays}
        assert equities[paths[shares.argmax()]] > hint.equity - 0.005
