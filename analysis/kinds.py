"""The kinds of position that players speak of. Both sides see the same kind in a board."""

from enum import StrEnum
from itertools import groupby

from barpoint.engine.rules.board import BAR, OFF, Boards, flip, is_race, pips

_STARTING_PIPS = 167
_PIPS_OF_AN_OPENING = 35
_LEAST_PRIME = 4
_BACK_GAME_DEFICIT = 50


class Kind(StrEnum):
    OPENING = "opening"
    BLITZ = "blitz"
    PRIME = "prime"
    HOLDING_GAME = "holding game"
    BACK_GAME = "back game"
    MIDDLE_GAME = "middle game"  # contact of no other kind
    RACE = "race"
    BEAR_OFF = "bear-off"


def kind_of(board: Boards) -> Kind:
    sides = _Side(board), _Side(flip(board))
    if is_race(board[None])[0]:
        return Kind.BEAR_OFF if any(side.rearmost <= 6 for side in sides) else Kind.RACE
    tests = {
        Kind.BACK_GAME: _plays_back_game,
        Kind.BEAR_OFF: _bears_off,
        Kind.BLITZ: _blitzes,
        Kind.PRIME: _primes,
        Kind.HOLDING_GAME: _holds,
        Kind.OPENING: _opens,
    }
    return next((kind for kind, test in tests.items() if test(*sides) or test(*sides[::-1])), Kind.MIDDLE_GAME)


class _Side:
    """One player's checkers, by that player's own point numbers."""

    def __init__(self, board: Boards) -> None:
        self.checkers: list[int] = board[: BAR + 1].clip(0).tolist()
        self.off, self.pips = int(board[OFF]), int(pips(board))
        self.rearmost = max((point for point, count in enumerate(self.checkers) if count), default=0)

    def points_made(self, lowest: int, highest: int) -> int:
        return sum(count >= 2 for count in self.checkers[lowest : highest + 1])


def _plays_back_game(side: _Side, other: _Side) -> bool:
    return side.points_made(19, 24) >= 2 and side.pips - other.pips >= _BACK_GAME_DEFICIT


def _bears_off(side: _Side, other: _Side) -> bool:
    return side.rearmost <= 6 and side.off > 0


def _blitzes(side: _Side, other: _Side) -> bool:
    """Whether it attacks an anchorless opponent on the bar, with three home points and eight checkers within reach."""
    is_exposed = other.checkers[BAR] > 0 and not other.points_made(19, 24)
    return is_exposed and side.points_made(1, 6) >= 3 and sum(side.checkers[:12]) >= 8


def _primes(side: _Side, other: _Side) -> bool:
    runs = [list(run) for made, run in groupby(range(1, BAR), lambda point: side.checkers[point] >= 2) if made]
    return any(len(run) >= _LEAST_PRIME and run[-1] > 6 and BAR - other.rearmost < run[0] for run in runs)


def _holds(side: _Side, other: _Side) -> bool:
    """An anchor, against an opponent whose back checkers have escaped."""
    return side.points_made(18, 24) > 0 and other.rearmost < 18


def _opens(side: _Side, other: _Side) -> bool:
    is_young = all(abs(each.pips - _STARTING_PIPS) <= _PIPS_OF_AN_OPENING for each in (side, other))
    return is_young and side.points_made(1, 7) + other.points_made(1, 7) <= 4
