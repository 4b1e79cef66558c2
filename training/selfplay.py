"""One worker's task: play a batch of games on for some turns, and work out their TD(lambda) targets."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.evaluation.outcomes import OUTCOMES, cubeless_equity, impossible_outcomes, swap_sides
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import WIDTH, Boards, flip

from .experience import Examples, Experience, joined
from .hunt import hunt_on
from .parallel_games import ParallelGames
from .policy_targets import policy_examples
from .recipe import Recipe
from .turn_search import SearchedTurn, search_all_rolls, search_thrown_roll

_RIVAL_TEMPERATURE = 0.02


class _Turn(NamedTuple):
    """One turn, by game and line, for the side that moves."""

    boards: Boards
    expected: Floats  # outcomes, one roll deep
    reached: Floats  # outcomes of the play that was made, at 0-ply
    new_rival: Flags  # by game: the rival's line ends here, and another begins
    over: Flags  # by game


def self_play(weights: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    """Carries on from `boards`, or starts new games."""
    games = ParallelGames(weights, recipe, boards, rng)
    turns, for_policy, pruning_losses = [], [], []
    for _ in range(recipe.turns_per_task):
        before, searched = games.boards, _search(games, recipe, rng)
        played, new_rival = _choose_plays(games, searched, recipe, rng)
        over = games.advance(searched.plays.boards[played])
        expected = searched.expected.reshape(games.count, -1, OUTCOMES)
        turns.append(_Turn(before, expected, searched.chances[played], new_rival, over))
        pruning_losses.append(searched.pruning_loss)
        if recipe.policy_hidden:
            for_policy.append(policy_examples(before.reshape(-1, WIDTH), searched, recipe.learns))

    lambdas = np.where(np.arange(games.count) < games.hunters, recipe.hunting_lambda, recipe.td_lambda)
    returns, later_errors = _lambda_returns(turns, lambdas.astype(np.float32))
    seen = np.stack([turn.boards for turn in turns])
    if (hunters := games.hunters) and len(turns) > 1:
        errors = np.abs(cubeless_equity(later_errors[:-1, :hunters, 0]))
        hunted = hunt_on(games.boards[:hunters, 0], seen[1:, :hunters, 0], errors, rng, recipe.learns == "race")
        games.boards[:hunters] = hunted[:, None]

    examples = {recipe.roles[0]: _value_examples(np.concatenate(seen), np.concatenate(returns))}
    if for_policy:
        examples[recipe.roles[1]] = joined(for_policy)
    return Experience(examples, len(turns) * games.count, games.finished, games.boards, float(np.mean(pruning_losses)))


def _search(games: ParallelGames, recipe: Recipe, rng: np.random.Generator) -> SearchedTurn:
    """A game's lines share their dice, so that little but the plays differs between their targets."""
    lines = games.boards.shape[1]
    boards, rolls = games.boards.reshape(-1, WIDTH), games.roll().repeat(lines)
    if recipe.targets == "sampled":
        return search_thrown_roll(games.evaluator, boards, rolls)
    full_width = (rng.random(games.count) < recipe.full_width_share).repeat(lines)
    return search_all_rolls(games.evaluator, boards, rolls, recipe.least_share, full_width, recipe.full_width_share)


def _choose_plays(
    games: ParallelGames, searched: SearchedTurn, recipe: Recipe, rng: np.random.Generator
) -> tuple[Ints, Flags]:
    """Rows of the searched plays, by game and line; and which games take a new rival."""
    afterstates, turn, equities = searched.plays.boards, searched.plays.turn, cubeless_equity(searched.chances)
    played = games.draw_plays(equities, turn, recipe.temperature).reshape(games.count, -1)
    if not recipe.rivals:
        return played, np.zeros(games.count, bool)

    made, old_rival = played.T
    equities[made] = -np.inf
    other = games.draw_plays(equities, turn, _RIVAL_TEMPERATURE)[::2]
    other = np.where(games.is_over(afterstates[other]), made, other)
    is_spent = games.is_over(afterstates[old_rival]) | (afterstates[old_rival] == afterstates[made]).all(axis=1)
    is_due = rng.random(games.count) < 1 / recipe.rival_turns
    new_rival = is_spent | (is_due & (other != made))
    return np.stack([made, np.where(new_rival, other, old_rival)], axis=1), new_rival


def _lambda_returns(turns: list[_Turn], lambdas: Floats) -> tuple[Floats, Floats]:
    """G[t] = E[t] + lambda (G[t+1] - V[t+1]), and the error in brackets; by turn, game and line.

    With sampled targets E[t] is V[t+1], which makes this the usual lambda-return. With exact ones it is that return
    with the luck taken out. The error averages zero once V is right, whichever play was made, so exploring adds no
    bias, and a rival whose line ends can take the error of the game's own line.
    """
    returns = np.stack([turn.expected for turn in turns])
    errors = np.zeros_like(returns)
    for now in reversed(range(len(turns) - 1)):
        turn = turns[now]
        errors[now] = (swap_sides(returns[now + 1]) - turn.reached) * ~turn.over[:, None, None]
        errors[now, turn.new_rival] = errors[now, turn.new_rival, :1]
        returns[now] += lambdas[:, None, None] * errors[now]
    return returns, errors


def _value_examples(boards: Boards, returns: Floats) -> Examples:
    """Examples for the side that has just played. A target may be below zero: clipping it would shift the mean."""
    afterstates = flip(boards)
    # The error that a rival takes over may have gammons that the rival has ruled out.
    outcomes = swap_sides(returns) * ~impossible_outcomes(afterstates.reshape(-1, WIDTH)).reshape(returns.shape)
    return {"afterstates": afterstates, "outcomes": outcomes / outcomes.sum(axis=-1, keepdims=True)}
