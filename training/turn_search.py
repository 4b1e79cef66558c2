"""Searches one turn of many games, for its target and for the plays to choose from."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_argmax
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import OUTCOMES, cubeless_equity
from barpoint.engine.evaluation.policy import shares_of
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import ROLL_CHANCES, ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import Plays, boards_after, legal_plays, paths_for_all_rolls

# The roll that was thrown is never pruned harder than this.
_LEAST_SHARE_THROWN = 0.002


class SearchedTurn(NamedTuple):
    expected: Floats  # by board: an estimate of the mover's outcomes, one roll deep and unpruned
    plays: Plays  # of the rolls that were thrown; their `turn` is the board's row
    chances: Floats  # by play
    policy_shares: Floats  # by play
    full_width: Flags  # by board: whether those are all the legal plays
    pruning_loss: float = 0.0


def search_thrown_roll(evaluator: Evaluator, boards: Boards, rolls: Ints) -> SearchedTurn:
    """`rolls` are rows of ROLLS."""
    plays = legal_plays(boards, ROLLS[rolls])
    chances = evaluator.afterstates(plays.boards)
    best = group_argmax(cubeless_equity(chances), plays.turn, len(boards))
    return SearchedTurn(chances[best], plays, chances, np.zeros(len(plays)), np.ones(len(boards), bool))


def search_all_rolls(
    evaluator: Evaluator, boards: Boards, rolls: Ints, least_share: float, full_width: Flags, full_width_chance: float
) -> SearchedTurn:
    """The mean over the 21 pruned rolls, plus what a wider look at the thrown roll gains.

    The thrown roll is a fair sample of the 21, so on average the gain is exactly what the pruning lost. That look is
    pruned slightly too, but for the `full_width` boards, which must have been drawn with `full_width_chance`.
    """
    thrown = np.arange(len(boards)) * ROLL_COUNT + rolls
    wider_share = min(least_share, _LEAST_SHARE_THROWN)
    needed = np.full(len(boards) * ROLL_COUNT, least_share, np.float32)
    needed[thrown] = np.where(full_width, 0, wider_share)

    turn, paths = paths_for_all_rolls(boards)
    shares = shares_of(evaluator.policy.view_of(boards).scores(turn // ROLL_COUNT, paths), turn, len(needed))
    kept = shares >= needed.take(turn)
    turn, paths, shares = turn[kept], paths[kept], shares[kept]
    plays = Plays(boards_after(boards.take(turn // ROLL_COUNT, axis=0), paths), turn, paths)
    chances = evaluator.afterstates(plays.boards)
    equities = cubeless_equity(chances)

    def best_with_share(least: float) -> Floats:
        return chances[group_argmax(np.where(shares >= least, equities, -np.inf), plays.turn, len(needed))]

    pruned, wider, widest = map(best_with_share, (least_share, wider_share, 0))
    gain = (wider - pruned)[thrown]
    gain[full_width] += (widest - wider)[thrown[full_width]] / full_width_chance
    expected = np.einsum("nro,r->no", pruned.reshape(-1, ROLL_COUNT, OUTCOMES), ROLL_CHANCES) + gain

    board = plays.turn // ROLL_COUNT
    rows = np.flatnonzero(plays.turn == thrown[board])
    choices = Plays(plays.boards[rows], board[rows], plays.paths[rows])
    return SearchedTurn(expected, choices, chances[rows], shares[rows], full_width, float(cubeless_equity(gain).mean()))
