"""The top of the search's tree: what each of the 21 rolls is worth, and how it is played."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.rules.board import flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT
from barpoint.engine.rules.position import Position, stack_boards

from .lookahead import Lookahead


class RollValues(NamedTuple):
    """For the side on roll, in the order of `ROLLS`. Equities are per unit of the cube before any double."""

    equities: Floats
    results: list[bytes]  # with the opponent on roll

    @property
    def mean(self) -> float:
        return float(EXACT_ROLL_CHANCES @ self.equities)


class NextRoll(NamedTuple):
    no_double: RollValues
    double_take: RollValues | None  # None if there can be no double


def next_rolls(lookahead: Lookahead, positions: Sequence[Position], plies: int) -> list[NextRoll]:
    """The positions' stakes are the rows of the lookahead's table."""
    table, rows = lookahead.table, lookahead.table.rows
    may_double = table.can_double[rows] | [position.doubled for position in positions]
    stakes = np.stack([rows, np.where(may_double, table.taken[rows], rows)], axis=1)
    found, valuation = lookahead.plays_by_roll(stack_boards(position.board for position in positions), stakes, plies)

    def values(place: int, column: int) -> RollValues:
        rolls = slice(place * ROLL_COUNT, (place + 1) * ROLL_COUNT)
        results = flip(found.evaluation.afterstates[found.best[rolls, column]])
        return RollValues(table.equity(valuation.values[rolls, column], rows[place]), list(map(bytes, results)))

    return [NextRoll(values(place, 0), values(place, 1) if may else None) for place, may in enumerate(may_double)]
