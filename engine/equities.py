"""Turns a position's equities into match winning chances and back, for code that has no use for the cube's model."""

from barpoint.engine.cube.match_equity import winning_chance
from barpoint.engine.cube.stakes import equity_of, match_winning_chance, payoffs, stake_of
from barpoint.engine.rules.position import Position

from .hints import Probabilities, from_probabilities


def match_chance(position: Position, equity: float) -> float:
    """The chance to win the match that an equity stands for."""
    return match_winning_chance(stake_of(position), equity)


def equity_at_chance(position: Position, chance: float) -> float:
    return equity_of(stake_of(position), 2 * chance - 1)


def gnubg_output(position: Position, equity: float) -> float:
    """In a match gnubg keeps cubeful equities as chances of winning it."""
    return match_chance(position, equity) if position.match_length else equity


def gnubg_output_error(position: Position, standard_error: float) -> float:
    return gnubg_output(position, standard_error) - gnubg_output(position, 0)


def cost_of(position: Position, equity: float) -> float:
    """What an error or a stroke of luck is worth: points for money, or match winning chances."""
    if position.match_length:
        return match_chance(position, equity) - match_chance(position, 0)
    return equity * position.cube


def rescaled(equity: float, position: Position, onto: Position) -> float:
    """An equity per unit of another cube, at the same score."""
    return equity_at_chance(onto, match_chance(position, equity))


def cubeless_equity(position: Position, probabilities: Probabilities, with_jacoby_rule: bool = False) -> float:
    stake = stake_of(position, cubeless=not with_jacoby_rule)
    chances = from_probabilities(probabilities)
    return equity_of(stake, sum(chance * payoff for chance, payoff in zip(chances, payoffs(stake), strict=True)))


def win_equities(position: Position) -> list[float]:
    """The equities of a single win, a gammon and a backgammon."""
    stake = stake_of(position)
    return [equity_of(stake, value) for value in payoffs(stake)[:3]]


def chance_at_score(length: int, score: tuple[int, int], seat: int, post_crawford: bool) -> float:
    """A player's chance to win the match, before a game."""
    return winning_chance(length - score[seat], length - score[1 - seat], post_crawford)


def match_equities(size: int) -> tuple[list[list[float]], list[float]]:
    """The table by points to go, and then the trailer's chances after the Crawford game."""
    aways = range(1, size + 1)
    rows = [[winning_chance(own, other, False) for other in aways] for own in aways]
    return rows, [winning_chance(away, 1, True) for away in aways]
