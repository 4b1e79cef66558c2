"""GNU Backgammon's Position IDs and Match IDs: bit strings, lowest bit first, in base64."""

import struct
from binascii import a2b_base64, b2a_base64
from dataclasses import replace
from operator import mul, sub

from barpoint.engine.board import BAR, CHECKERS
from barpoint.engine.errors import InputError
from barpoint.engine.position import Position

POSITION_ID_LENGTH = 14
MATCH_ID_LENGTH = 12

_CENTRED = 3
_PLAYING = 1
# Bits in: cube, owner, on roll, Crawford, game state, to decide, doubled, resignation, two dice,
# match length, two scores, no Jacoby.
_MATCH_FIELDS = (4, 2, 1, 1, 3, 1, 1, 2, 3, 3, 15, 15, 15, 1)

# By the byte that holds a point's checkers: that point's bits for each side, last bit first.
_OWN_BITS = ["0" + "1" * (byte if byte < 128 else 0) for byte in range(256)]
_OPPOSING_BITS = [_OWN_BITS[-byte] for byte in range(256)]
_BOARD = struct.Struct("28b4x")


def gnubg_id(position: Position) -> str:
    return f"{position_id(position.board)}:{match_id(position)}"


def position_id(board: bytes) -> str:
    cells = board.decode("latin-1")
    bits = int(cells[BAR:0:-1].translate(_OWN_BITS) + cells[:BAR].translate(_OPPOSING_BITS), 2)
    return b2a_base64(bits.to_bytes(10, "little"))[:POSITION_ID_LENGTH].decode()


def match_id(position: Position) -> str:
    values = (
        position.cube.bit_length() - 1,
        _CENTRED if position.cube_owner is None else position.cube_owner,
        position.player,
        position.crawford,
        _PLAYING,
        position.decider,
        position.doubled,
        0,
        *(position.dice or (0, 0)),
        position.match_length,
        *position.score,
        not position.jacoby,
    )
    bits = 0
    for value, width in zip(values[::-1], _MATCH_FIELDS[::-1], strict=True):
        bits = bits << width | value
    return b2a_base64(bits.to_bytes(9, "little"), newline=False).decode()


def read_position_id(text: str) -> bytes:
    bits = _decode(text, "Position ID", POSITION_ID_LENGTH)
    counts = list(map(len, f"{bits:080b}"[::-1].split("0")))
    if any(counts[2 * BAR :]) or len(counts) <= 2 * BAR:
        raise InputError(f"the Position ID {text!r} holds more checkers than two sides of {CHECKERS}")
    return board_from_counts(counts[BAR : 2 * BAR], counts[:BAR])


def counts_by_side(points: list[int], own_bar: int, opposing_bar: int) -> tuple[list[int], list[int]]:
    """Splits 24 signed points, own checkers positive, for `board_from_counts`. A bar may have either sign."""
    own, opposing = [max(count, 0) for count in points], [max(-count, 0) for count in reversed(points)]
    return [*own, abs(own_bar)], [*opposing, abs(opposing_bar)]


def board_from_counts(own: list[int], opposing: list[int]) -> bytes:
    """From each side's checkers on its own points 1 to 24 and its bar."""
    for side, counts in (("player on roll", own), ("opponent", opposing)):
        if sum(counts) > CHECKERS:
            raise InputError(f"the {side} has {sum(counts)} checkers; a side has {CHECKERS}")
    mine, theirs = [0, *own], [*opposing[::-1], 0]
    if any(shared := list(map(mul, mine, theirs))):
        raise InputError(f"both sides have checkers on point {shared.index(max(shared))}")
    return _BOARD.pack(*map(sub, mine, theirs), CHECKERS - sum(own), sum(opposing) - CHECKERS)


def read_match_id(text: str, board: bytes) -> Position:
    """The position is not checked. A resignation on offer is dropped, as gnubg drops it."""
    bits = _decode(text, "Match ID", MATCH_ID_LENGTH)
    values = []
    for width in _MATCH_FIELDS:
        values.append(bits & (1 << width) - 1)
        bits >>= width
    cube, owner, player, crawford, state, decider, doubled, _, die_1, die_2, length, *score, no_jacoby = values
    if bits or state > 4:
        raise InputError(f"{text!r} is not a Match ID")
    if state > _PLAYING:
        raise InputError(f"the Match ID {text!r} says that the game is over")
    position = Position(
        board,
        (max(die_1, die_2), min(die_1, die_2)) if die_1 or die_2 else None,
        player,
        1 << cube,
        owner if owner < 2 else None,
        bool(doubled),
        length,
        (score[0], score[1]),
        is_crawford_game(bool(crawford), length, score),
        not no_jacoby,
    )
    beavered = doubled and decider == player and owner == 1 - player
    return replace(position, doubled=False, cube=2 * position.cube) if beavered else position


def is_crawford_game(flag: bool, length: int, score: list[int]) -> bool:
    """Programs set the flag for the Crawford rule as well; it means nothing until one player is 1-away."""
    return flag and (length == 0 or score.count(length - 1) == 1)


def _decode(text: str, name: str, length: int) -> int:
    if len(text) != length:
        raise InputError(f"a {name} has {length} characters; {text[:40]!r} has {len(text)}")
    try:
        return int.from_bytes(a2b_base64(text + "=" * (-length % 4), strict_mode=True), "little")
    except ValueError as error:
        raise InputError(f"a {name} has only letters, digits, + and /; {text!r} has others") from error
