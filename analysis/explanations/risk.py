"""What in a position calls for a bold play, and what for a safe one. Each phrase is a clause."""

from collections.abc import Iterator

from barpoint.engine.rules.board import Boards, flip

from .board_counts import anchors, back_checkers, home_points, prime, race_lead
from .names import counted, name_board, name_prime, name_race

_NOTABLE_LEAD = 8


def grounds_for_boldness(board: Boards) -> Iterator[str]:
    opposing = flip(board)
    if home_points(opposing) < min(home_points(board), 4) or home_points(opposing) <= 1:
        yield f"the opponent has only {name_board(home_points(opposing))}"
    if blots := int((opposing[1:7] == 1).sum()):
        yield f"the opponent has {counted(blots, 'blot')} in its own board"
    if min(anchors(board), default=24) <= 22:
        yield "you have an anchor to come in on"
    if race_lead(board) <= -_NOTABLE_LEAD:
        yield f"you already {name_race(race_lead(board))}"


def grounds_for_caution(board: Boards) -> Iterator[str]:
    opposing = flip(board)
    if race_lead(board) >= _NOTABLE_LEAD:
        yield f"you {name_race(race_lead(board))}"
    if home_points(opposing) >= 3 or home_points(opposing) > home_points(board):
        yield f"the opponent has {name_board(home_points(opposing))}"
    elif prime(opposing) >= 4:
        yield f"the opponent has {name_prime(prime(opposing))}"
    if back_checkers(board) and not anchors(board) and home_points(opposing) >= 2:
        yield "you have no anchor"
