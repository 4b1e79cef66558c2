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
from barpoint.engine.rules.board import CHECKERS, OFF, WIDTH, Boards, flip, is_race, pips
from barpoint.engine.rules.dice import ROLL_COUNT, mean_over_rolls
from barpoint.engine.workers.waiting import mapped

from .best_plays import ChosenPlays, best_plays
from .leaves import Leaves, OpponentsCube, Valuation
from .roll_samples import RollSample, first_rolls, varied_rolls

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Boards expanded at once. This bounds memory at any depth and batch size.
_CHUNK = 512
_LEAST_EACH = 48
# Of the rolls after a root's play: the fewest that are searched on, and how many tell half about the others.
_FEWEST_ROLLS, _ROLLS_FOR_HALF_TRUST = 5, 2
# In pips. The errors of a shorter race are the cube's, which no network estimates.
_LONG_RACE = 70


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

    def on_roll(self, starts: Starts, plies: int) -> Valuation:
        boards, rows, may_double = starts
        valuation = Valuation(np.empty((len(rows), OUTCOMES)), np.empty((len(rows), 1)))
        if may_double.any():
            theirs = self.after_play(flip(boards[may_double]), self.table.flipped[rows[may_double], None], plies)
            valuation.chances[may_double], valuation.values[may_double] = swap_sides(theirs.chances), -theirs.values
        if (rolling := ~may_double).any():
            own = self.before_roll(flip(boards[rolling]), rows[rolling, None], plies)
            valuation.chances[rolling], valuation.values[rolling] = own
        return valuation

    def after_play(self, afterstates: Boards, rows: Ints, plies: int, chances: Floats | None = None) -> Valuation:
        """The valuation for the side that played. The opponent may double before rolling.

        The `chances` at 0-ply, if they are known, spare the search of doubles that are plainly wrong.
        """
        cube = OpponentsCube(self.table, afterstates, rows, chances if self.is_pruned else None)
        return cube.after_action(self.before_roll(afterstates, cube.rows, plies))

    def in_stages(self, afterstates: Boards, rows: Ints, plies: int, chances: Floats) -> Callable[[Ints], Valuation]:
        """`after_play` in stages: each call searches on the replies to at most so many rolls, by afterstate.

        With 0 that is about a 1-ply search, and with 21 the whole one. No afterstate may be `is_known`.
        """
        cube = OpponentsCube(self.table, afterstates, rows, chances)
        _, sample = self._sampled(flip(afterstates), cube.rows, plies)

        def search(rolls: Ints) -> Valuation:
            return cube.after_action(Valuation(*map(mean_over_rolls, self._corrected(sample, cube.rows, rolls))))

        return search

    def is_known(self, afterstates: Boards, rows: Ints) -> Flags:
        """Where a search could add nothing."""
        in_table = bearoff.in_two_sided_table(afterstates) & self.table.is_money[rows].all(axis=1)
        return in_table | (afterstates[:, OFF] == CHECKERS)

    def before_roll(self, afterstates: Boards, rows: Ints, plies: int) -> Valuation:
        """The valuation for the side about to roll, and not doubling, after each afterstate."""
        if not plies:
            return self.leaves.before_roll(self.leaves.evaluator.evaluate(afterstates), rows)

        valuation = Valuation(np.empty((len(rows), OUTCOMES), np.float32), np.empty(rows.shape))
        if (known := self.is_known(afterstates, rows)).any():
            valuation.chances[known], valuation.values[known] = self.before_roll(afterstates[known], rows[known], 0)

        def deepen(lookahead: Lookahead, part: Ints) -> None:
            by_roll = lookahead.by_roll(flip(afterstates[part]), rows[part], plies)
            valuation.chances[part], valuation.values[part] = map(mean_over_rolls, by_roll)

        open_rows = np.flatnonzero(~known)
        # A level too narrow for every thread leaves the sharing to the next, which is 21 times as wide.
        too_narrow = plies > 1 and len(open_rows) < _LEAST_EACH * self.threads
        self.in_chunks(deepen, open_rows, least_each=len(open_rows) if too_narrow else _LEAST_EACH)
        return valuation

    def by_roll(self, boards: Boards, rows: Ints, plies: int) -> Valuation:
        """The valuation of each roll's best play, with 21 rows for each board. Memory grows with the batch."""
        return self.plays_by_roll(boards, rows, plies)[1]

    def plays_by_roll(self, boards: Boards, rows: Ints, plies: int) -> tuple[ChosenPlays, Valuation]:
        """As `by_roll`, with the plays that were chosen."""
        found, sample = self._sampled(boards, rows, plies)
        return found, self._corrected(sample, rows)

    def _sampled(self, boards: Boards, rows: Ints, plies: int) -> tuple[ChosenPlays, RollSample]:
        # 1. The policy drops the plays that could cost little.
        pruning = self.pruning
        least_share = pruning.later_share if self.plies_above else pruning.first_share
        plays = self.leaves.evaluator.policy.likely_plays(boards, least_share)

        # 2. The small network chooses among the rest. A reply counts for more, so the large one settles what is close.
        errors_allowed = 0 if self.plies_above and self.is_pruned else pruning.errors_allowed
        found = best_plays(self.leaves, plays, rows, ROLL_COUNT, errors_allowed)

        # 3. The chosen plays are searched on, or at the last ply valued by the large network: all, or a sample.
        look_closer = partial(self._searched_on, found, plies=plies - 1)
        return found, RollSample(found.by_roll(), look_closer, *self._rolls_to_look_closer_at(boards, found, plies))

    def _corrected(self, sample: RollSample, rows: Ints, most_rolls: Ints | None = None) -> Valuation:
        valuation = sample.corrected(True if most_rolls is None else first_rolls(most_rolls))
        # Without a cube the value follows from the outcomes, which the correction held within bounds of their own.
        is_cubeless = ~self.table.is_live.take(rows[:, 0]) & sample.seen.any(axis=1)
        if len(cubeless := np.flatnonzero(is_cubeless.repeat(ROLL_COUNT))):
            stakes = rows[cubeless // ROLL_COUNT, 0]
            valuation.values[cubeless, 0] = self.table.cubeless_value(valuation.chances[cubeless], stakes)
        return valuation

    def _rolls_to_look_closer_at(self, boards: Boards, found: ChosenPlays, plies: int) -> tuple[Flags, int]:
        """A sample by board and roll; and how many rolls tell half about the others."""
        pruning, chosen = self.pruning, found.best[:, 0].reshape(-1, ROLL_COUNT)
        if plies == 1 and not found.evaluation.is_rough.any():
            return np.zeros(chosen.shape, bool), 0
        errors = found.evaluation.errors.take(chosen).mean(axis=1, dtype=float)
        if plies > 1 and not self.plies_above:
            counts = np.maximum(errors / (pruning.error_a_roll + 1e-12), _FEWEST_ROLLS)
            counts[is_race(boards) & (pips(boards) < _LONG_RACE) | (not pruning.error_a_roll)] = ROLL_COUNT
            return first_rolls(counts), _ROLLS_FOR_HALF_TRUST
        # A sample's error falls with the root of its size. Each further ply has several times the samples to average.
        tolerance = pruning.tolerance * 2.0 ** (self.plies_above - 1) + 1e-9
        counts = np.square(errors / tolerance)
        if plies > 1:
            counts[is_race(boards) | (not pruning.tolerance)] = ROLL_COUNT
        else:
            counts[~found.evaluation.is_rough.take(chosen).any(axis=1)] = 0
        return varied_rolls(boards, counts), 0

    def _searched_on(self, found: ChosenPlays, sample: Flags, plies: int) -> Valuation:
        """The valuation of the best plays of the sampled rolls."""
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
        return Valuation(chances.take(row[:, 0], axis=0), np.take_along_axis(values, row, 0))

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
            list(mapped(_pool(self.threads), partial(work, replace(self, threads=1)), shares))


@cache
def _pool(threads: int) -> "Executor":
    """A small job never needs one, and should not wait for the import."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads)
