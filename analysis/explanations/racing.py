"""Reasons that lie in speed: bearing in, bearing off, and winning or saving a gammon."""

from barpoint.engine.evaluation import bearoff
from barpoint.engine.rules.board import CHECKERS, OPPONENT_OFF

from .board_counts import crossovers, pips_to_home, rearmost_checker, rearmost_opponent
from .comparison import Comparison, Reason, sentences
from .names import counted, name_points


def saving_the_gammon(plays: Comparison) -> Reason | None:
    own, other, parts = plays.own, plays.other, plays.parts
    if parts.backgammons_lost > parts.gammons_lost and own.counts.back_checkers < other.counts.back_checkers:
        evidence = f"{other.name} leaves {counted(other.counts.back_checkers, 'checker')} in the opponent's home board."
        return Reason(parts.backgammons_lost, "runs to save the backgammon", evidence)
    is_nearly_home = rearmost_opponent(plays.before) > 12 and parts.gammons_lost == max(parts[:5])
    if parts.gammons_lost <= 0 or not (is_nearly_home or plays.before[OPPONENT_OFF] or not own.counts.contact):
        return None
    if own.counts.off > other.counts.off == 0:
        return Reason(parts.gammons_lost, "bears off a checker, which saves the gammon")
    to_go, other_to_go = crossovers(own.board), crossovers(other.board)
    outside, other_outside = pips_to_home(own.board), pips_to_home(other.board)
    claim = "runs for home to save the gammon"
    if to_go < other_to_go:
        evidence = (
            f"Count the crossovers to bring all home: it leaves {to_go}, against {other_to_go} after {other.name}."
        )
        return Reason(parts.gammons_lost, claim, evidence)
    if outside < other_outside:
        left = f"it leaves {outside} to bring all home, against {other_outside} after {other.name}"
        return Reason(parts.gammons_lost, claim, f"Pips spent inside your home board are wasted: {left}.")
    return None


def bearing_off(plays: Comparison) -> Reason | None:
    own, other = (CHECKERS - each.counts.off for each in (plays.own, plays.other))
    if own >= other:
        return None
    if not own:
        return Reason(1, "wins the game at once")
    gammons = plays.parts.gammons_won + plays.parts.backgammons_won
    claim = (
        f"bears off {counted(other - own, 'more checker')}{', for the gammon' if gammons > plays.parts.wins else ''}"
    )
    rolls, other_rolls = (own + 1) // 2, (other + 1) // 2
    saved = f"Without doubles, {own} checkers take {rolls} rolls and {other} take {other_rolls}."
    evidence = saved if rolls < other_rolls and own > 2 else _mean_rolls(plays)
    return Reason(max(gammons, plays.parts.wins, 0.01), claim, evidence)


def racing_efficiently(plays: Comparison) -> Reason | None:
    own, other = plays.own, plays.other
    if own.counts.contact or other.counts.contact or own.counts.off > other.counts.off:
        return None
    weight, to_go, other_to_go = (
        plays.parts.wins + plays.parts.gammons_won,
        crossovers(own.board),
        crossovers(other.board),
    )
    if to_go < other_to_go:
        left = f"{counted(to_go, 'crossover')} before you can bear off"
        evidence = f"It leaves {left}, against {other_to_go} after {other.name}."
        return Reason(weight, "brings your checkers home sooner", evidence)
    # While checkers are still coming in, the two lowest points are not worth filling.
    below_the_rear = range(min(rearmost_checker(own.board) - 1, 6), 2 if to_go else 0, -1)
    if gaps := [point for point in below_the_rear if own.board[point] > 0 >= other.board[point]]:
        evidence = f"With that point open, a {gaps[0]} bears no checker off."
        return Reason(weight, f"leaves no gap on {name_points(gaps[:1])}", sentences(evidence, _mean_rolls(plays)))
    low = [point for point in (1, 2, 3) if other.board[point] > max(own.board[point], 0)]
    evidence = f"{other.name} leaves more on {name_points(low[:1])}, where most of a high die is wasted." if low else ""
    return Reason(weight, "wastes fewer pips", sentences(evidence, _mean_rolls(plays)))


def _mean_rolls(plays: Comparison) -> str:
    boards = plays.own.board, plays.other.board
    if plays.own.counts.contact or any(map(crossovers, boards)):
        return ""
    own, other = (float(bearoff.mean_rolls(board[None])[0]) for board in boards)
    return f"You then need {own:.2f} rolls on average, against {other:.2f}." if other - own >= 0.01 else ""


REASONS = (saving_the_gammon, bearing_off, racing_efficiently)
