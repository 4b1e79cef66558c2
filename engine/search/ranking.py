"""Ranks the plays of a batch of rolls, looking deeper only at those that might be best."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_max, group_places
from barpoint.engine.effort import Effort, Filter
from barpoint.engine.evaluation import bearoff
from barpoint.engine.hints import PlayLists, cumulative
from barpoint.engine.rules.board import (
    BAR,
    HOME_BITS,
    OFF,
    WIDTH,
    Boards,
    flip,
    has_contact,
    mask,
    own_checkers,
)
from barpoint.engine.rules.plays import Plays, distinct_plays

from .lookahead import Lookahead
from .shortlist import could_be_listed

# A search leaves about this share of the error that the bare network has.
_ERROR_LEFT = 0.6
# 1-ply leaves more, but most of that is shared with the leader, whose own margin allows for it.
_ERROR_LEFT_BY_A_PROBE = 0.2
_PLAYS_A_CHUNK, _LEAST_PLAYS_A_THREAD = 1 << 14, 1000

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
    # 1. Every legal play gets the large network, unless only the best few are wanted and little time is to be spent.
    plays = distinct_plays(boards, dice)
    required = _is_named(plays, named)
    is_hurried = top > 0 and (not effort.plies or effort.saves_time) and lookahead.is_pruned
    first = _first_look(lookahead, plays, stakes[plays.turn], top if is_hurried else 0, required, effort.plies > 0)
    plays, required = plays.take(first.plays), required[first.plays]
    ranking = _Ranking(lookahead, plays, stakes[plays.turn], len(boards), first)

    # 2. Each further search looks at the survivors of the one before.
    survivors: Ints = np.arange(len(plays))
    for depth, chosen_filter in enumerate(effort.filters, 1):
        if chosen_filter:
            survivors = ranking.deepen(survivors, depth, chosen_filter, required, effort.settles_early)

    # 3. The named plays are listed, however far down they come.
    order = ranking.best_first()
    place = np.arange(len(order)) - np.searchsorted(plays.turn[order], plays.turn[order])
    best = order[(place < (top or len(plays))) | required[order]]
    return PlayLists(
        plays.paths[best],
        flip(plays.boards.take(best, axis=0)),
        ranking.equities[best],
        ranking.depths[best],
        cumulative(ranking.chances.take(best, axis=0)),
        np.searchsorted(plays.turn[best], np.arange(len(boards) + 1)).tolist(),
    )


class _FirstLook(NamedTuple):
    plays: Ints  # those that are still wanted, by their rows
    chances: Floats
    equities: Floats
    errors: Floats


def _first_look(
    lookahead: Lookahead, plays: Plays, rows: Ints, top: int, required: Flags, with_errors: bool
) -> _FirstLook:
    """The plays at 0-ply. With a `top`, the small network first drops those that could not be listed."""
    leaves, found = lookahead.leaves, {}

    def evaluate(_: Lookahead, turns: Ints) -> None:
        part = np.arange(*plays.turn.searchsorted([turns[0], turns[-1] + 1]))
        evaluation = leaves.evaluator.evaluate(plays.boards.take(part, axis=0), small=top > 0)
        if top:
            listable = could_be_listed(evaluation, leaves.table, rows[part], plays.turn[part], top)
            kept = np.flatnonzero(listable | required[part])
            part, evaluation = part[kept], leaves.evaluator.refine(evaluation.take(kept))
        stakes = rows[part]
        chances, values = leaves.after_play(evaluation, stakes[:, None])
        errors = leaves.equity_errors(evaluation, leaves.after_play, stakes, stakes) if with_errors else 0 * stakes
        found[turns[0]] = part, chances, leaves.table.equity(values[:, 0], stakes), errors

    turns = int(plays.turn[-1]) + 1
    chunk, least_each = (-(-count * turns // len(plays)) for count in (_PLAYS_A_CHUNK, _LEAST_PLAYS_A_THREAD))
    lookahead.in_chunks(evaluate, np.arange(turns), chunk, least_each)
    return _FirstLook(*map(np.concatenate, zip(*(found[first] for first in sorted(found)), strict=True)))


class _Ranking:
    """What is known of each play so far, beginning at 0-ply."""

    def __init__(self, lookahead: Lookahead, plays: Plays, rows: Ints, turns: int, first: _FirstLook) -> None:
        self._lookahead, self._plays, self._rows, self._turns = lookahead, plays, rows, turns
        self.chances, self.equities, self._first_errors = first.chances, first.equities, first.errors
        self._errors = first.errors.copy()
        self.depths = np.zeros(len(plays), np.int8)

    def deepen(self, among: Ints, depth: int, chosen_filter: Filter, required: Flags, needs_a_rival: bool) -> Ints:
        """Searches those that pass the filter, and returns them.

        If the leaders turn out worse than they seemed, more plays pass. So a filter that allows for errors is applied
        until none does. One of gnubg's is applied once.
        """
        turn, probes = self._plays.turn[among], chosen_filter.probes and self._lookahead.is_pruned
        while True:
            place, depths = group_places(self._merits(among), turn), self.depths[among]
            is_due = required[among] | (place < chosen_filter.least) | (depths == depth)
            wanted = is_due | (self._is_close(among, chosen_filter, depth) & (place < chosen_filter.most))
            if needs_a_rival:
                wanted &= np.bincount(turn[wanted], minlength=self._turns)[turn] > 1
            fresh = wanted & (depths < depth)
            probed = fresh & ~is_due & (depths == 0) & probes
            self._search(among[probed], 1, _ERROR_LEFT_BY_A_PROBE)
            self._search(among[fresh & ~probed], depth, _ERROR_LEFT)
            if not (fresh.any() and chosen_filter.errors):
                return among[self.depths[among] == depth]

    def best_first(self) -> Ints:
        """The plays' order, by turn.

        Deeper plays come first, since values from different depths do not compare well.
        """
        return np.lexsort((*self._merits(np.arange(len(self._plays))), -self.depths, self._plays.turn))

    def _search(self, part: Ints, depth: int, error_left: float) -> None:
        if len(part):
            afterstates, rows = self._plays.boards.take(part, axis=0), self._rows[part, None]
            self.chances[part], values = self._lookahead.after_play(afterstates, rows, depth, self.chances[part])
            self.equities[part], self.depths[part] = self._lookahead.table.equity(values, rows)[:, 0], depth
            self._errors[part] = error_left * self._first_errors[part]

    def _is_close(self, among: Ints, chosen_filter: Filter, depth: int) -> Flags:
        turn, equities = self._plays.turn[among], self.equities[among]
        reach = chosen_filter.errors * self._errors[among]
        # Once some of a turn's plays have been searched, they alone set the standard.
        is_searched = self.depths[among] == depth
        counts = is_searched | (np.bincount(turn, is_searched, self._turns) == 0)[turn]
        surely_reached = group_max(np.where(counts, equities - reach, -np.inf), turn, self._turns)[turn]
        return equities + reach + chosen_filter.margin >= surely_reached

    def _merits(self, part: Ints) -> tuple[Floats, ...]:
        """Keys to sort by, the most telling last.

        In a decided game equities tie, so fall back on the cubeless equity and then on getting off fast.
        """
        table, rows = self._lookahead.table, self._rows[part]
        cubeless = table.equity(table.cubeless_value(self.chances[part], rows), rows)
        return self._work_left[part], -cubeless.round(4), -self.equities[part].round(4)

    @cached_property
    def _work_left(self) -> Floats:
        return _work_left(self._plays.boards)


def _is_named(plays: Plays, named: Sequence[Collection[bytes]]) -> Flags:
    if not any(named):
        return np.zeros(len(plays), bool)
    results = flip(plays.boards).view(f"V{WIDTH}").ravel().tolist()
    return np.array([result in named[turn] for result, turn in zip(results, plays.turn.tolist(), strict=True)])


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
