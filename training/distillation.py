"""One worker's task for a student: a teacher plays, and its own outputs are the targets."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax, group_ranks, group_softmax
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import OUTCOMES, cubeless_equity
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import WIDTH, Boards
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import Plays, boards_after, legal_paths

from .experience import Examples, Experience, joined
from .parallel_games import AT_RANDOM, ParallelGames
from .policy_targets import policy_targets
from .recipe import Recipe

# One run of the policy serves every roll, so it learns far more cheaply from several rolls of a board than from one.
_ROLLS_A_BOARD = 6
# Of each roll, so many plays are valued. They are drawn with more noise than the policy has, to find its blind spots.
_PLAYS_TRIED, _POLICY_NOISE = 10, 2.0
# The value network is shown the best play of the first rolls, and a rival that is drawn at that roll's temperature.
_RIVAL_TEMPERATURES = np.array([0.01, 0.1, 0.03, AT_RANDOM])
# Two rolls make one example, since a search needs the errors to be alike across rolls, as well as across plays.
_BOARDS_AN_EXAMPLE = 4


def distillation_play(teacher: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    """Carries on from `boards`, or starts new games."""
    games = ParallelGames(teacher, recipe, boards, rng)
    for_value, for_policy = [], []
    for _ in range(recipe.turns_per_task):
        before = games.boards[:, 0]
        plays, preferences = _plays_to_try(games.evaluator, before, _several_rolls(games.roll(), rng), rng)
        chances = games.evaluator.evaluate(plays.boards, small=True).chances
        equities = cubeless_equity(chances)
        played = games.draw_plays(equities, plays.turn, recipe.temperature)[::_ROLLS_A_BOARD]
        games.advance(plays.boards[played, None])

        for_value.append(_value_examples(games.evaluator, plays, equities, games.count, rng))
        if recipe.policy_hidden:
            by_roll = policy_targets(plays, chances, preferences, _PLAYS_TRIED)
            by_board = {name: each.reshape(games.count, -1, *each.shape[1:]) for name, each in by_roll.items()}
            for_policy.append({"boards": before} | by_board)
    examples = {role: joined(parts) for role, parts in zip(recipe.roles, (for_value, for_policy), strict=False)}
    return Experience(examples, recipe.turns_per_task * games.count, games.finished, games.boards)


def _several_rolls(thrown: Ints, rng: np.random.Generator) -> Ints:
    """Different rolls for each board, beginning with the one that was thrown."""
    appeal = np.log(EXACT_ROLL_CHANCES) + rng.gumbel(size=(len(thrown), ROLL_COUNT))
    appeal[np.arange(len(thrown)), thrown] = np.inf
    return np.argsort(-appeal)[:, :_ROLLS_A_BOARD]


def _plays_to_try(evaluator: Evaluator, boards: Boards, rolls: Ints, rng: np.random.Generator) -> tuple[Plays, Floats]:
    """The plays, and the policy's shares for them. A teacher without a policy tries them all."""
    turn, paths = legal_paths(boards.repeat(_ROLLS_A_BOARD, axis=0), ROLLS[rolls.ravel()])
    scores = evaluator.policy.view_of(boards).scores(turn // _ROLLS_A_BOARD, paths)
    preferences = group_softmax(scores, turn, rolls.size)
    if "policy" in evaluator.networks:
        tried = group_ranks(scores + _POLICY_NOISE * rng.gumbel(size=len(turn)), turn) < _PLAYS_TRIED
        turn, paths, preferences = turn[tried], paths[tried], preferences[tried]
    return Plays(boards_after(boards.take(turn // _ROLLS_A_BOARD, axis=0), paths), turn, paths), preferences


def _value_examples(
    evaluator: Evaluator, plays: Plays, equities: Floats, boards: int, rng: np.random.Generator
) -> Examples:
    turns = boards * _ROLLS_A_BOARD
    best = group_argmax(equities, plays.turn, turns)
    temperatures = np.resize(_RIVAL_TEMPERATURES, _ROLLS_A_BOARD).take(plays.turn % _ROLLS_A_BOARD)
    appeal = equities / temperatures + rng.gumbel(size=len(plays))
    # The best play is its own rival only if the roll has no other.
    appeal[best] = -np.inf
    pairs = np.column_stack([best, group_argmax(appeal, plays.turn, turns)])
    shown = pairs.reshape(boards, _ROLLS_A_BOARD, 2)[:, : len(_RIVAL_TEMPERATURES)]
    afterstates = plays.boards.take(shown.ravel(), axis=0)
    return {
        "afterstates": afterstates.reshape(-1, _BOARDS_AN_EXAMPLE, WIDTH),
        "outcomes": evaluator.afterstates(afterstates).reshape(-1, _BOARDS_AN_EXAMPLE, OUTCOMES),
    }
