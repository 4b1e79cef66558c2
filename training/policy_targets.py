"""What the policy network learns from: rolls whose plays have been evaluated."""

import numpy as np

from barpoint.engine.arrays import Floats, group_argmax, group_max, group_ranks, group_softmax
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.plays import Plays

from .experience import Examples
from .scores import IMPORTANCE, PAYOFFS
from .turn_search import SearchedTurn

# The plays of a race lie closer together.
_CONTACT_TEMPERATURE, _RACE_TEMPERATURE = 0.012, 0.003
# A little of a much warmer ranking puts the bad plays in order too, for a hint's list.
_WARM_SHARE, _WARMTH = 0.05, 6
_MOST_PLAYS = 32
# In temperatures: a play that beats the policy's favourite by so much counts double, up to a limit.
_COSTLY_MISS, _MOST_WEIGHT = 2.5, 12


def policy_examples(boards: Boards, searched: SearchedTurn, learns: str) -> Examples:
    """From the turns of self-play on which there was a choice, and every play was evaluated."""
    is_example = searched.full_width & (np.bincount(searched.plays.turn, minlength=len(boards)) > 1)
    temperature = _RACE_TEMPERATURE if learns == "race" else _CONTACT_TEMPERATURE
    targets = policy_targets(searched.plays, searched.chances, searched.policy_shares, _MOST_PLAYS, temperature)
    return {name: column[is_example] for name, column in ({"boards": boards} | targets).items()}


def policy_targets(
    plays: Plays, chances: Floats, preferences: Floats, most: int, temperature: float = _CONTACT_TEMPERATURE
) -> Examples:
    """By turn: its plays' `paths`, the `shares` that they deserve, and the equity that the policy's favourite `lost`.

    `preferences` are the policy's shares. Of a long list, the plays that deserve a share are kept, and those that
    have one. Path 0 pads a short list.
    """
    turn, turns = plays.turn, int(plays.turn.max()) + 1
    logits = np.einsum("no,os->sn", chances, PAYOFFS) / temperature
    sharp = np.einsum("s,sn->n", IMPORTANCE, [group_softmax(by_score, turn, turns) for by_score in logits])
    deserved = (1 - _WARM_SHARE) * sharp + _WARM_SHARE * group_softmax(logits[0] / _WARMTH, turn, turns)
    # A search prunes by share, so the share should tell what dropping a play would cost, not only how often.
    equities = cubeless_equity(chances)
    lead = (equities - equities[group_argmax(preferences, turn, turns)][turn]).clip(min=0)
    deserved *= np.minimum(1 + lead / temperature / _COSTLY_MISS, _MOST_WEIGHT)

    place = group_ranks(deserved + preferences, turn)
    kept = place < most
    paths, shares = np.zeros((turns, most), np.int64), np.zeros((turns, most), np.float32)
    paths[turn[kept], place[kept]] = plays.paths[kept].view(np.int64)
    shares[turn[kept], place[kept]] = deserved[kept]
    return {"paths": paths, "shares": shares, "lost": group_max(lead, turn, turns)}
