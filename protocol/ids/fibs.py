"""FIBS board lines: as FIBS has them, and in the dialect of gnubg's external interface."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, OFF, OPPONENT_OFF
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import turned

from .gnubg_ids import board_from_counts, counts_by_side, is_crawford_game

FIBS = re.compile(r"\b(board:[^:]{0,200}:[^:]{0,200}(?::-?\w{1,9}){10,99})", re.ASCII)

_FIELDS = 53
_NEEDED_FIELDS = 43  # up to the direction
_UNLIMITED_MATCH = 9999


def read_fibs(line: str) -> Position:
    """The side that the line is addressed to, its `colour`, has the first score, and becomes player 1."""
    position, was_doubled, nobody_may_double = _read_fields(line, jacoby=True, beavers=True)
    position = replace(position, score=position.score[::-1])
    has_no_cube = position.crawford or position.match_length == 1
    # FIBS clears both flags for the player who has doubled.
    if was_doubled or (nobody_may_double and not position.dice and not has_no_cube):
        owner = position.player if position.cube > 1 else None
        return replace(position, doubled=True, dice=None, cube_owner=owner, crawford=False)
    if nobody_may_double and position.cube > 1:
        raise InputError(f"the cube is at {position.cube}, but neither side may double, so its owner is not known")
    return position


def read_board_line(line: str, jacoby: bool = True, beavers: bool = True) -> Position:
    """A line of gnubg's external interface. The side that it is addressed to becomes player 1.

    A pending beaver reads as a double by a player who may not double.
    """
    position, was_doubled, nobody_may_double = _read_fields(line, jacoby, beavers)
    # gnubg's server reads two cleared flags as a pending double too.
    if was_doubled or (nobody_may_double and not position.dice):
        owner = position.player if nobody_may_double and position.cube > 1 else position.cube_owner
        # gnubg puts player 0's score first, except in a take request.
        return replace(position, doubled=True, dice=None, cube_owner=owner, score=position.score[::-1], crawford=False)
    return position


def read_evaluation_line(line: str, jacoby: bool, beavers: bool) -> Position:
    """What gnubg evaluates: the position before the roll, and with a double pending, as if the taker were to roll."""
    position, was_doubled, nobody_may_double = _read_fields(line, jacoby, beavers)
    if was_doubled or nobody_may_double:
        position = replace(position, board=turned(position.board), player=1 - position.player)
    return replace(position, dice=None)


def _read_fields(line: str, jacoby: bool, beavers: bool) -> tuple[Position, bool, bool]:
    """The position with no double pending, whether the line says that one is, and whether it lets nobody double."""
    fields = line.rstrip(":").split(":")
    if not _NEEDED_FIELDS <= len(fields) <= _FIELDS:
        raise InputError(f"a board has {_FIELDS} fields; this one has {len(fields)}")
    try:
        numbers = [0, 0, 0, *map(int, fields[3:]), *[0] * (_FIELDS - len(fields))]
    except ValueError as error:
        raise InputError("a board has only numbers after the two names") from error
    length, *score = numbers[3:6]
    turn, *dice = numbers[32:37]
    cube, may_double, other_may_double, was_doubled, colour, direction = numbers[37:43]
    if not {turn, colour, direction} <= {1, -1}:
        raise InputError("a board's turn, colour and direction are each 1 or -1")

    cells = [colour * count for count in numbers[6:32][::-direction]]
    own, other = counts_by_side(cells[1:BAR], cells[BAR], cells[0])
    player = int(turn == colour)
    # FIBS gives only the addressee's dice in the first pair; gnubg repeats the roll in both.
    rolled = dice[:2] if any(dice[:2]) else dice[2:]
    length = 0 if length == _UNLIMITED_MATCH else length
    post_crawford, not_crawford = numbers[51:53]
    position = Position(
        board=board_from_counts(own, other) if player else board_from_counts(other, own),
        dice=(max(rolled), min(rolled)) if any(rolled) else None,
        player=player,
        cube=cube,
        cube_owner=None if bool(may_double) == bool(other_may_double) else int(bool(may_double)),
        match_length=length,
        score=(score[0], score[1]),
        crawford=length > 0 and cube == 1 and is_crawford_game(not (post_crawford or not_crawford), length, score),
        jacoby=jacoby and not length,
        beavers=beavers,
    )
    return position.check(), bool(was_doubled), not (may_double or other_may_double)


def board_line(position: Position, names: tuple[str, str]) -> str:
    """The board as gnubg sends it to an external player."""
    cells = position.seen_by(1).tolist()
    order = (1, 0) if position.doubled else (0, 1)
    post_crawford = position.match_length - 1 in position.score and not position.crawford
    fields = [
        "board",
        *(names[seat] for seat in order),
        position.match_length,
        *(position.score[seat] for seat in order),
        *cells[: BAR + 1],
        2 * position.player - 1,
        *(position.dice or (0, 0)) * 2,
        position.cube,
        *(int(position.cube_owner in (None, seat)) for seat in (1, 0)),
        int(position.doubled),
        *(1, -1, 0, BAR, cells[OFF], -cells[OPPONENT_OFF], 0, 0, 0, 0),
        int(post_crawford),
        int(not position.crawford),
    ]
    return ":".join(map(str, fields))
