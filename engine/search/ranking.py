"""Ranks the plays of a batch of rolls, looking deeper only at those that might be best."""

from collections.abc import Collection, Sequence

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_max, group_ranks
from barpoint.engine.effort import Effort
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluator, policy_scores
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.hints import PlayLists, cumulative
from barpoint.engine.rules.board import (
    BAR,
    HOME_BITS,
    OFF,
    WIDTH,
    Boards,
    flip,
    has_contact,
    is_race,
    mask,
    own_checkers,
)
from barpoint.engine.rules.plays import Plays, distinct_plays

from .lookahead import Lookahead

# Shorter lists are the start of this one.
_USUAL_TOP = 5
_LEAST_ODDS = 0.001
# Odd and even plies err in opposite ways, so a blend picks the plays for the next ply better than the latest alone.
_LATEST_SHARE = 0.65

# A checker outside the home board costs a unit for each quadrant to cross, and a little for each pip.
_DISTANCE_HOME = np.array([(point - 1) // 6 + (point - 6) / 10 if 6 < point <= BAR else 0 for point in range(32)])


def rank_plays(
    lookahead: Lookahead,
    boards: Boards,
    dice: Ints,
    stakes: Ints,
    effort: Effort,
    top: int,
    named: Sequence[Collection[bytes]] = (),
) -> PlayLists:
    """Each roll's `top` plays, or all for 0, best first. The `named` plays always reach full depth."""
    table, turns = lookahead.table, len(boards)
    # 1. Every legal play gets the bare network, unless only the best few are wanted and little time is to be spent.
    plays = distinct_plays(boards, dice)
    required = _is_named(plays, named)
    if top and (not effort.plies or effort.skims):
        most = max(top, _USUAL_TOP) + effort.pruning.spare_plays
        likely = required | _is_likely(lookahead.evaluator, boards, plays, most)
        plays, required = plays.where(likely), required[likely]
    rows = stakes[plays.turn]
    chances, equities = np.empty((len(plays), OUTCOMES), np.float32), np.empty(len(plays))

    def evaluate(searcher: Lookahead, part: Ints, depth: int = 0) -> None:
        afterstates, own_rows = plays.boards.take(part, axis=0), rows.take(part)
        chances[part], values = searcher.after_play(afterstates, own_rows[:, None], depth)
        equities[part] = table.equity(values[:, 0], own_rows)

    def best_first(part: Ints, by: Floats) -> Ints:
        """By turn. Deeper plays come first, since values from different depths do not compare well.

        In a decided game equities tie, so fall back on the cubeless equity and then on getting off fast.
        """
        cubeless = table.equity(table.cubeless_value(chances[part], rows[part]), rows[part])
        ties = work_left[part], -cubeless.round(4), -by[part].round(4)
        return part[np.lexsort((*ties, -depths[part], plays.turn[part]))]

    def places(ordered: Ints) -> Ints:
        return np.arange(len(ordered)) - np.searchsorted(plays.turn[ordered], plays.turn[ordered])

    contenders: Ints = np.arange(len(plays))
    work_left = _work_left(plays.boards)
    lookahead.in_chunks(evaluate, contenders, chunk=1 << 14, least_each=1000)

    # 2. Each further ply looks at the survivors of the one before.
    depths, promise = np.zeros(len(plays), np.int8), equities.copy()
    for depth, (most, margin, least) in enumerate(effort.filters, 1):
        contenders = best_first(contenders, promise)
        turn, place = plays.turn[contenders], places(contenders)
        behind = promise[contenders[np.arange(len(place)) - place]] - promise[contenders]
        keep: Flags = ((behind <= margin) & (place < most)) | (place < least) | required[contenders]
        if effort.settles_early:
            keep &= np.bincount(turn[keep], minlength=turns)[turn] > 1
        contenders = contenders[keep]
        if len(contenders):
            evaluate(lookahead, contenders, depth)
            depths[contenders] = depth
            promise[contenders] += _LATEST_SHARE * (equities[contenders] - promise[contenders])

    # 3. The named plays are listed, however far down they come.
    order = best_first(np.arange(len(plays)), equities)
    best = order[(places(order) < (top or len(plays))) | required[order]]
    return PlayLists(
        plays.paths[best],
        flip(plays.boards.take(best, axis=0)),
        equities[best],
        depths[best],
        cumulative(chances.take(best, axis=0)),
        np.searchsorted(plays.turn[best], np.arange(turns + 1)).tolist(),
    )


def _is_named(plays: Plays, named: Sequence[Collection[bytes]]) -> Flags:
    if not any(named):
        return np.zeros(len(plays), bool)
    results = flip(plays.boards).view(f"V{WIDTH}").ravel().tolist()
    return np.array([result in named[turn] for result, turn in zip(results, plays.turn.tolist(), strict=True)])


def _is_likely(evaluator: Evaluator, boards: Boards, plays: Plays, most: int) -> Flags:
    """The policy's `most` favourites for each roll, and any others that it gives even a slight chance."""
    # The plays of a race are cheap to evaluate, and may all tie.
    crowded = (np.bincount(plays.turn, minlength=len(boards)) > most) & ~is_race(boards)
    likely = ~crowded.take(plays.turn)
    if crowded.any():
        rows = np.flatnonzero(~likely)
        turn = (np.cumsum(crowded) - 1).take(plays.turn.take(rows))
        scores = policy_scores(evaluator.slot_worths(boards[crowded]), turn, plays.paths.take(rows))
        close = scores >= group_max(scores, turn, len(boards)).take(turn) + np.log(_LEAST_ODDS)
        likely[rows] = close | (group_ranks(scores, turn) < most)
    return likely


def _work_left(afterstates: Boards) -> Floats:
    """Orders the plays of a race by how soon they bear off; 0 where there is contact."""
    own = mask(afterstates > 0)
    work = np.zeros(len(afterstates))
    race = ~has_contact(own, mask(afterstates < 0))
    home = race & (own & ~HOME_BITS == 0)
    if home.any():
        work[home] = bearoff.mean_rolls(afterstates[home]) - afterstates[home, OFF] / 1000
    running = race & ~home
    work[running] = 20 + np.einsum("np,p->n", own_checkers(afterstates[running]), _DISTANCE_HOME)
    return work
