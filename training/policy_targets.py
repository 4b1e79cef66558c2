"""What the policy network learns from: the turns on which every play was evaluated."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax, group_max, group_ranks
from barpoint.engine.rules.board import Boards

from .experience import Examples
from .scores import IMPORTANCE, PAYOFFS
from .turn_search import SearchedTurn

# The plays of a race lie closer together.
_TEMPERATURES = {"contact": 0.012, "race": 0.003}
# A little of a much warmer ranking puts the bad plays in order too, for a hint's list.
_WARM_SHARE, _WARMTH = 0.05, 6
_MOST_PLAYS = 32
# In temperatures: a play that beats the policy's favourite by so much counts double, up to a limit.
_COSTLY_MISS, _MOST_WEIGHT = 2.5, 12


def policy_examples(boards: Boards, searched: SearchedTurn, learns: str) -> Examples:
    """Boards, the paths of their plays, and the share that each play deserves. Path 0 pads a short list.

    Of a long list it keeps the plays that deserve a share, and those that the policy gives one.
    """
    turn = searched.plays.turn
    is_example = searched.full_width & (np.bincount(turn, minlength=len(boards)) > 1)
    rows = np.flatnonzero(is_example[turn])
    example, count = (np.cumsum(is_example) - 1)[turn[rows]], int(is_example.sum())

    logits = np.einsum("no,os->sn", searched.chances[rows], PAYOFFS) / _TEMPERATURES[learns]
    sharp = np.einsum("s,sn->n", IMPORTANCE, [_softmax(by_score, example, count) for by_score in logits])
    deserved = (1 - _WARM_SHARE) * sharp + _WARM_SHARE * _softmax(logits[0] / _WARMTH, example, count)
    # A search prunes by share, so the share should tell what dropping a play would cost, not only how often.
    favourite = group_argmax(searched.policy_shares[rows], example, count)
    lead = (logits[0] - logits[0, favourite[example]]).clip(min=0)
    deserved *= np.minimum(1 + lead / _COSTLY_MISS, _MOST_WEIGHT)

    place = group_ranks(deserved + searched.policy_shares[rows], example)
    kept = place < _MOST_PLAYS
    paths, shares = np.zeros((count, _MOST_PLAYS), np.int64), np.zeros((count, _MOST_PLAYS), np.float32)
    paths[example[kept], place[kept]] = searched.plays.paths[rows[kept]].view(np.int64)
    shares[example[kept], place[kept]] = deserved[kept]
    return {"boards": boards[is_example], "paths": paths, "shares": shares}


def _softmax(logits: Floats, group: Ints, groups: int) -> Floats:
    odds = np.exp(logits - group_max(logits, group, groups)[group])
    return odds / np.bincount(group, odds, groups)[group]
