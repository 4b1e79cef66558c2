"""Ranks the plays of a batch of rolls, looking deeper only at those that might be best."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_max, group_ranks
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluator, policy_scores
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.hints import PlayLists, cumulative
from barpoint.engine.rules.board import BAR, HOME_BITS, OFF, Boards, flip, has_contact, is_race, mask, own_checkers
from barpoint.engine.rules.plays import Plays, distinct_plays

from .lookahead import Lookahead, Pruning


class Filter(NamedTuple):
    most: int
    margin: float  # of equity, below the best play's
    least: int = 1  # kept however far behind


class Effort(NamedTuple):
    """How much of the tree is searched."""

    last_filter: Filter = Filter(4, 0.05)  # picks the plays that reach the full depth, if that is 2 or more
    early_filter: Filter = Filter(8, 0.16)  # picks those for every other step
    pruning: Pruning = Pruning(0.1, 0.03)
    # A 0-ply list of the best few evaluates only so many plays more than it shows, picked by the policy.
    spare_plays: int = 5


DEFAULT_EFFORT = Effort()
KEEP_ALL = Filter(10_000, np.inf)
FULL_WIDTH = Effort(KEEP_ALL, KEEP_ALL, Pruning(0, 0), KEEP_ALL.most)

# Shorter lists are the start of this one.
_USUAL_TOP = 5
_LEAST_ODDS = 0.02

# A checker outside the home board costs a unit for each quadrant to cross, and a little for each pip.
_DISTANCE_HOME = np.array([(point - 1) // 6 + (point - 6) / 10 if 6 < point <= BAR else 0 for point in range(32)])


def rank_plays(
    lookahead: Lookahead,
    boards: Boards,
    dice: Ints,
    plies: int,
    top: int,
    effort: Effort,
    made: Boards | None = None,
    choice_only: bool = False,
) -> PlayLists:
    """Each roll's `top` plays, or all for 0, best first. The plays `made` reach full depth whatever the filters say.

    With `choice_only`, a play that has no rival left is not searched any deeper.
    """
    table, turns = lookahead.table, len(boards)
    # 1. Every legal play gets the bare network, unless only the best few are wanted and nothing deeper.
    plays = distinct_plays(boards, dice)
    required = np.zeros(len(plays), bool) if made is None else (plays.boards == made[plays.turn]).all(axis=1)
    if top and not plies:
        likely = required | _is_likely(lookahead.evaluator, boards, plays, max(top, _USUAL_TOP) + effort.spare_plays)
        plays = plays.where(likely)
    rows = table.rows[plays.turn]
    chances, equities = np.empty((len(plays), OUTCOMES), np.float32), np.empty(len(plays))

    def evaluate(searcher: Lookahead, part: Ints, depth: int = 0) -> None:
        afterstates, stakes = plays.boards.take(part, axis=0), rows.take(part)
        chances[part], values = searcher.after_play(afterstates, stakes[:, None], depth)
        equities[part] = table.equity(values[:, 0], stakes)

    def merit_of(part: Ints | slice) -> Floats:
        """In a decided game equities tie, so fall back on the cubeless equity and then on getting off fast."""
        cubeless = table.equity(table.cubeless_value(chances[part], rows[part]), rows[part])
        return equities[part].round(4) + 1e-5 * cubeless.round(4) - 1e-11 * work_left[part]

    contenders, work_left = np.arange(len(plays)), _work_left(plays.boards)
    lookahead.in_chunks(evaluate, contenders, chunk=1 << 14, least_each=1000)

    # 2. Each further ply looks at the survivors of the one before.
    depths = np.zeros(len(plays), np.int8)
    for depth in range(1, plies + 1):
        most, margin, least = effort.last_filter if depth == plies > 1 else effort.early_filter
        turn = plays.turn[contenders]
        merit = merit_of(contenders)
        rank = group_ranks(merit, turn)
        close = (merit >= group_max(merit, turn, turns)[turn] - margin) & (rank < most)
        keep: Flags = close | (rank < least) | required[contenders]
        if choice_only:
            keep &= np.bincount(turn[keep], minlength=turns)[turn] > 1
        contenders = contenders[keep]
        if len(contenders):
            evaluate(lookahead, contenders, depth)
            depths[contenders] = depth

    # 3. Deeper plays come first, since values from different depths do not compare well.
    # Complex numbers sort by one part and then the other; unlike lexsort, that gains from the turns being in order.
    order = np.argsort(plays.turn * (plies + 1) - depths - 1j * merit_of(slice(None)), kind="stable")
    starts = np.searchsorted(plays.turn, np.arange(turns + 1))
    listed = np.flatnonzero(np.arange(len(plays)) - starts[plays.turn] < (top or len(plays)))
    best = order[listed]
    return PlayLists(
        plays.paths[best],
        flip(plays.boards.take(best, axis=0)),
        equities[best],
        depths[best],
        cumulative(chances.take(best, axis=0)),
        np.searchsorted(listed, starts).tolist(),
    )


def _is_likely(evaluator: Evaluator, boards: Boards, plays: Plays, most: int) -> Flags:
    """The policy's `most` favourites for each roll, and any others that it finds nearly as good as its first."""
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
