"""Chooses each roll's play at 0-ply, as is done at every node inside the tree."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, could_be_group_max, group_argmax, merge_equal_rows
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.plays import Plays

from .leaves import Leaves, Worth


class ChosenPlays(NamedTuple):
    """Distinct afterstates with their 0-ply worth, and the best of them for each roll and stake."""

    afterstates: Boards
    rows: Ints  # by afterstate and stake
    worth: Worth
    errors: Floats  # by afterstate, as the network that valued it estimates them
    of_play: Ints  # the afterstate that each play leads to
    best: Ints  # by board and each of its rolls in turn, and by stake

    def by_roll(self) -> Worth:
        return Worth(
            self.worth.chances.take(self.best[:, 0], axis=0), np.take_along_axis(self.worth.values, self.best, 0)
        )


def best_plays(leaves: Leaves, plays: Plays, rows: Ints, rolls_each: int, small: bool = False) -> ChosenPlays:
    """The plays are those of `rolls_each` rolls on each of the boards that `rows` is for."""
    board = plays.turn // rolls_each
    # Different rolls and plays often lead to the same board, at the same stakes.
    stakes = merge_equal_rows(rows)[1].astype(np.uint32).take(board)
    kept, copy_of = merge_equal_rows(np.column_stack([plays.boards.view(np.uint32), stakes]))
    afterstates, kept_rows = plays.boards.take(kept, axis=0), rows.take(board.take(kept), axis=0)
    appraisal = leaves.evaluator.appraise(afterstates, small)
    worth = leaves.after_play(afterstates, appraisal, kept_rows)

    # Where the opponent will cash whatever is played, the cubeless value still tells plays apart.
    appeal = worth.values.T + 1e-6 * leaves.table.cubeless_value(worth.chances, kept_rows[:, 0])
    best = [group_argmax(column.take(copy_of), plays.turn, len(rows) * rolls_each) for column in appeal]
    return ChosenPlays(afterstates, kept_rows, worth, appraisal.errors, copy_of, copy_of.take(np.stack(best, axis=1)))


def contenders(leaves: Leaves, plays: Plays, found: ChosenPlays, errors_allowed: float) -> Flags:
    """The plays that could be best at some stake, if each value were out by so many of its estimated errors."""
    table, could_be_best = leaves.table, np.zeros(len(plays), bool)
    for values, rows in zip(found.worth.values.T, found.rows.T, strict=True):
        reach = errors_allowed * found.errors * (table.cash - table.drop).take(rows) / 2
        play_values, play_reach = values.take(found.of_play), reach.take(found.of_play)
        could_be_best |= could_be_group_max(play_values, play_reach, plays.turn, len(found.best))
    return could_be_best
