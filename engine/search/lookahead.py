"""Expectiminimax over the 21 rolls, a level at a time, carrying several cube states down one tree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, merge_equal_rows
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import NO_PRUNING, Pruning
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, WIDTH, Boards, flip, is_race
from barpoint.engine.rules.dice import ROLL_COUNT, mean_over_rolls

from .best_plays import ChosenPlays, best_plays
from .leaves import Leaves, Worth, after_cube_action
from .roll_samples import corrected, first_rolls, varied_rolls

if TYPE_CHECKING:
    from concurrent.futures import Executor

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
    threads: int = 1
    plies_above: int = 0  # between the root's plays and the boards that this is asked about

    @property
    def table(self) -> StakeTable:
        return self.leaves.table

    @property
    def is_pruned(self) -> bool:
        return self.pruning != NO_PRUNING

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

    def after_play(self, afterstates: Boards, rows: Ints, plies: int, chances: Floats | None = None) -> Worth:
        """The worth for the side that played. The opponent may double before rolling.

        The `chances` at 0-ply, if they are known, spare the search of doubles that are plainly wrong.
        """
        before_roll = partial(self.before_roll, afterstates, plies=plies)
        return after_cube_action(self.table, afterstates, rows, before_roll, chances if self.is_pruned else None)

    def before_roll(self, afterstates: Boards, rows: Ints, plies: int) -> Worth:
        """The worth for the side about to roll, and not doubling, after each afterstate."""
        if not plies:
            return self.leaves.before_roll(self.leaves.evaluator.evaluate(afterstates), rows)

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
        # 1. The policy drops the plays that could cost little.
        pruning = self.pruning
        least_share = pruning.later_share if self.plies_above else pruning.first_share
        plays = self.leaves.evaluator.policy.likely_plays(boards, least_share)

        # 2. The small network chooses among the rest. A reply counts for more, so the large one settles what is close.
        errors_allowed = 0 if self.plies_above and self.is_pruned else pruning.errors_allowed
        found = best_plays(self.leaves, plays, rows, ROLL_COUNT, errors_allowed)
        if plies == 1 and not found.evaluation.is_rough.any():
            return found, found.by_roll()

        # 3. The chosen plays are searched on, or at the last ply valued by the large network: all, or a sample.
        sample, trust = self._rolls_to_look_closer_at(boards, found, plies)
        if not sample.any():
            return found, found.by_roll()
        chances, values = corrected(found.by_roll(), self._searched_on(found, sample, plies - 1), sample, trust)
        # Without a cube the value follows from the outcomes, which the correction held within bounds of their own.
        first_rows = rows[:, 0].repeat(ROLL_COUNT)
        cubeless = np.flatnonzero(~self.table.is_live.take(first_rows) & sample.any(axis=1).repeat(ROLL_COUNT))
        values[cubeless, 0] = self.table.cubeless_value(chances[cubeless], first_rows[cubeless])
        return found, Worth(chances, values)

    def _rolls_to_look_closer_at(self, boards: Boards, found: ChosenPlays, plies: int) -> tuple[Flags, float]:
        """A sample by board and roll; and how far what they show is taken to hold for the other rolls."""
        pruning, chosen = self.pruning, found.best[:, 0].reshape(-1, ROLL_COUNT)
        errors = found.evaluation.errors.take(chosen)
        if plies > 1 and not self.plies_above:
            sample = first_rolls(np.full(len(boards), pruning.rolls)) | (errors >= pruning.sure_error)
            # The errors of a race are the cube's, which no network estimates.
            return sample | is_race(boards)[:, None], pruning.rolls / (pruning.rolls + _ROLLS_FOR_HALF_TRUST)
        # A sample's error falls with the root of its size. Each further ply has several times the samples to average.
        tolerance = pruning.tolerance * 2.0 ** (self.plies_above - 1) + 1e-9
        counts = np.ceil(np.square(errors.mean(axis=1, dtype=float) / tolerance))
        if plies > 1:
            counts[is_race(boards) | (not pruning.tolerance)] = ROLL_COUNT
        else:
            counts[~found.evaluation.is_rough.take(chosen).any(axis=1)] = 0
        return varied_rolls(boards, counts.clip(max=ROLL_COUNT).astype(np.intp)), 1

    def _searched_on(self, found: ChosenPlays, sample: Flags, plies: int) -> Worth:
        """The worth of the best plays of the sampled rolls."""
        best = found.best[sample.ravel()]
        # Stakes mostly agree on a play, and rolls may lead to the same board.
        afterstates, rows = found.evaluation.afterstates.take(best.ravel(), axis=0), found.rows[best.ravel()]
        kept, copy_of = merge_equal_rows(np.column_stack([afterstates.view(np.uint32), rows.astype(np.uint32)]))
        if plies:
            # In order of their boards, which keeps relatives in one chunk, to be evaluated together.
            order = np.argsort(afterstates.take(kept, axis=0).view(f"V{WIDTH}").ravel())
            kept, copy_of = kept[order], np.argsort(order)[copy_of]
        evaluation, below = found.evaluation.take(best.ravel()[kept]), replace(self, plies_above=self.plies_above + 1)
        if plies:
            chances, values = below.after_play(evaluation.afterstates, rows[kept], plies, evaluation.chances)
        else:
            chances, values = self.leaves.after_play(self.leaves.evaluator.refine(evaluation), rows[kept])
        row = copy_of.reshape(best.shape)
        return Worth(chances.take(row[:, 0], axis=0), np.take_along_axis(values, row, 0))

    def in_chunks(
        self, work: Callable[["Lookahead", Ints], None], items: Ints, chunk: int = _CHUNK, least_each: int = _LEAST_EACH
    ) -> None:
        """Spreads over as many threads as get `least_each` items; with fewer they mostly wait for the GIL."""
        if not len(items):
            return
        parts = -(-len(items) // chunk)
        threads = min(self.threads, len(items) // least_each)
        if threads < 2:
            for part in np.array_split(items, parts):
                work(self, part)
        else:
            shares = np.array_split(items, min(-(-parts // threads) * threads, len(items)))
            list(_pool(self.threads).map(partial(work, replace(self, threads=1)), shares))


@cache
def _pool(threads: int) -> "Executor":
    """A small job never needs one, and should not wait for the import."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads)
