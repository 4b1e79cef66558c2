"""Expectiminimax over the 21 rolls, a level at a time, carrying several cube states down one tree."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import NO_PRUNING, Pruning
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip, is_race
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, MIXED_ROLLS, ROLL_COUNT

from .best_plays import ChosenPlays, best_plays, contenders
from .leaves import Leaves, Worth, after_cube_action
from .roll_samples import corrected, first_rolls, varied_rolls

# Boards expanded at once. This bounds memory at any depth and batch size.
_CHUNK = 512
_LEAST_EACH = 48
# The replies to so many rolls tell half of how the others would change if they were searched on too.
_ROLLS_FOR_HALF_TRUST = 3


class Starts(NamedTuple):
    """Positions before the roll."""

    boards: Boards  # seen by the side on roll
    rows: Ints
    may_double: Flags  # or has the moment for that passed?

    def take(self, indices: Ints) -> "Starts":
        return Starts(self.boards[indices], self.rows[indices], self.may_double[indices])


@dataclass(frozen=True)
class Lookahead:
    """In `rows`, each board has one or more stakes of one game. Each gets its own plays; chances follow the first's."""

    leaves: Leaves
    pruning: Pruning = NO_PRUNING
    pool: ThreadPoolExecutor | None = None
    threads: int = 1
    plies_above: int = 0  # between the root's plays and the boards that this is asked about

    @property
    def table(self) -> StakeTable:
        return self.leaves.table

    @property
    def uses_small_network(self) -> bool:
        return self.leaves.evaluator.has_small_network and self.pruning != NO_PRUNING

    def pruned(self, pruning: Pruning) -> "Lookahead":
        return replace(self, pruning=pruning if self.leaves.evaluator.allows_pruning else NO_PRUNING)

    def on_roll(self, starts: Starts, plies: int) -> Worth:
        boards, rows, may_double = starts
        worth = Worth(np.empty((len(rows), OUTCOMES)), np.empty((len(rows), 1)))
        if may_double.any():
            theirs = self.after_play(flip(boards[may_double]), self.table.flipped[rows[may_double], None], plies)
            worth.chances[may_double], worth.values[may_double] = swap_sides(theirs.chances), -theirs.values
        if (rolling := ~may_double).any():
            own = self.before_roll(flip(boards[rolling]), rows[rolling, None], plies)
            worth.chances[rolling], worth.values[rolling] = own
        return worth

    def after_play(self, afterstates: Boards, rows: Ints, plies: int) -> Worth:
        """The worth for the side that played. The opponent may double before rolling."""
        return after_cube_action(self.table, afterstates, rows, partial(self.before_roll, afterstates, plies=plies))

    def before_roll(self, afterstates: Boards, rows: Ints, plies: int) -> Worth:
        """The worth for the side about to roll, and not doubling, after each afterstate."""
        if not plies:
            return self.leaves.before_roll(afterstates, self.leaves.evaluator.appraise(afterstates), rows)

        worth = Worth(np.empty((len(rows), OUTCOMES), np.float32), np.empty(rows.shape))
        known = bearoff.in_two_sided_table(afterstates) & self.table.is_money[rows].all(axis=1)
        known |= afterstates[:, OFF] == CHECKERS
        if known.any():
            worth.chances[known], worth.values[known] = self.before_roll(afterstates[known], rows[known], 0)

        def deepen(lookahead: Lookahead, part: Ints) -> None:
            by_roll = lookahead.by_roll(flip(afterstates[part]), rows[part], plies)
            worth.chances[part], worth.values[part] = (mean_over_rolls(column) for column in by_roll)

        open_rows = np.flatnonzero(~known)
        # A level too narrow for every thread leaves the sharing to the next, which is 21 times as wide.
        too_narrow = plies > 1 and len(open_rows) < _LEAST_EACH * self.threads
        self.in_chunks(deepen, open_rows, least_each=len(open_rows) if too_narrow else _LEAST_EACH)
        return worth

    def by_roll(self, boards: Boards, rows: Ints, plies: int) -> Worth:
        """The worth of each roll's best play, with 21 rows for each board. Memory grows with the batch."""
        return self.plays_by_roll(boards, rows, plies)[1]

    def plays_by_roll(self, boards: Boards, rows: Ints, plies: int) -> tuple[ChosenPlays, Worth]:
        """As `by_roll`, with the plays that were chosen."""
        pruning, small = self.pruning, self.uses_small_network
        # 1. The policy drops the plays that could cost little, and the small network chooses among the rest.
        least_share = pruning.later_share if self.plies_above else pruning.first_share
        plays = self.leaves.evaluator.plays_worth_evaluating(boards, least_share)
        found = best_plays(self.leaves, plays, rows, ROLL_COUNT, small)

        # 2. A reply counts for too much to be left to the small network. The large one settles what is close.
        if small and not self.plies_above and pruning.errors_allowed:
            plays, small = plays.where(contenders(self.leaves, plays, found, pruning.errors_allowed)), False
            found = best_plays(self.leaves, plays, rows, ROLL_COUNT)
        if plies == 1 and not small:
            return found, found.by_roll()

        # 3. The chosen plays are searched on, or at the last ply valued by the large network: all, or a sample.
        sample, trust = self._rolls_to_look_closer_at(boards, found, plies)
        if not sample.any():
            return found, found.by_roll()
        chances, values = corrected(found.by_roll(), self._searched_on(found, sample, plies - 1), sample, trust)
        # Without a cube the value follows from the outcomes, which the correction held within bounds of their own.
        first_rows = rows[:, 0].repeat(ROLL_COUNT)
        cubeless = np.flatnonzero(~self.table.is_live.take(first_rows))
        values[cubeless, 0] = self.table.cubeless_value(chances[cubeless], first_rows[cubeless])
        return found, Worth(chances, values)

    def _rolls_to_look_closer_at(self, boards: Boards, found: ChosenPlays, plies: int) -> tuple[Flags, float]:
        """A sample by board and roll; and how far what they show is taken to hold for the other rolls."""
        pruning, errors = self.pruning, found.errors.take(found.best[:, 0]).reshape(-1, ROLL_COUNT)
        if not self.plies_above:
            sample = first_rolls(np.full(len(boards), pruning.rolls))
            sample[:, MIXED_ROLLS:] &= (errors[:, MIXED_ROLLS:] >= pruning.sure_error) | is_race(boards)[:, None]
            return sample, pruning.rolls / (pruning.rolls + _ROLLS_FOR_HALF_TRUST)
        # A sample's error falls with the root of its size. Each further ply has several times the samples to average.
        counts = np.ceil(np.square(errors.mean(axis=1) / (pruning.tolerance * 2 ** (self.plies_above - 1) + 1e-9)))
        if plies > 1:
            # The errors of a race are the cube's, which no network estimates.
            counts[is_race(boards) | (not pruning.tolerance)] = ROLL_COUNT
        else:
            counts[is_race(boards)] = 0
        return varied_rolls(boards, counts.clip(max=ROLL_COUNT).astype(np.intp)), 1

    def _searched_on(self, found: ChosenPlays, sample: Flags, plies: int) -> Worth:
        """The worth of the best plays of the sampled rolls."""
        best = found.best[sample.ravel()]
        # In order of their boards, which keeps relatives in one chunk, to merge below.
        chosen, first_use, copy_of = np.unique(best, return_index=True, return_inverse=True)
        order = np.argsort(first_use)
        below = replace(self, plies_above=self.plies_above + 1)
        chances, values = below.after_play(found.afterstates[chosen[order]], found.rows[chosen[order]], plies)
        row = np.argsort(order)[copy_of].reshape(best.shape)
        return Worth(chances.take(row[:, 0], axis=0), np.take_along_axis(values, row, 0))

    def in_chunks(
        self, work: Callable[["Lookahead", Ints], None], items: Ints, chunk: int = _CHUNK, least_each: int = _LEAST_EACH
    ) -> None:
        """Spreads over as many threads as get `least_each` items; with fewer they mostly wait for the GIL."""
        if not len(items):
            return
        parts = -(-len(items) // chunk)
        threads = min(self.threads, len(items) // least_each)
        if self.pool is None or threads < 2:
            for part in np.array_split(items, parts):
                work(self, part)
        else:
            alone = replace(self, pool=None)
            list(self.pool.map(lambda part: work(alone, part), np.array_split(items, -(-parts // threads) * threads)))


def mean_over_rolls(by_roll: Floats) -> Floats:
    return np.einsum("nrc,r->nc", by_roll.reshape(-1, ROLL_COUNT, by_roll.shape[1]), EXACT_ROLL_CHANCES)
