"""How far apart two decisions are, as a player would see it.

Neighbours by the network's last hidden layer, or by the checkers alone, shared their best plays less often.
"""

from collections.abc import Sequence

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.features import summarise
from barpoint.engine.rules.board import BAR, Boards, flip
from barpoint.engine.rules.position import Position, stack_boards

from .sameness import plain_form

# What each difference adds. These were set by how often neighbours in self-play have the same best play for a roll.
_A_PIP, _A_POINT_MADE, _A_POINT_OCCUPIED, _A_CHANCE = 1 / 8, 1, 1 / 2, 10
# And these by eye.
_AN_EFFECT_OF_THE_PLAY, _OTHER_DICE, _OTHER_STAKES, _OTHER_SIDE_OF_THE_CUBE = 1, 1.5, 0.5, 8
OTHER_TYPE = 15  # a play, and a cube action


def board_distances(board: Boards, others: Boards) -> Floats:
    """The part that is quick to work out: the pips that would turn one into the other, and the points that differ."""
    # With points as rows, everything runs along memory.
    columns, total = np.ascontiguousarray(others.T), np.zeros((3, len(others)), np.int16)
    for sign, points in ((1, range(BAR, 0, -1)), (-1, range(BAR))):
        surplus = np.zeros(len(others), np.int8)
        for point in points:
            own, theirs = max(sign * int(board[point]), 0), (sign * columns[point]).clip(min=0)
            surplus += theirs - own
            total[0] += np.abs(surplus)
            total[1] += (theirs >= 2) != (own >= 2)
            total[2] += (theirs >= 1) != (own >= 1)
    return np.array([_A_PIP, _A_POINT_MADE, _A_POINT_OCCUPIED], np.float32) @ total


def distances(engine: Engine, position: Position, others: Sequence[Position]) -> Floats:
    """This adds the network's tactical inputs, its chances, and what the best play changes."""
    positions = [position, *others]
    boards = stack_boards(each.board for each in positions)
    hints = engine.hints(positions, plies=0, top=1, cubeless=True)
    features = summarise(flip(boards), "tactical")
    figures = np.hstack([features, _A_CHANCE * np.array([hint.probabilities for hint in hints])])
    if position.dice:
        after = stack_boards(
            hint.plays[0].board if hint.plays else flip(hint.position.points).tobytes() for hint in hints
        )
        effects = summarise(flip(after), "tactical") - summarise(boards, "tactical")
        figures = np.hstack([figures, _AN_EFFECT_OF_THE_PLAY * effects])
    asked = plain_form(position)
    questions = [_question_distance(asked, plain_form(other)) for other in others]
    return board_distances(boards[0], boards[1:]) + np.abs(figures[1:] - figures[0]).sum(axis=1) + questions


def _question_distance(position: Position, other: Position) -> float:
    def stakes(each: Position) -> tuple[object, ...]:
        return each.cube, each.cube_owner, each.match_length, each.score, each.crawford, each.jacoby

    if bool(position.dice) != bool(other.dice):
        return OTHER_TYPE
    return (
        _OTHER_DICE * (position.dice != other.dice)
        + _OTHER_STAKES * (stakes(position) != stakes(other))
        + _OTHER_SIDE_OF_THE_CUBE * (position.doubled != other.doubled)
    )
