"""Splits the difference between two plays into wins, gammons and the cube."""

from collections.abc import Iterator
from typing import NamedTuple

from barpoint.engine.cube.stakes import Owner, Stake, equity_of, payoffs
from barpoint.engine.hints import Probabilities
from barpoint.protocol.output.words import listed

# A part is left out of the text unless it has both this size and this share of the loss.
_LEAST_PART, _LEAST_SHARE = 0.004, 0.08
_NOTABLE_GAMMONS = 0.02


class LossParts(NamedTuple):
    """They add up to the loss. The first five follow the fields of `Probabilities`, and `cube` is the rest."""

    wins: float
    gammons_won: float
    backgammons_won: float
    gammons_lost: float
    backgammons_lost: float
    cube: float


# What the better play does, if the part is in its favour and if it is not.
_PHRASES = (
    ("wins more games", "wins fewer games"),
    ("wins more gammons", "wins fewer gammons"),
    ("wins more backgammons", "wins fewer backgammons"),
    ("loses fewer gammons", "loses more gammons"),
    ("loses fewer backgammons", "loses more backgammons"),
)


def loss_parts(stake: Stake, best: Probabilities, other: Probabilities, loss: float, is_doubled: bool) -> LossParts:
    """`is_doubled` says that the opponent doubles after both plays, and is taken."""

    def priced_at(played_for: Stake) -> LossParts:
        prices = _prices(stake, played_for)
        parts = [price * (own - rival) for price, own, rival in zip(prices, best, other, strict=True)]
        return LossParts._make([*parts, loss - sum(parts)])

    # Even a double that the score calls for may be passed, or wait for a gammon. So the better fit decides.
    return min(map(priced_at, _likely_stakes(stake, is_doubled)), key=lambda parts: abs(parts.cube))


def _likely_stakes(stake: Stake, is_doubled: bool) -> Iterator[Stake]:
    # For money a gammon seldom comes without a double, which ends the Jacoby rule.
    yield stake._replace(jacoby=False)
    is_two_away_each = stake.owner == Owner.CENTRE and stake.away == stake.opponent_away == 2 * stake.cube
    if is_doubled or stake.flipped().doubles_freely:
        yield stake.flipped().taken().flipped()
    elif stake.doubles_freely or is_two_away_each:
        yield stake.taken()


def _prices(stake: Stake, played_for: Stake) -> list[float]:
    """The equity that each of the five probabilities carries, on the scale of `stake`."""
    equities = (equity_of(stake, value) for value in payoffs(played_for))
    win, gammon, backgammon, loss, gammon_lost, backgammon_lost = equities
    return [win - loss, gammon - win, backgammon - gammon, gammon_lost - loss, backgammon_lost - gammon_lost]


def part_sentences(stake: Stake, best: Probabilities, other: Probabilities, parts: LossParts) -> list[str]:
    """They follow a sentence whose subject is the best play."""
    least = max(_LEAST_PART, _LEAST_SHARE * sum(parts))
    gains, costs = [], []
    for at in sorted(range(len(best)), key=lambda at: -abs(parts[at])):
        figures = f"{best[at]:.1%} against {other[at]:.1%}"
        if parts[at] >= least:
            gains.append(f"{_PHRASES[at][0]} ({figures}, worth {parts[at]:.3f})")
        elif parts[at] <= -least:
            costs.append(f"{_PHRASES[at][1]} ({figures}, which costs {-parts[at]:.3f})")
    clauses = [listed(phrases) for phrases in (gains, costs) if phrases]
    sentences = [f"It {', though it '.join(clauses)}."] if clauses else []
    sentences += _worthless_gammons(stake, best, other)
    if stake.can_double or stake.flipped().can_double:
        if parts.cube >= least:
            sentences.append(f"The cube adds {parts.cube:.3f} to the difference.")
        elif parts.cube <= -least:
            sentences.append(f"The cube takes {-parts.cube:.3f} off the difference.")
    return sentences


def _worthless_gammons(stake: Stake, best: Probabilities, other: Probabilities) -> Iterator[str]:
    """Where the other play looks better for its gammons, and the score makes nothing of them."""
    _, price_of_winning, _, price_of_losing, _ = _prices(stake, stake._replace(jacoby=False))
    if not price_of_winning and other.win_gammon - best.win_gammon >= _NOTABLE_GAMMONS:
        yield "The other play wins more gammons, but they gain nothing at this score."
    elif not price_of_losing and best.lose_gammon - other.lose_gammon >= _NOTABLE_GAMMONS:
        yield "The other play loses fewer gammons, but they cost nothing at this score."
