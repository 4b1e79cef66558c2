"""Ranks the plays of a batch of rolls, looking deeper only at those that might be best."""

from collections.abc import Callable, Collection, Sequence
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
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.plays import Plays, distinct_plays

from .leaves import Valuation
from .lookahead import Lookahead
from .shortlist import could_be_listed, could_be_natural

# A search leaves about this share of the error that the bare network has.
_ERROR_LEFT = 0.6
# The stages of a search: the rolls whose replies have been searched on, and the share of the error that is then left
# between rival plays.
_STAGE_ROLLS, _STAGE_ERRORS = np.array([0, 5, 10, ROLL_COUNT]), np.array([0.4, 0.25, 0.16, 0.15])
# In equity. Once a play has had a stage, it goes on only if it might gain more than this.
_LEAST_GAIN = 0.001
_PLAYS_STAGED_AT_ONCE, _LEAST_STAGED_A_THREAD = 512, 48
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
    if is_hurried and lookahead.leaves.evaluator.has_small_network:
        kept = np.flatnonzero(required | could_be_natural(lookahead.leaves.evaluator.policy, boards, plays, top))
        plays, required = plays.take(kept), required[kept]
    first = _first_look(lookahead, plays, stakes[plays.turn], top if is_hurried else 0, required, effort.plies > 0)
    plays, required = plays.take(first.plays), required[first.plays]
    ranking = _Ranking(lookahead, plays, stakes[plays.turn], first, required, effort.settles_early)

    # 2. Each further search looks at the survivors of the one before.
    survivors: Ints = np.arange(len(plays))
    for depth, chosen_filter in enumerate(effort.filters, 1):
        if chosen_filter:
            survivors = ranking.deepen(survivors, depth, chosen_filter)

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

    def evaluate(_: Lookahead, part: Ints) -> None:
        first = part[0]
        evaluation = leaves.evaluator.evaluate(plays.boards.take(part, axis=0), small=top > 0)
        if top:
            listable = could_be_listed(evaluation, leaves.table, rows[part], plays.turn[part], top)
            kept = np.flatnonzero(listable | required[part])
            part, evaluation = part[kept], leaves.evaluator.refine(evaluation.take(kept))
        stakes = rows[part]
        chances, values = leaves.after_play(evaluation, stakes[:, None])
        errors = leaves.equity_errors(evaluation, leaves.after_play, stakes, stakes) if with_errors else 0 * stakes
        found[first] = part, chances, leaves.table.equity(values[:, 0], stakes), errors

    _in_whole_turns(lookahead, evaluate, plays.turn, _PLAYS_A_CHUNK, _LEAST_PLAYS_A_THREAD)
    return _FirstLook(*map(np.concatenate, zip(*(found[first] for first in sorted(found)), strict=True)))


def _in_whole_turns(
    lookahead: Lookahead, work: Callable[[Lookahead, Ints], None], turn: Ints, chunk: int, least_each: int
) -> None:
    """`in_chunks` for the rows of `turn`, which is sorted. The sizes are in rows, and hold only on average."""
    if not len(turn):
        return
    starts = np.flatnonzero(np.diff(turn, prepend=-1, append=-1))
    turns = len(starts) - 1
    lookahead.in_chunks(
        lambda searcher, part: work(searcher, np.arange(starts[part[0]], starts[part[-1] + 1])),
        np.arange(turns),
        *(-(-count * turns // len(turn)) for count in (chunk, least_each)),
    )


class _Ranking:
    """What is known of each play so far, beginning at 0-ply."""

    def __init__(
        self, lookahead: Lookahead, plays: Plays, rows: Ints, first: _FirstLook, required: Flags, needs_a_rival: bool
    ) -> None:
        self._lookahead, self._plays, self._rows, self._turns = lookahead, plays, rows, int(plays.turn[-1]) + 1
        self._required, self._needs_a_rival = required, needs_a_rival
        self.chances, self.equities, self._first_errors = first.chances, first.equities, first.errors
        self._errors = first.errors.copy()
        self.depths = np.zeros(len(plays), np.int8)

    def deepen(self, among: Ints, depth: int, chosen_filter: Filter) -> Ints:
        """Searches those that pass the filter, and returns them.

        If the leaders turn out worse than they seemed, more plays pass. So a filter that allows for errors is applied
        until none does. One of gnubg's is applied once.
        """
        lookahead, error_left = self._lookahead, _ERROR_LEFT
        if chosen_filter.in_stages and lookahead.is_pruned:
            error_left = _STAGE_ERRORS[-1]
            staged = among[self._passing(among, depth, chosen_filter)[0]]
            staged = staged[~lookahead.is_known(*self._afterstates(staged))]
            _in_whole_turns(
                lookahead,
                lambda searcher, part: self._search_in_stages(searcher, staged[part], depth, chosen_filter),
                self._plays.turn[staged],
                _PLAYS_STAGED_AT_ONCE,
                _LEAST_STAGED_A_THREAD,
            )
        while len(fresh := among[self._passing(among, depth, chosen_filter)[0]]):
            valuation = lookahead.after_play(*self._afterstates(fresh), depth, self.chances[fresh])
            self._note(fresh, valuation, depth, error_left)
            if not chosen_filter.errors:
                break
        return among[self.depths[among] == depth]

    def best_first(self) -> Ints:
        """The plays' order, by turn.

        Deeper plays come first, since values from different depths do not compare well.
        """
        return np.lexsort((*self._merits(np.arange(len(self._plays))), -self.depths, self._plays.turn))

    def _search_in_stages(self, lookahead: Lookahead, among: Ints, depth: int, chosen_filter: Filter) -> None:
        """A play that drops out on the way counts as searched one ply less."""
        search, last = lookahead.in_stages(*self._afterstates(among), depth, self.chances[among]), len(_STAGE_ROLLS) - 1
        for number in range(last + 1):
            going_on, may_drop_out = self._passing(among, depth, chosen_filter)
            if not going_on.any():
                return
            stage = np.where(self._counts(among, may_drop_out) > 0, number, last)
            chances, values = search(_STAGE_ROLLS[stage] * going_on)
            stage = stage[going_on]
            valuation = Valuation(chances[going_on], values[going_on])
            self._note(among[going_on], valuation, depth - (stage < last), _STAGE_ERRORS[stage])

    def _afterstates(self, part: Ints) -> tuple[Boards, Ints]:
        return self._plays.boards.take(part, axis=0), self._rows[part, None]

    def _note(self, part: Ints, valuation: Valuation, depths: Ints | int, error_left: Floats | float) -> None:
        self.chances[part], self.depths[part] = valuation.chances, depths
        self.equities[part] = self._lookahead.table.equity(valuation.values[:, 0], self._rows[part])
        self._errors[part] = error_left * self._first_errors[part]

    def _passing(self, among: Ints, depth: int, chosen_filter: Filter) -> tuple[Flags, Flags]:
        """The plays that pass the filter and have yet to reach the depth; and those that pass only for being close."""
        place, is_done = group_places(self._merits(among), self._plays.turn[among]), self.depths[among] == depth
        is_due = self._required[among] | (place < chosen_filter.least) | is_done
        passes = is_due | (self._is_close(among, chosen_filter, is_done) & (place < chosen_filter.most))
        if self._needs_a_rival:
            passes &= self._counts(among, passes) > 1
        return passes & ~is_done, passes & ~is_due

    def _is_close(self, among: Ints, chosen_filter: Filter, is_done: Flags) -> Flags:
        turn, equities = self._plays.turn[among], self.equities[among]
        reach = chosen_filter.errors * self._errors[among]
        margin = np.where(chosen_filter.in_stages & (self.depths[among] > 0), -_LEAST_GAIN, chosen_filter.margin)
        # Once some of a turn's plays have been searched, they alone set the standard.
        counts = is_done | (self._counts(among, is_done) == 0)
        surely_reached = group_max(np.where(counts, equities - reach, -np.inf), turn, self._turns)[turn]
        return equities + reach + margin >= surely_reached

    def _counts(self, among: Ints, flags: Flags) -> Ints:
        """For each play, how many of its turn's are flagged."""
        turn = self._plays.turn[among]
        return np.bincount(turn[flags], minlength=self._turns)[turn]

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
