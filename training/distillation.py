"""One worker's task for a student: a teacher plays, and its own outputs are the targets."""

import numpy as np

from barpoint.engine.arrays import group_argmax
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import Boards

from .experience import Experience, joined
from .parallel_games import AT_RANDOM, ParallelGames
from .recipe import Recipe
from .turn_search import search_thrown_roll

# One play of each turn is shown for each of these, from nearly the best to any at all.
_TEMPERATURES = (0.005, 0.02, 0.06, AT_RANDOM)


def distillation_play(teacher: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    """Carries on from `boards`, or starts new games."""
    games = ParallelGames(teacher, recipe, boards, rng)
    turns = []
    for _ in range(recipe.turns_per_task):
        searched = search_thrown_roll(games.evaluator, games.boards[:, 0], games.roll())
        plays, equities = searched.plays, cubeless_equity(searched.chances)
        games.advance(plays.boards[games.draw_plays(equities, plays.turn, recipe.temperature), None])

        shown = np.empty((games.count, len(_TEMPERATURES)), np.intp)
        for column, temperature in enumerate(_TEMPERATURES):
            appeal = equities / temperature + rng.gumbel(size=len(plays))
            shown[:, column] = group_argmax(appeal, plays.turn, games.count)
            # A play is shown again only if the turn has too few.
            equities[shown[:, column]] -= 100 * AT_RANDOM
        turns.append({"afterstates": plays.boards[shown], "outcomes": searched.chances[shown]})
    return Experience({"value": joined(turns)}, len(turns) * games.count, games.finished, games.boards)
