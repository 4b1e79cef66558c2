"""Ranks the plays of a batch of rolls, looking deeper only at those that might be best."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, could_be_group_max, group_max, group_places, group_ranks
from barpoint.engine.effort import Effort, Filter
from barpoint.engine.evaluation import bearoff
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

# In the small network's errors: how far it may be out about the best play, and about the last place in a list.
_ERRORS_FOR_THE_BEST, _ERRORS_FOR_A_LIST = 3, 0.5
# A search leaves about this share of the error that the bare network has.
_ERROR_LEFT = 0.6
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
    if top and (not effort.plies or effort.saves_time) and lookahead.uses_small_network:
        wanted = required | _is_shortlisted(lookahead, boards, plays, stakes, top)
        plays, required = plays.where(wanted), required[wanted]
    ranking = _Ranking(lookahead, plays, stakes[plays.turn], len(boards), with_errors=effort.plies > 0)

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


class _Ranking:
    """What is known of each play so far, beginning at 0-ply."""

    def __init__(self, lookahead: Lookahead, plays: Plays, rows: Ints, turns: int, with_errors: bool) -> None:
        self._lookahead, self._plays, self._rows, self._turns = lookahead, plays, rows, turns
        self.chances = np.empty((len(plays), OUTCOMES), np.float32)
        self.equities, self._errors = np.zeros((2, len(plays)))
        self.depths = np.zeros(len(plays), np.int8)

        def evaluate(searcher: Lookahead, part: Ints) -> None:
            leaves, afterstates = searcher.leaves, plays.boards.take(part, axis=0)
            appraisal = leaves.evaluator.appraise(afterstates)
            worth_of = partial(leaves.after_play, afterstates, rows=rows[part, None])
            self._record(part, *worth_of(appraisal))
            if with_errors:
                self._errors[part] = leaves.equity_errors(afterstates, appraisal, rows[part], worth_of)

        lookahead.in_chunks(evaluate, np.arange(len(plays)), _PLAYS_A_CHUNK, _LEAST_PLAYS_A_THREAD)

    def deepen(self, among: Ints, depth: int, chosen_filter: Filter, required: Flags, needs_a_rival: bool) -> Ints:
        """Searches those that pass the filter, and returns them.

        If the leaders turn out worse than they seemed, more plays pass. So a filter that allows for errors is applied
        until none does. One of gnubg's is applied once.
        """
        turn = self._plays.turn[among]
        while True:
            wanted = self._passes(among, chosen_filter, depth) | required[among] | (self.depths[among] == depth)
            if needs_a_rival:
                wanted &= np.bincount(turn[wanted], minlength=self._turns)[turn] > 1
            if len(fresh := among[wanted & (self.depths[among] < depth)]):
                afterstates, rows = self._plays.boards.take(fresh, axis=0), self._rows[fresh, None]
                self._record(fresh, *self._lookahead.after_play(afterstates, rows, depth))
                self.depths[fresh] = depth
                self._errors[fresh] *= _ERROR_LEFT
            if not (len(fresh) and chosen_filter.errors):
                return among[self.depths[among] == depth]

    def best_first(self) -> Ints:
        """The plays' order, by turn.

        Deeper plays come first, since values from different depths do not compare well.
        """
        return np.lexsort((*self._merits(np.arange(len(self._plays))), -self.depths, self._plays.turn))

    def _passes(self, among: Ints, chosen_filter: Filter, depth: int) -> Flags:
        turn, equities = self._plays.turn[among], self.equities[among]
        reach = chosen_filter.errors * self._errors[among]
        # Once some of a turn's plays have been searched, they alone set the standard.
        is_searched = self.depths[among] == depth
        counts = is_searched | (np.bincount(turn, is_searched, self._turns) == 0)[turn]
        surely_reached = group_max(np.where(counts, equities - reach, -np.inf), turn, self._turns)[turn]
        place = group_places(self._merits(among), turn)
        is_close = equities + reach + chosen_filter.margin >= surely_reached
        return (is_close & (place < chosen_filter.most)) | (place < chosen_filter.least)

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

    def _record(self, part: Ints, chances: Floats, values: Floats) -> None:
        self.chances[part] = chances
        self.equities[part] = self._lookahead.table.equity(values[:, 0], self._rows[part])


def _is_named(plays: Plays, named: Sequence[Collection[bytes]]) -> Flags:
    if not any(named):
        return np.zeros(len(plays), bool)
    results = flip(plays.boards).view(f"V{WIDTH}").ravel().tolist()
    return np.array([result in named[turn] for result, turn in zip(results, plays.turn.tolist(), strict=True)])


def _is_shortlisted(lookahead: Lookahead, boards: Boards, plays: Plays, stakes: Ints, top: int) -> Flags:
    """The plays that could be best or in the `top`, by the small network. It has no opinion of a race."""
    is_crowded = (np.bincount(plays.turn, minlength=len(boards)) > top + 1) & ~is_race(boards)
    shortlisted = ~is_crowded.take(plays.turn)

    def judge(searcher: Lookahead, crowded: Ints) -> None:
        part = np.flatnonzero(np.isin(plays.turn, crowded))
        turn, afterstates = plays.turn[part], plays.boards.take(part, axis=0)
        appraisal, rows = searcher.leaves.evaluator.appraise(afterstates, small=True), stakes[turn]
        chances, values = searcher.leaves.after_play(afterstates, appraisal, rows[:, None])
        table, errors = searcher.table, appraisal.errors
        # Where the opponent will cash whatever is played, the cubeless value still tells plays apart.
        equities = table.equity(values[:, 0], rows) + 0.01 * table.equity(table.cubeless_value(chances, rows), rows)
        could_be_best = could_be_group_max(equities, _ERRORS_FOR_THE_BEST * errors, turn, len(boards))
        last_listed = group_max(np.where(group_ranks(equities, turn) >= top - 1, equities, -np.inf), turn, len(boards))
        shortlisted[part] = could_be_best | (equities + _ERRORS_FOR_A_LIST * errors >= last_listed[turn])

    lookahead.in_chunks(judge, np.flatnonzero(is_crowded), chunk=1024)
    return shortlisted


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
