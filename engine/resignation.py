"""Weighs a resignation on offer against playing on."""

from dataclasses import replace

from barpoint.engine.cube.stakes import equity_of, payoffs, stake_of
from barpoint.engine.rules.position import Decision

from .hints import Hint, ResignationAnswer


def with_resignation(hint: Hint) -> Hint:
    """Takes the hint for the game as it would go on."""
    position = hint.position
    if position.resignation is None:
        return hint
    seat, size = position.resignation
    # A gammon that is resigned is paid, whatever the Jacoby rule says.
    stake = stake_of(position, cubeless=True)
    # Hints are for the player on roll, whose three wins come before the three losses.
    side, outcome = (-1, 3 + size - 1) if seat == position.player else (1, size - 1)
    answer = ResignationAnswer(side * equity_of(stake, payoffs(stake)[outcome]), side * hint.equity)
    equity = side * max(answer.accepted, answer.rejected)
    return replace(hint, decision=Decision.RESIGN, equity=equity, resignation=answer)
