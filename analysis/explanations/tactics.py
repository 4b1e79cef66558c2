"""Reasons that lie in the next roll or two: hits, shots and attacks."""

from barpoint.engine.rules.board import BAR, OPPONENT_BAR, flip, pips
from barpoint.protocol.output.words import plural

from . import effects
from .board_counts import (
    FAR_HOME,
    exposed_blots,
    hit_points,
    home_points,
    race_lead,
    rearmost_checker,
    rearmost_opponent,
)
from .comparison import Comparison, Reason, sentences
from .names import count_rolls, name_board, name_points, name_race, name_rolls
from .next_turn import NextTurn

_NOTABLE_PIPS, _MIDPOINT = 9, 13
_PIPS_AT_RISK = 1.2  # on average over the rolls


def hitting(plays: Comparison) -> Reason | None:
    own, other = plays.own, plays.other
    if own.counts.hits <= other.counts.hits:
        return None
    gained, on_bar = own.counts.pips[1] - other.counts.pips[1], -int(own.board[OPPONENT_BAR])
    tally = plays.tally(effects.HITS, effects.STAYS_ON_THE_BAR, effects.ANCHORS, effects.MAKES_A_HOME_POINT)
    weight = max(0.03 * home_points(own.board) * on_bar + 0.01 * gained, tally.weight if tally else 0)
    if on_bar > 1:
        claim = f"puts {'a second' if on_bar == 2 else 'another'} checker on the bar"
    elif gained >= _NOTABLE_PIPS:
        claim = f"hits, and sets the opponent back {gained} pips"
    elif made := _points_made_on_blots(plays):
        claim = f"makes {name_points(made)} on the opponent's head"
    elif tally and tally.effect in (effects.HITS, effects.MAKES_A_HOME_POINT):
        claim = "hits, which takes away half of the opponent's roll"
    elif tally and tally.effect == effects.ANCHORS:
        claim = "attacks before the opponent can anchor"
    else:
        claim = f"puts the opponent on the bar against {name_board(home_points(own.board))}"
    is_riskier = own.counts.outside_shots > other.counts.outside_shots
    evidence = plays.tell(tally) or (f"That sets it back {plural(gained, 'more pip')}." if on_bar > 1 else "")
    return Reason(weight, claim, evidence, is_bold=is_riskier or None)


def _points_made_on_blots(plays: Comparison) -> list[int]:
    board = plays.own.board
    return [point for point in hit_points(plays.before, board) if point <= 7 and board[point] >= 2]


def hitting_the_right_checker(plays: Comparison) -> Reason | None:
    gained = int(pips(flip(plays.own.board))) - int(pips(flip(plays.other.board)))
    if plays.own.counts.hits != plays.other.counts.hits or gained < 4:
        return None
    return Reason(0.01 * gained, f"hits the checker that has come further, which gains {gained} more pips")


def safety(plays: Comparison) -> Reason | None:
    own, other = plays.own.counts.outside_shots, plays.other.counts.outside_shots
    tally = plays.tally(effects.HITS_OUTSIDE)
    if own >= other or not tally:
        return None
    blots = sorted((point for point in plays.other.blots_hit if point < FAR_HOME), reverse=True)
    rolls = f" ({name_rolls(tally.other, tally.differences)})" if count_rolls(tally.other) == other else ""
    evidence = (
        f"{plays.other.name} leaves {plural(other, 'shot')}{rolls} at {name_points(blots)}, "
        f"where {plays.own.name} leaves {own or 'none'}."
    )
    return Reason(tally.weight, "is safer", evidence, is_bold=False)


def risking_less(plays: Comparison) -> Reason | None:
    """For as many shots, since a hit costs more the further the checker has come."""
    own, other = plays.own, plays.other
    if not own.blots_hit or own.counts.hits != other.counts.hits or other.pips_lost - own.pips_lost < _PIPS_AT_RISK:
        return None
    if (dearest := min(other.blots_hit)) >= min(*own.blots_hit, _MIDPOINT + 1):
        return None
    evidence = (
        f"{other.name} offers the one on {name_points([dearest])}, which loses {BAR - dearest} pips if it is hit."
    )
    weight = 0.02 * (other.pips_lost - own.pips_lost)
    return Reason(weight, "risks a checker that has less to lose", evidence, is_bold=False)


def avoiding_an_attack(plays: Comparison) -> Reason | None:
    own, other = (
        [point for point in exposed_blots(each.board) if point >= FAR_HOME] for each in (plays.own, plays.other)
    )
    at_risk = [point for point in other if point not in own]
    tally = plays.tally(effects.POINTS_ON_A_BLOT, effects.ATTACKS)
    # An anchor that is given up is the better reason.
    if (
        not (at_risk and tally)
        or plays.own.counts.hits > plays.other.counts.hits
        or (plays.own.board[at_risk] > 1).any()
    ):
        return None
    claim = f"keeps off {name_points(at_risk)}, where a blot would be attacked"
    if all(plays.before[point] == 1 for point in at_risk):
        claim = f"moves the blot on {name_points(at_risk)} before it is attacked"
    return Reason(tally.weight, claim, sentences(plays.tell(tally), attackers(plays)))


def attackers(plays: Comparison) -> str:
    """A sentence, if the opponent has the ten checkers near its board that an attack is held to need."""
    count = int(flip(plays.other.board)[1:12].clip(0).sum())
    return f"The opponent has {count} checkers in the zone to attack with." if count >= 10 else ""


def fewer_blots(plays: Comparison) -> Reason | None:
    own, other = len(exposed_blots(plays.own.board)), len(exposed_blots(plays.other.board))
    if other - own < 2:
        tally = plays.tally(effects.HITS_TWO)
        return Reason(tally.weight, "avoids a double hit", plays.tell(tally), is_bold=False) if tally else None
    left = f"{other} for the opponent to pick up, where {plays.own.name} leaves {own or 'none'}"
    weight = 0.01 * (other - own) + max(plays.parts.gammons_lost, 0) / 2
    return Reason(weight, "tidies up your blots", f"{plays.other.name} leaves {left}.", is_bold=False)


def safety_next_turn(plays: Comparison) -> Reason | None:
    """For a side that has only to come home."""
    if plays.own.counts.back_checkers or plays.other.counts.back_checkers or race_lead(plays.own.board) < 0:
        return None
    own, other = plays.next_turn(NextTurn.blotting, least=0.7)
    if own >= other or plays.own.counts.shots < plays.other.counts.shots:
        return None
    pays_now = plays.own.counts.shots > plays.other.counts.shots
    claim = "takes its risk now, instead of a larger one later" if pays_now else "leaves fewer bad rolls for next turn"
    return Reason(0.012 * (other - own), claim, plays.tell_next_turn("leave a blot", own, other))


def staying_for_a_shot(plays: Comparison) -> Reason | None:
    """Against an opponent that has only to come home."""
    own, other, lead = plays.own.board, plays.other.board, race_lead(plays.own.board)
    if lead > -_NOTABLE_PIPS or rearmost_opponent(own) <= 6 or plays.own.counts.hits != plays.other.counts.hits:
        return None
    stays_deeper = rearmost_checker(own) > rearmost_checker(other)
    if not (stays_deeper or plays.own.counts.back_checkers > plays.other.counts.back_checkers):
        return None
    why = f"You {name_race(lead)}, so you need a hit more than you need to get away."
    hits, other_hits = plays.next_turn(NextTurn.hitting)
    if hits > other_hits:
        weight, evidence = 0.025 * (hits - other_hits), plays.tell_next_turn("hit", hits, other_hits)
    else:
        tally = plays.tally(effects.EXPOSES_A_BLOT)
        weight, evidence = tally.weight if tally else 0, plays.tell(tally)
    return Reason(max(weight, 0.06 if stays_deeper else 0.03), "stays back for a shot", sentences(why, evidence))


def aiming_at_blots(plays: Comparison) -> Reason | None:
    own, other = plays.next_turn(NextTurn.hitting)
    if own < other + 3 or plays.own.counts.hits != plays.other.counts.hits:
        return None
    claim = "aims more checkers at the opponent's blots"
    if rearmost_checker(plays.own.board) > max(rearmost_checker(plays.other.board), FAR_HOME):
        claim = "keeps a checker back, where the opponent must bring its blots past it"
    elif plays.own.board[OPPONENT_BAR] < 0:
        claim = "brings more checkers to bear on the opponent as it enters"
    return Reason(0.005 * (own - other), claim, plays.tell_next_turn("hit", own, other))


REASONS = (
    hitting,
    hitting_the_right_checker,
    safety,
    risking_less,
    avoiding_an_attack,
    fewer_blots,
    safety_next_turn,
    staying_for_a_shot,
    aiming_at_blots,
)
