"""The stakes of a batch, in arrays."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.rules.position import LARGEST_CUBE

from .levels import Levels
from .stakes import Owner, Stake, payoffs


class StakeTable:
    """Numbers the given stakes and all that doubling leads to, so that a batch can mix them."""

    def __init__(self, stakes: Sequence[Stake]) -> None:
        self.stakes = list(dict.fromkeys(other for stake in dict.fromkeys(stakes) for other in _family(stake)))
        number = {stake: row for row, stake in enumerate(self.stakes)}
        self.rows = np.array([number[stake] for stake in stakes], np.intp)
        self.flipped = np.array([number[stake.flipped()] for stake in self.stakes], np.intp)
        self.taken = np.array([number.get(stake.taken(), row) for stake, row in number.items()], np.intp)
        self.payoffs = np.array([payoffs(stake) for stake in self.stakes], float).reshape(-1, 6)
        self.cash, self.drop = self.payoffs[:, 0].copy(), self.payoffs[:, 3].copy()
        self.can_double = np.array([stake.can_double for stake in self.stakes], bool)
        self.doubles_freely = np.array([stake.doubles_freely for stake in self.stakes], bool)
        self.is_live = self.can_double | self.can_double[self.flipped]
        _, self.owner, away, _, _, beavers = np.array(self.stakes, np.intp).reshape(-1, 6).T
        self.is_money, self.beavers = away == 0, beavers == 1

    @cached_property
    def levels(self) -> Levels:
        return _levels(tuple(self.stakes))

    def equity(self, values: Floats, rows: Ints) -> Floats:
        return 2 * (values - self.drop[rows]) / (self.cash[rows] - self.drop[rows]) - 1

    def value(self, equities: Floats, rows: Ints) -> Floats:
        return ((self.cash + self.drop) / 2).take(rows) + equities * ((self.cash - self.drop) / 2).take(rows)

    def cubeless_value(self, chances: Floats, rows: Ints) -> Floats:
        return np.einsum("no,no->n", chances, self.payoffs.take(rows, axis=0))

    def appeal(self, chances: Floats, rows: Ints) -> Floats:
        """A cubeless equity that ranks a roll's plays much as the cubeful one does, for a fraction of the work."""
        return np.einsum("no,no->n", chances, self._blended_payoffs.take(rows, axis=0))

    @cached_property
    def double_gains(self) -> Floats:
        """The equity that each stake gains by a double that is taken, by its opponent's outcomes."""
        gains = (self.payoffs[self.taken] - self.payoffs) / ((self.cash - self.drop) / 2)[:, None]
        return swap_sides(gains).astype(np.float32)

    @cached_property
    def _blended_payoffs(self) -> Floats:
        """A live cube may yet be turned, which changes what gammons are worth. Under the Jacoby rule it will be."""
        is_played_out = ~(self.is_live & [stake.jacoby for stake in self.stakes])
        payoffs = self.payoffs * is_played_out[:, None] + self.payoffs[self.taken] * self.is_live[:, None]
        return payoffs / ((payoffs[:, [0]] - payoffs[:, [3]]) / 2)


_levels = lru_cache(maxsize=16)(Levels)


def table_of(stakes: Sequence[Stake]) -> StakeTable:
    """A client that asks one question at a time mostly repeats the stake, so its table is kept."""
    return _table_of_one(stakes[0]) if len(stakes) == 1 else StakeTable(stakes)


@lru_cache(maxsize=256)
def _table_of_one(stake: Stake) -> StakeTable:
    return StakeTable([stake])


@lru_cache(maxsize=1 << 10)
def _family(stake: Stake) -> list[Stake]:
    family = [stake, stake.flipped()]
    if stake.owner != Owner.NOBODY:
        # Even a double that gains nothing can be offered, and then has to be answered.
        dead_from = max(stake.away, stake.opponent_away, 2 * stake.cube) if stake.away else LARGEST_CUBE
        while family[-1].cube < dead_from:
            doubles = [family[-2].taken(), family[-1].taken()]
            family += [doubled.flipped() for doubled in doubles] + doubles
    return family
