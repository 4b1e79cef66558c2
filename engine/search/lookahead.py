"""Expectiminimax over the 21 rolls, a level at a time, carrying several cube states down one tree."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_argmax, merge_equal_rows
from barpoint.engine.cube import janowski
from barpoint.engine.cube.stakes import StakeTable
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT

# Boards expanded at once. This bounds memory at any depth and batch size.
_CHUNK = 256
_LEAST_EACH = 48


class Worth(NamedTuple):
    chances: Floats  # cubeless outcomes, by board
    values: Floats  # cubeful, by board and stake


class BestPlays(NamedTuple):
    """For each board and each of the 21 rolls in turn."""

    afterstates: Boards
    chances: Floats


@dataclass(frozen=True)
class Lookahead:
    """In `rows`, each board has one or more of the table's stakes; plays are chosen for the first."""

    evaluator: Evaluator
    table: StakeTable
    least_shares: tuple[float, float]  # how hard the policy prunes on the last ply, and on earlier ones
    pool: ThreadPoolExecutor | None = None
    threads: int = 1

    def after_play(self, afterstates: Boards, rows: Ints, plies: int, chances: Floats) -> Worth:
        """For the side that played, given its 0-ply `chances`. The opponent may double before rolling."""
        table = self.table
        theirs = table.flipped.take(rows)
        may_double = table.can_double.take(theirs).any()
        wanted = np.hstack([theirs, table.taken.take(theirs)]) if may_double else theirs
        worth = self.before_roll(afterstates, wanted, plies, swap_sides(chances))
        values = worth.values
        if may_double:
            no_double, double_take = np.hsplit(values, 2)
            values = janowski.best_values(no_double, double_take, table, theirs, afterstates[:, OFF] < CHECKERS)
        return Worth(swap_sides(worth.chances), -values)

    def before_roll(self, afterstates: Boards, rows: Ints, plies: int, chances: Floats) -> Worth:
        """For the side about to roll, and not doubling, after each afterstate; `chances` are its 0-ply ones."""
        worth = Worth(chances.copy(), janowski.no_double_values(afterstates, chances, self.table, rows))
        if plies:
            known = bearoff.in_two_sided_table(afterstates) & self.table.is_money[rows[:, 0]]
            open_rows = np.flatnonzero(~known & (afterstates[:, OFF] < CHECKERS))

            def deepen(lookahead: Lookahead, part: Ints) -> None:
                by_roll = lookahead.by_roll(flip(afterstates[part]), rows[part], plies)
                worth.chances[part], worth.values[part] = (mean_over_rolls(column) for column in by_roll)

            # A level too narrow for every thread leaves the sharing to the next, which is 21 times as wide.
            too_narrow = plies > 1 and len(open_rows) < _LEAST_EACH * self.threads
            self.in_chunks(deepen, open_rows, least_each=len(open_rows) if too_narrow else _LEAST_EACH)
        return worth

    def by_roll(self, boards: Boards, rows: Ints, plies: int) -> Worth:
        """The worth of each roll's best play, with 21 rows for each board. Memory grows with the batch."""
        best = self.best_plays(boards, rows[:, 0], self.least_shares[plies > 1])
        rows = np.repeat(rows, ROLL_COUNT, axis=0)
        if plies == 1:
            return self.after_play(best.afterstates, rows, 0, best.chances)
        # A board's first stake decides its others. Staying in order keeps relatives in one chunk, to merge below.
        kept, copy_of = merge_equal_rows(np.hstack([best.afterstates.view(np.uint32), rows[:, :1]]))
        in_order = np.sort(kept)
        worth = self.after_play(best.afterstates[in_order], rows[in_order], plies - 1, best.chances[in_order])
        copy_of = np.searchsorted(in_order, kept)[copy_of]
        return Worth(worth.chances[copy_of], worth.values[copy_of])

    def best_plays(self, boards: Boards, rows: Ints, least_share: float) -> BestPlays:
        plays = self.evaluator.likely_plays(boards, least_share)
        chances = self.evaluator.transposing_afterstates(plays.boards)
        play_rows = rows.take(plays.turn // ROLL_COUNT)
        values = self.after_play(plays.boards, play_rows[:, None], 0, chances).values[:, 0]
        # Where the opponent will cash whatever is played, the cubeless value still tells plays apart.
        values += 1e-6 * self.table.cubeless_value(chances, play_rows)
        best = group_argmax(values, plays.turn, len(boards) * ROLL_COUNT)
        return BestPlays(plays.boards.take(best, axis=0), chances.take(best, axis=0))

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
