"""Splits the difference between two plays into wins, gammons and the cube."""

from collections.abc import Iterator
from typing import NamedTuple

from barpoint.engine.cube.stakes import Owner, Stake, equity_of, payoffs
from barpoint.engine.hints import Probabilities

# What a gammon gains or costs for money, as a share of the difference between winning and losing.
MONEY_GAMMON_PRICE = 0.5


class LossParts(NamedTuple):
    """They add up to the loss. The first five follow the fields of `Probabilities`, and `cube` is the rest."""

    wins: float
    gammons_won: float
    backgammons_won: float
    gammons_lost: float
    backgammons_lost: float
    cube: float


def loss_parts(prices: list[float], best: Probabilities, other: Probabilities, loss: float) -> LossParts:
    parts = [price * (own - rival) for price, own, rival in zip(prices, best, other, strict=True)]
    return LossParts._make([*parts, loss - sum(parts)])


def likely_prices(
    stake: Stake, best: Probabilities, other: Probabilities, loss: float, is_doubled: bool
) -> list[float]:
    """`is_doubled` says that the opponent doubles after both plays, and is taken."""
    # Even a double that the score calls for may be passed, or wait for a gammon. So the better fit decides.
    candidates = [prices_at(stake, played_for) for played_for in _likely_stakes(stake, is_doubled)]
    return min(candidates, key=lambda prices: abs(loss_parts(prices, best, other, loss).cube))


def _likely_stakes(stake: Stake, is_doubled: bool) -> Iterator[Stake]:
    # For money a gammon seldom comes without a double, which ends the Jacoby rule.
    yield stake._replace(jacoby=False)
    is_two_away_each = stake.owner == Owner.CENTRE and stake.away == stake.opponent_away == 2 * stake.cube
    if is_doubled or stake.flipped().doubles_freely:
        yield stake.flipped().taken().flipped()
    elif stake.doubles_freely or is_two_away_each:
        yield stake.taken()


def prices_at(stake: Stake, played_for: Stake) -> list[float]:
    """The equity that each of the five probabilities carries, on the scale of `stake`."""
    equities = (equity_of(stake, value) for value in payoffs(played_for))
    win, gammon, backgammon, loss, gammon_lost, backgammon_lost = equities
    return [win - loss, gammon - win, backgammon - gammon, gammon_lost - loss, backgammon_lost - gammon_lost]
