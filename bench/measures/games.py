"""What cubeless 0-ply games score when every legal play is evaluated."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax, group_max
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.libraries import expect_work
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.rules.position import stack_boards

_LEAST_SHARE_FOR_LUCK = 0.05


def game_scores(weights: Weights, board: bytes, games: int, seed: tuple[int, ...]) -> Floats:
    """The points of each game for the side on roll, less its luck. A game ends where the bear-off tables begin."""
    # A game takes about this long, mostly in the large network.
    expect_work(0.05 * games, is_awaited=False)
    evaluator, rng = Evaluator(weights), np.random.default_rng(seed)
    boards, playing, scores, sign = stack_boards([board] * games), np.arange(games), np.zeros(games), 1
    while len(playing):
        rolls = rng.choice(ROLL_COUNT, len(playing), p=EXACT_ROLL_CHANCES)
        scores[playing] -= sign * _luck(evaluator, boards, rolls)
        plays = legal_plays(boards, ROLLS[rolls])
        equities = cubeless_equity(evaluator.afterstates(plays.boards))
        best = group_argmax(equities, plays.turn, len(boards))
        over = evaluator.is_exact(plays.boards[best])
        scores[playing[over]] += sign * equities[best[over]]
        boards, playing, sign = flip(plays.boards[best[~over]]), playing[~over], -sign
    return scores


def _luck(evaluator: Evaluator, boards: Boards, rolls: Ints) -> Floats:
    """Luck averages zero however the rolls are valued, so pruning here adds noise but no bias."""
    plays = evaluator.policy.likely_plays(boards, _LEAST_SHARE_FOR_LUCK)
    equities = cubeless_equity(evaluator.afterstates(plays.boards))
    by_roll = group_max(equities, plays.turn, len(boards) * ROLL_COUNT).reshape(-1, ROLL_COUNT)
    return by_roll[np.arange(len(boards)), rolls] - (by_roll * EXACT_ROLL_CHANCES).sum(axis=1)
