"""The games that are played by backgammon's rules, and differ only in where the checkers start."""

from enum import StrEnum

from barpoint.engine.errors import InputError

from .board import START, make_board
from .position import Position

_NACKGAMMON_POINTS = {24: 2, 23: 2, 13: 4, 8: 3, 6: 4}


class Variation(StrEnum):
    BACKGAMMON = "backgammon"
    NACKGAMMON = "nackgammon"

    @property
    def board(self) -> bytes:
        """The starting position, which both sides see alike."""
        return _BOARDS[self]


_BOARDS = {
    Variation.BACKGAMMON: START.tobytes(),
    Variation.NACKGAMMON: make_board(_NACKGAMMON_POINTS, _NACKGAMMON_POINTS).tobytes(),
}


def variation_starting_at(board: bytes) -> Variation | None:
    return next((variation for variation in Variation if variation.board == board), None)


def variation_named(name: str) -> Variation:
    """Takes the names that programs and sites use."""
    letters = "".join(filter(str.isalpha, name.lower()))
    if letters in ("backgammon", "standard", "standardbackgammon"):
        return Variation.BACKGAMMON
    if letters in ("nackgammon", "nack"):
        return Variation.NACKGAMMON
    raise other_game(name)


def other_game(name: str | None) -> InputError:
    """`name` is None where a file gives only a number that is not known."""
    game = "this file's variation" if name is None else repr(name.strip()[:40])
    return InputError(f"barpoint plays backgammon and Nackgammon, not {game}")


def has_opening_roll(start: Position) -> bool:
    """Whether a throw of one die each decides who begins. From any other start, the side on roll has a usual turn."""
    is_untouched = not start.dice and not start.doubled and start.cube_owner is None
    return is_untouched and variation_starting_at(start.board) is not None
