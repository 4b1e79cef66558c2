"""Expectiminimax over the 21 rolls, a level at a time, carrying several cube states down one tree."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_argmax, merge_equal_rows
from barpoint.engine.cube.action import best_values
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.cube.values import CubeModel
from barpoint.engine.effort import Pruning
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT
from barpoint.engine.rules.plays import Plays

# Boards expanded at once. This bounds memory at any depth and batch size.
_CHUNK = 256
_LEAST_EACH = 48


class Starts(NamedTuple):
    """Positions before the roll."""

    boards: Boards  # seen by the side on roll
    rows: Ints
    may_double: Flags  # or has the moment for that passed?

    def take(self, indices: Ints) -> "Starts":
        return Starts(self.boards[indices], self.rows[indices], self.may_double[indices])


class Worth(NamedTuple):
    chances: Floats  # cubeless outcomes, by board
    values: Floats  # cubeful, by board and stake


class BestPlays(NamedTuple):
    """Candidate plays with their 0-ply worth, and the best of them for each roll and stake."""

    afterstates: Boards
    worth: Worth
    best: Ints  # by board and each of its rolls in turn, and by stake

    def by_roll(self) -> Worth:
        return Worth(
            self.worth.chances.take(self.best[:, 0], axis=0), np.take_along_axis(self.worth.values, self.best, 0)
        )


@dataclass(frozen=True)
class Lookahead:
    """In `rows`, each board has one or more stakes of one game. Each gets its own plays; chances follow the first's."""

    evaluator: Evaluator
    cube: CubeModel
    table: StakeTable
    pruning: Pruning
    pool: ThreadPoolExecutor | None = None
    threads: int = 1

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
        """For the side that played. The opponent may double before rolling."""
        table = self.table
        theirs = table.flipped.take(rows)
        may_double = table.can_double.take(theirs)
        doubling = np.flatnonzero(may_double.any(axis=0))
        taken = np.where(may_double, table.taken.take(theirs), theirs)[:, doubling]
        chances, values = self.before_roll(afterstates, np.hstack([theirs, taken]), plies)
        best, double_take = values[:, : rows.shape[1]], values[:, rows.shape[1] :]
        going_on = afterstates[:, OFF] < CHECKERS
        best[:, doubling] = best_values(best[:, doubling], double_take, table, theirs[:, doubling], going_on)
        return Worth(swap_sides(chances), -best)

    def before_roll(self, afterstates: Boards, rows: Ints, plies: int) -> Worth:
        """For the side about to roll, and not doubling, after each afterstate."""
        if not plies:
            appraisal = self.evaluator.appraise(afterstates)
            values = self.cube.no_double_values(afterstates, appraisal, self.table, rows)
            return Worth(swap_sides(appraisal.chances), values)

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
        if plies == 1:
            return self.best_plays(boards, rows, self.pruning.last_ply).by_roll()
        plays = self.best_plays(boards, rows, self.pruning.earlier)
        # In order of their boards, which keeps relatives in one chunk, to merge below.
        chosen, first_use, copy_of = np.unique(plays.best, return_index=True, return_inverse=True)
        order = np.argsort(first_use)
        board = first_use[order] // (ROLL_COUNT * rows.shape[1])
        afterstates = plays.afterstates[chosen[order]]
        worth = self.after_play(afterstates, rows[board], plies - 1)
        return BestPlays(afterstates, worth, np.argsort(order)[copy_of].reshape(plays.best.shape)).by_roll()

    def best_plays(self, boards: Boards, rows: Ints, least_share: float) -> BestPlays:
        return self.best_of(self.evaluator.likely_plays(boards, least_share), rows, ROLL_COUNT)

    def best_of(self, plays: Plays, rows: Ints, rolls_each: int) -> BestPlays:
        """The plays are those of `rolls_each` rolls on each of the boards that `rows` is for."""
        board = plays.turn // rolls_each
        # Different rolls and plays often lead to the same board, at the same stakes.
        stakes = merge_equal_rows(rows)[1].astype(np.uint32).take(board)
        kept, copy_of = merge_equal_rows(np.column_stack([plays.boards.view(np.uint32), stakes]))
        afterstates, kept_rows = plays.boards.take(kept, axis=0), rows.take(board.take(kept), axis=0)
        worth = self.after_play(afterstates, kept_rows, 0)

        # Where the opponent will cash whatever is played, the cubeless value still tells plays apart.
        appeal = worth.values.T + 1e-6 * self.table.cubeless_value(worth.chances, kept_rows[:, 0])
        best = [group_argmax(column.take(copy_of), plays.turn, len(rows) * rolls_each) for column in appeal]
        return BestPlays(afterstates, worth, copy_of.take(np.stack(best, axis=1)))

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
