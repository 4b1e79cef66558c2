"""Drops the plays that could not make a short list, before a value network is spent on them."""

import numpy as np

from barpoint.engine.arrays import Flags, Ints, could_be_group_max, group_max, group_ranks
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.evaluation.evaluator import Evaluation
from barpoint.engine.evaluation.policy import Policy
from barpoint.engine.rules.board import Boards, is_race
from barpoint.engine.rules.plays import Plays

from .best_plays import reach_of

# In the small network's errors: how far it may be out about the best play, and about the last place in a list.
_ERRORS_FOR_THE_BEST, _ERRORS_FOR_A_LIST = 1.5, 0.25
# A list's lower places catch most of the best plays that it underrates. A single choice has none, and needs more room.
_ERRORS_FOR_A_CHOICE = 4
# With fewer plays, the policy costs more than it saves. The odds are those against its favourite.
_MANY_PLAYS, _SPARE_PLACES, _LEAST_ODDS = 24, 4, 0.002


def could_be_natural(policy: Policy, boards: Boards, plays: Plays, top: int) -> Flags:
    """Of a roll with many plays, only those that the policy does not rank both low and far behind."""
    has_many = (np.bincount(plays.turn) > _MANY_PLAYS) & ~is_race(boards)
    natural = ~has_many.take(plays.turn)
    if len(rows := np.flatnonzero(~natural)):
        view, board = policy.view_of(boards[has_many]), (has_many.cumsum() - 1).take(plays.turn.take(rows))
        scores = view.scores(board, plays.paths.take(rows))
        least_scores = group_max(scores, board, len(view.losses)) + np.log(view.share_needed(_LEAST_ODDS))
        natural[rows] = (scores >= least_scores.take(board)) | (group_ranks(scores, board) < 2 * top + _SPARE_PLACES)
    return natural


def could_be_listed(evaluation: Evaluation, table: StakeTable, rows: Ints, turn: Ints, top: int) -> Flags:
    """The plays that could be best or in the `top`, by the small network."""
    appeal, turns = table.appeal(evaluation.chances, rows), int(turn[-1]) + 1
    if top == 1:
        return could_be_group_max(appeal, reach_of(evaluation, _ERRORS_FOR_A_CHOICE), turn, turns)
    listable = could_be_group_max(appeal, reach_of(evaluation, _ERRORS_FOR_THE_BEST), turn, turns)
    last_listed = group_max(np.where(group_ranks(appeal, turn) >= top - 1, appeal, -np.inf), turn, turns)
    return listable | (appeal + 2 * reach_of(evaluation, _ERRORS_FOR_A_LIST) >= last_listed.take(turn))
