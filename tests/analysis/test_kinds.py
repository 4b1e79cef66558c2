import pytest

from barpoint.analysis.kinds import Kind, kind_of
from barpoint.engine.rules.board import OPENING_POINTS, flip, make_board

ESCAPED = {13: 3, 8: 3, 6: 4, 5: 3, 4: 2}


@pytest.mark.parametrize(
    ("kind", "mover", "opponent"),
    [
        (Kind.OPENING, OPENING_POINTS, OPENING_POINTS),
        (Kind.OPENING, {24: 2, 13: 5, 8: 2, 6: 4, 5: 2}, {25: 1, 24: 1, 13: 5, 8: 3, 6: 5}),
        (Kind.BLITZ, {24: 2, 13: 5, 8: 1, 6: 3, 3: 2, 1: 2}, {25: 2, 13: 5, 8: 3, 6: 5}),
        (Kind.PRIME, {24: 2, 13: 2, 8: 2, 7: 2, 6: 3, 5: 2, 4: 2}, OPENING_POINTS),
        (Kind.HOLDING_GAME, ESCAPED, {18: 2, 13: 4, 8: 3, 6: 4, 5: 2}),
        (Kind.BACK_GAME, ESCAPED, {24: 2, 22: 2, 13: 3, 8: 3, 6: 5}),
        (Kind.MIDDLE_GAME, {21: 2, 13: 2, 8: 2, 6: 3, 5: 2, 3: 2, 2: 2}, {24: 1, 13: 3, 8: 2, 6: 3, 5: 2, 3: 4}),
        (Kind.RACE, {9: 5, 6: 10}, {8: 5, 5: 10}),
        (Kind.BEAR_OFF, {6: 5, 5: 10}, {8: 5, 5: 10}),
        (Kind.BEAR_OFF, {6: 4, 5: 4, 4: 4}, {24: 2, 6: 7, 5: 6}),
    ],
)
def test_a_textbook_position_has_its_kind_from_either_side(kind, mover, opponent):
    board = make_board(mover, opponent)
    assert kind_of(board) == kind_of(flip(board)) == kind
