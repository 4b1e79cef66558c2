"""The cube decision, from the values of no double and of double/take: for one position, and for a batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.position import Act

from .table import StakeTable

# In equity. Closer than this, two actions are worth the same, and the bolder one is taken.
SAME = 1e-5


def given_up(double_take: Any, double_pass: Any = 1.0) -> dict[Act, Any]:
    """What each answer to a double is worth to the doubler, for numbers or arrays."""
    return {Act.TAKE: double_take, Act.PASS: double_pass, Act.BEAVER: 2 * double_take}


def after_double(double_take: Any, double_pass: Any = 1.0, beavers: Any = False) -> Floats:
    """What doubling is worth against the best answer that the rules allow."""
    take, drop, beaver = given_up(double_take, double_pass).values()
    return np.minimum(np.minimum(take, drop), np.where(beavers, beaver, np.inf))


@dataclass(frozen=True, slots=True)
class CubeAction:
    no_double: float
    double_take: float
    double_pass: float = 1.0
    beavers: bool = False  # whether the rules allow them

    @property
    def take(self) -> bool:
        return self.double_take <= self.double_pass + SAME

    @property
    def beaver(self) -> bool:
        return self.beavers and self.double_take < 0

    @property
    def times_take(self) -> int:
        """How many times double/take's equity, and so its error, is in that of doubling. A pass is exact."""
        return 2 if self.beaver else int(self.take)

    @property
    def doubled(self) -> float:
        """The equity of doubling, against the best answer."""
        return float(after_double(self.double_take, self.double_pass, self.beavers))

    @property
    def optional(self) -> bool:
        """A double that is passed is never optional, even where waiting would cash the game a turn later."""
        return self.take and abs(self.doubled - self.no_double) <= SAME

    @property
    def double(self) -> bool:
        return self.doubled >= self.no_double - SAME

    @property
    def too_good(self) -> bool:
        return self.no_double > self.double_pass + SAME

    @property
    def equity(self) -> float:
        return max(self.no_double, self.doubled)


def _doubled_values(double_take: Floats, table: StakeTable, rows: Ints) -> Floats:
    return after_double(double_take, table.cash.take(rows), table.beavers.take(rows))


def best_values(no_double: Floats, double_take: Floats, table: StakeTable, rows: Ints, may_double: Flags) -> Floats:
    return np.where(may_double, np.maximum(no_double, _doubled_values(double_take, table, rows)), no_double)


def doubles_and_passes(no_double: Floats, double_take: Floats, table: StakeTable, rows: Ints) -> tuple[Flags, Flags]:
    """Where the side on roll doubles, and where that is passed."""
    same = SAME * (table.cash[rows] - table.drop[rows]) / 2
    taken = double_take <= table.cash[rows] + same
    gains = _doubled_values(double_take, table, rows) >= no_double - same
    # A double that risks nothing is right whenever it would be taken, whatever the estimates say.
    doubles = table.can_double[rows] & (gains | (table.doubles_freely[rows] & taken))
    return doubles, doubles & ~taken
