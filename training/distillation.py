"""One worker's task for a student: a teacher plays, and its own outputs are the targets."""

import numpy as np

from barpoint.engine.arrays import Ints, group_argmax, group_ranks
from barpoint.engine.evaluation.evaluator import Evaluator, policy_scores
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import ROLLS
from barpoint.engine.rules.plays import Plays, legal_plays

from .experience import Experience, joined
from .parallel_games import AT_RANDOM, ParallelGames
from .recipe import Recipe

# One play of each turn is shown for each of these, from nearly the best to any at all.
_TEMPERATURES = (0.005, 0.02, 0.06, AT_RANDOM)


def distillation_play(teacher: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    """Carries on from `boards`, or starts new games."""
    games = ParallelGames(teacher, recipe, boards, rng)
    turns = []
    for _ in range(recipe.turns_per_task):
        plays = _likely_and_random_plays(games.evaluator, games.boards[:, 0], games.roll(), rng)
        chances = games.evaluator.afterstates(plays.boards)
        equities = cubeless_equity(chances)
        games.advance(plays.boards[games.draw_plays(equities, plays.turn, recipe.temperature), None])

        shown = np.empty((games.count, len(_TEMPERATURES)), np.intp)
        for column, temperature in enumerate(_TEMPERATURES):
            appeal = equities / temperature + rng.gumbel(size=len(plays))
            shown[:, column] = group_argmax(appeal, plays.turn, games.count)
            # A play is shown again only if the turn has too few.
            equities[shown[:, column]] -= 100 * AT_RANDOM
        turns.append({"afterstates": plays.boards[shown], "outcomes": chances[shown]})
    return Experience({recipe.roles[0]: joined(turns)}, len(turns) * games.count, games.finished, games.boards)


def _likely_and_random_plays(evaluator: Evaluator, boards: Boards, rolls: Ints, rng: np.random.Generator) -> Plays:
    """The teacher's time goes to plays that will be shown, as far as it has a policy to tell which those are."""
    plays = legal_plays(boards, ROLLS[rolls])
    if "policy" not in evaluator.networks:
        return plays
    scores = policy_scores(evaluator.slot_worths(boards), plays.turn, plays.paths)
    is_likely = group_ranks(scores, plays.turn) < len(_TEMPERATURES)
    return plays.where(is_likely | (group_ranks(rng.random(len(plays)), plays.turn) == 0))
