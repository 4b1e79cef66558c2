"""Reasons that lie in what a play builds: points, primes, anchors, and checkers that are still of use."""

from functools import partial

import numpy as np

from barpoint.engine.rules.board import BAR, OPPONENT_BAR, OPPONENT_OFF, Boards, flip
from barpoint.protocol.output.words import listed

from . import effects
from .board_counts import (
    FAR_BAR_POINT,
    FAR_HOME,
    anchors,
    buried_checkers,
    checkers_behind_prime,
    checkers_to_escape,
    crossovers,
    hit_points,
    home_points,
    prime,
    race_lead,
    rearmost_checker,
    rearmost_opponent,
)
from .comparison import Comparison, Reason, sentences
from .names import counted, name_anchor, name_board, name_points, name_prime, name_race
from .next_turn import NextTurn
from .tactics import attackers

# What each is commonly worth, in equity.
_POINTS = {6: 0.2, 5: 0.17, 4: 0.14, 7: 0.12, 3: 0.09, 8: 0.08, 9: 0.06, 2: 0.05, 10: 0.04, 11: 0.04, 13: 0.04, 1: 0.02}
_ANCHORS = {20: 0.17, 21: 0.15, 18: 0.14, 19: 0.14, 22: 0.1, 23: 0.05, 24: 0.03}
_ADVANCED_ANCHORS = (18, 20, 21, 22)
_POINTING = 0.08  # on a blot, over making the point quietly
_COVERING = 0.06  # of a blot that the other play leaves there
_LEAST_PRIME, _STACK, _CLEAR_LEAD = 4, 5, 10


def priming(plays: Comparison) -> Reason | None:
    own, other = plays.own.counts.prime, plays.other.counts.prime
    trapped = checkers_behind_prime(plays.own.board)
    if own <= other or own < _LEAST_PRIME or (plays.own.board[1 : own + 1] >= 2).all():
        return None
    tally = plays.tally(effects.ESCAPES)
    verb = "keeps" if prime(plays.before) >= own else "builds"
    claim = f"{verb} {name_prime(own)} in front of {counted(trapped, 'checker')}"
    evidence = plays.tell(tally) or f"After {plays.other.name} your longest wall has {counted(other, 'point')}."
    return Reason(max(0.06 * (own - 2), tally.weight if tally else 0), claim, evidence)


def better_points(plays: Comparison) -> Reason | None:
    board, other_board = plays.own.board, plays.other.board
    own, other = _points_only_in(board, other_board), _points_only_in(other_board, board)
    is_on_bar = board[OPPONENT_BAR] < 0
    if not own or not (crossovers(plays.before) or is_on_bar):
        return None
    point = max(own, key=_POINTS.__getitem__)
    is_kept = plays.before[point] >= 2
    claim = f"{'keeps' if is_kept else 'makes'} {name_points([point])}"
    weight = sum(_POINTS[each] for each in own) - sum(_POINTS[each] for each in other)
    if weight > 0 and other_board[point] == 1:
        weight += _COVERING
    if is_on_bar and plays.own.counts.hits == plays.other.counts.hits and home_points(board) > home_points(other_board):
        tally = plays.tally(effects.STAYS_ON_THE_BAR)
    else:
        tally = None
    weight = max(weight + 0.015 * home_points(board), tally.weight) if tally else weight
    if weight <= 0:
        if is_kept and len(own) == len(other) and point <= 8 and all(plays.before[each] < 2 for each in other):
            return Reason(
                0.03, claim, f"{plays.other.name} only trades it for {name_points(other)}, and adds no point."
            )
        return None
    if point in hit_points(plays.before, board):
        evidence = plays.tell(plays.tally(effects.HITS, effects.STAYS_ON_THE_BAR)) or _use_of_point(plays, point, other)
        return Reason(weight + _POINTING, f"{claim} on the opponent's head", evidence)
    if tally:
        return Reason(weight, f"{claim} while the opponent is on the bar", plays.tell(tally))
    return Reason(weight, claim, _use_of_point(plays, point, other))


def _points_only_in(board: Boards, other: Boards) -> list[int]:
    """Outside the home board, a point counts only while an opposing checker has to pass it."""
    matters = [point for point in _POINTS if point <= 6 or point > rearmost_opponent(board)]
    return [point for point in matters if board[point] >= 2 > other[point]]


def _use_of_point(plays: Comparison, point: int, others: list[int]) -> str:
    board = plays.own.board
    if others and max(others) < point <= 7 and rearmost_opponent(board) < point:
        return f"That blocks the opponent, and checkers on {name_points(others)} are too deep to do so."
    blocked = listed([f"{point - at}s" for at in range(max(point - 6, 1), min(point, 8)) if board[at] < 0])
    uses = [f"blocks the opponent's {blocked}"] if blocked and point < 13 else []
    if point <= 6 and home_points(board) > home_points(plays.other.board):
        uses.append(f"gives you {name_board(home_points(board))}, so every hit of yours counts for more")
    elif point > 7 and rearmost_checker(board) > point:
        uses.append("gives the checkers behind it a safe place to land")
    return f"That {', and '.join(uses)}." if uses else ""


def anchoring(plays: Comparison) -> Reason | None:
    own, other = _best_anchor(plays.own.board), _best_anchor(plays.other.board)
    weight = _ANCHORS.get(own, 0) - _ANCHORS.get(other, 0)
    if weight <= 0:
        return None
    claim = f"{'keeps' if plays.before[own] >= 2 else 'makes'} {name_anchor(own)}"
    if not plays.other.counts.back_checkers:
        lead = race_lead(plays.own.board)
        return Reason(weight, claim, f"You {name_race(lead)}, so it is no time to run.") if lead < 0 else None
    tally = plays.tally(effects.POINTS_ON_A_BLOT, effects.ATTACKS)
    weight = max(weight, tally.weight) if tally else weight
    if own == 24:
        return Reason(weight, "keeps your back checkers together", sentences(plays.tell(tally), attackers(plays)))
    use = f"With it you cannot be closed out{', and are hard to prime' if own <= 22 else ''}."
    return Reason(weight, claim, sentences(use, plays.tell(tally)))


def _best_anchor(board: Boards) -> int:
    return max(anchors(board), key=_ANCHORS.__getitem__, default=0)


def splitting(plays: Comparison) -> Reason | None:
    has_anchor = set(_ADVANCED_ANCHORS) & {*anchors(plays.own.board), *anchors(plays.other.board)}
    # An opponent that is nearly home is not held up by one.
    if has_anchor or crossovers(flip(plays.own.board)) < 5 or plays.own.board[OPPONENT_OFF]:
        return None
    own, other = plays.next_turn(lambda turn: turn.making(_ADVANCED_ANCHORS))
    if own < other + 3 or not _moves_back_checkers(plays):
        return None
    evidence = plays.tell_next_turn("make one", own, other)
    if (plays.own.board > plays.before.clip(0))[FAR_BAR_POINT:BAR].any():
        return Reason(0.015 + 0.006 * (own - other), "splits for an advanced anchor", evidence)
    return Reason(0.004 * (own - other), "leaves your back checkers placed to make an advanced anchor", evidence)


def _moves_back_checkers(plays: Comparison) -> bool:
    return bool((plays.own.board.clip(0) != plays.other.board.clip(0))[FAR_BAR_POINT:BAR].any())


def running(plays: Comparison) -> Reason | None:
    own, other = checkers_to_escape(plays.own.board), checkers_to_escape(plays.other.board)
    lead, wall = race_lead(plays.own.board), prime(flip(plays.other.board))
    if plays.other.counts.contact and not plays.own.counts.contact and lead > 0:
        return Reason(0.15, "breaks contact while you are ahead", f"You {name_race(lead)}, so a plain race suits you.")
    is_linked = plays.own.board[FAR_BAR_POINT] >= 2 and plays.own.counts.back_checkers == 0
    if own == other and lead > 0 and is_linked and plays.other.counts.back_checkers == 1:
        evidence = f"You {name_race(lead)}, and alone back there it could be attacked or shut in."
        return Reason(0.06, f"brings your last back checker up to {name_anchor(FAR_BAR_POINT)}", evidence)
    if own >= other:
        return None
    which = counted(other - own, "back checker") if own else f"your last back checker{'s' if other > 1 else ''}"
    if lead > 0 and not own:
        return Reason(
            0.12, f"runs {which}", f"You {name_race(lead)} after the roll, so your way to win is to get home."
        )
    if wall >= _LEAST_PRIME:
        evidence = f"The opponent has {name_prime(wall)}, and you may not get another chance."
        return Reason(0.03 * wall, f"gets {which} out", evidence)
    evidence = "In the outfield it has pips to spend, so your other checkers can keep their points."
    return Reason(0.03, f"frees {which}", f"You {name_race(lead)}, so race." if lead >= _CLEAR_LEAD else evidence)


def timing(plays: Comparison) -> Reason | None:
    wall = prime(flip(plays.own.board))
    if plays.own.counts.hits >= plays.other.counts.hits or wall < 5 or not checkers_behind_prime(flip(plays.own.board)):
        return None
    pips = plays.other.counts.pips[1] - plays.own.counts.pips[1]
    evidence = f"The opponent has {name_prime(wall)}, and {pips} more pips to play would only help it to keep that."
    return Reason(0.03, "does not hit, which is better for your timing", evidence)


def using_a_free_roll(plays: Comparison) -> Reason | None:
    on_bar = -int(plays.own.board[OPPONENT_BAR])
    own, other = _pips_to_escape(plays.own.board), _pips_to_escape(plays.other.board)
    if not on_bar or own > other - 3 or plays.own.counts.hits != plays.other.counts.hits:
        return None
    evidence = f"With {counted(on_bar, 'checker')} to enter first, it can hardly attack them now."
    return Reason(0.04, "moves your back checkers while the opponent is on the bar", evidence)


def _pips_to_escape(board: Boards) -> int:
    return int(board[FAR_BAR_POINT : BAR + 1].clip(0) @ np.arange(1, BAR - FAR_BAR_POINT + 2))


def preparing_to_escape(plays: Comparison) -> Reason | None:
    wall = prime(flip(plays.own.board))
    own, other = plays.next_turn(NextTurn.escaping)
    is_same_number = plays.own.counts.back_checkers == plays.other.counts.back_checkers
    if (
        own <= other
        or wall < 3
        or rearmost_opponent(plays.own.board) >= FAR_HOME
        or not (is_same_number and _moves_back_checkers(plays))
    ):
        return None
    claim = f"gets ready to escape from behind {name_prime(wall)}"
    return Reason(0.002 * wall * (own - other), claim, plays.tell_next_turn("get a checker out", own, other))


def building(plays: Comparison) -> Reason | None:
    own_board, other_board = plays.own.board, plays.other.board
    targets = [point for point in _wanted_points(plays.own.board) if -2 < other_board[point] < 2][:2]
    gains = {point: np.subtract(*plays.next_turn(partial(NextTurn.making, points=[point]))) for point in targets}
    targets = [point for point in targets if gains[point] > 0]
    own, other = plays.next_turn(lambda turn: turn.making(targets))
    if own <= other or plays.own.counts.hits != plays.other.counts.hits:
        return None
    slots = [point for point in targets if own_board[point] == 1 > other_board[point]]
    stacks = [point for point in (6, 8, 13) if own_board[point] < other_board[point] >= _STACK]
    claim = f"brings builders for {name_points(targets)}"
    if slots:
        claim = f"keeps {name_points(slots)} slotted" if plays.before[slots[0]] > 0 else f"slots {name_points(slots)}"
    if stacks:
        claim = f"unstacks {name_points(stacks[:1])} and {claim}"
    deed = f"make {name_points(targets).replace(' and ', ' or ')}"
    return Reason(0.01 + 0.005 * (own - other), claim, plays.tell_next_turn(deed, own, other))


def _wanted_points(board: Boards) -> list[int]:
    """Those still to be made, the best first. The bar point is of use only against a checker behind it."""
    wanted = (6, 5, 4, 7, 3) if rearmost_opponent(board) < 7 and rearmost_checker(board) > 7 else (6, 5, 4, 3)
    return [point for point in wanted if -2 < board[point] < 2] or [point for point in (2, 1) if -2 < board[point] < 2]


def keeping_checkers_in_play(plays: Comparison) -> Reason | None:
    own, other = plays.own.board, plays.other.board
    buried = buried_checkers(other) - buried_checkers(own)
    deep = [point for point in (3, 2, 1) if other[point] > max(own[point], 0)]
    wanted = [point for point in _wanted_points(other) if deep and point > max(deep)]
    if buried <= 0 or not wanted or plays.own.counts.off:
        return None
    where = f"on {name_points(deep)}, past {name_points(wanted[:2])}, which you still need"
    evidence = f"{plays.other.name} buries {counted(buried, 'checker')} {where}."
    return Reason(0.02 + 0.025 * buried, "keeps your checkers in play", evidence)


REASONS = (
    priming,
    better_points,
    anchoring,
    splitting,
    running,
    timing,
    using_a_free_roll,
    preparing_to_escape,
    building,
    keeping_checkers_in_play,
)
