"""What the play of a roll can do. Boards are those before and after it, seen by the side that rolled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, Boards, flip, is_race
from barpoint.engine.rules.position import stack_boards
from barpoint.engine.search.next_roll import RollValues

from .board_counts import (
    anchors,
    checkers_to_escape,
    has_exposed_blot,
    hit_points,
    hits_made,
    home_points,
    points_held,
    prime,
    rearmost_opponent,
)


class Effect(NamedTuple):
    verb: str
    rest: str  # of the phrase
    holds: Callable[[Boards, Boards], bool]

    def phrase(self, is_singular: bool = False) -> str:
        return f"{self.verb}{'s' if is_singular else ''} {self.rest}".strip()

    def rolls(self, before: Boards, played: RollValues) -> Flags:
        """Those that have the effect, as the search plays them."""
        return np.array([self.holds(before, after) for after in flip(stack_boards(played.results))])


def _hits_outside(before: Boards, after: Boards) -> bool:
    return any(point > 6 for point in hit_points(before, after))


def _attacks(before: Boards, after: Boards) -> bool:
    return any(point <= 6 for point in hit_points(before, after))


def _points_on_a_blot(before: Boards, after: Boards) -> bool:
    return any(after[point] >= 2 for point in hit_points(before, after))


def _anchors(before: Boards, after: Boards) -> bool:
    return min(anchors(after), default=BAR) < min(anchors(before), default=BAR)


def _escapes(before: Boards, after: Boards) -> bool:
    return checkers_to_escape(after) < checkers_to_escape(before)


def _clears_a_point(before: Boards, after: Boards) -> bool:
    in_contact = [point for point in points_held(before) if point > rearmost_opponent(before)]
    return bool(
        in_contact and not checkers_to_escape(before) and after[in_contact[0]] == 0 and not has_exposed_blot(after)
    )


def _gets_past(before: Boards, after: Boards) -> bool:
    return bool(is_race(after[None])[0] and not is_race(before[None])[0])


HITS = Effect("hit", "", lambda before, after: hits_made(before, after) > 0)
HITS_TWO = Effect("hit", "two checkers", lambda before, after: hits_made(before, after) > 1)
HITS_OUTSIDE = Effect("hit", "", _hits_outside)
ATTACKS = Effect("attack", "a back checker", _attacks)
POINTS_ON_A_BLOT = Effect("point", "on a blot", _points_on_a_blot)
STAYS_ON_THE_BAR = Effect("stay", "on the bar", lambda _, after: bool(after[BAR]))
ANCHORS = Effect("anchor", "", _anchors)
ESCAPES = Effect("escape", "a back checker", _escapes)
MAKES_A_HOME_POINT = Effect("make", "a home point", lambda before, after: home_points(after) > home_points(before))
EXTENDS_A_PRIME = Effect("extend", "the prime", lambda before, after: prime(after) > max(prime(before), 3))
EXPOSES_A_BLOT = Effect("leave", "a shot", lambda _, after: bool(has_exposed_blot(after)))
CLEARS_A_POINT = Effect("clear", "the rearmost point safely", _clears_a_point)
GETS_PAST = Effect("get", "past for good", _gets_past)
BEARS_OFF_ALL = Effect("bear", "off everything", lambda _, after: bool(after[OFF] == CHECKERS))
