"""GNU Backgammon's Position IDs and Match IDs: bit strings, lowest bit first, in base64."""

import re
import struct
from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, CHECKERS, IMPOSSIBLE, Boards, boards_from_sides
from barpoint.engine.rules.position import LARGEST_CUBE, Position, Resignation, stack_boards

POSITION_ID_LENGTH = 14
MATCH_ID_LENGTH = 12

_CENTRED = 3
_PLAYING = 1
# Bits in: cube, owner, on roll, Crawford, game state, to decide, doubled, resignation, two dice,
# match length, two scores, no Jacoby.
_MATCH_FIELDS = (4, 2, 1, 1, 3, 1, 1, 2, 3, 3, 15, 15, 15, 1)
_MATCH_IDS_CACHED = 1 << 14

_WORD = re.compile(r"[A-Z]?[a-z]*|[A-Z]*")
_TRAYS = struct.Struct("2b4x")
_POSITION_BITS = 80
_NEGATED = bytes(-byte % 256 for byte in range(256))
_OCCUPIED = bytes(byte > 0 for byte in range(256))


class MatchFields(NamedTuple):
    """A Match ID as it is written, whether or not it makes sense."""

    cube: int  # as a power of 2
    owner: int
    player: int
    crawford: int
    state: int
    decider: int
    doubled: int
    resignation: int
    die_1: int
    die_2: int
    length: int
    score_0: int
    score_1: int
    no_jacoby: int


def gnubg_id(position: Position) -> str:
    return f"{position_id(position.board)}:{match_id(position)}"


def position_id(board: bytes) -> str:
    return position_ids(stack_boards([board]))[0]


def position_ids(boards: Boards) -> list[str]:
    """Each point, the opponent's first, gives a 1 for every checker and then a 0."""
    counts = np.hstack([-boards[:, BAR - 1 :: -1], boards[:, 1 : BAR + 1]])
    zeros = (counts * (counts > 0) + 1).reshape(-1, BAR).cumsum(axis=1, dtype=np.uint8) - 1
    # A side takes at most 40 bits: all are ones, up to its last zero, except for the zeros.
    zero_bits = np.left_shift(1, zeros, dtype=np.uint64)
    opposing, own = (2 * zero_bits[:, -1] - 1 - np.einsum("sp->s", zero_bits)).reshape(-1, 2).T
    opposing_bits = zeros[::2, -1] + 1
    words = np.stack([opposing | (own << opposing_bits), own >> (64 - opposing_bits)], axis=1).astype("<u8")
    # Padded to 96 bits, each board makes 16 whole characters.
    text = bytearray(b2a_base64(words.view(np.uint8)[:, :12].tobytes(), newline=False))
    np.frombuffer(text, np.uint8).reshape(-1, 16)[:, POSITION_ID_LENGTH:] = ord(" ")
    return text.decode().split()


def match_id(position: Position) -> str:
    return _pack_match_id(
        position.cube.bit_length() - 1,
        _CENTRED if position.cube_owner is None else position.cube_owner,
        position.player,
        position.crawford,
        _PLAYING,
        position.decider,
        position.doubled,
        position.resignation.size if position.resignation else 0,
        *(position.dice or (0, 0)),
        position.match_length,
        *position.score,
        not position.jacoby,
    )


@lru_cache(maxsize=_MATCH_IDS_CACHED)
def _pack_match_id(*values: int) -> str:
    bits = 0
    for value, width in zip(values[::-1], _MATCH_FIELDS[::-1], strict=True):
        bits = (bits << width) | value
    return b2a_base64(bits.to_bytes(9, "little"), newline=False).decode()


def write_match_fields(fields: MatchFields) -> str:
    return _pack_match_id(*fields)


def read_match_fields(text: str) -> MatchFields:
    bits = _decode(text, "Match ID", MATCH_ID_LENGTH)
    values = []
    for width in _MATCH_FIELDS:
        values.append(bits % (1 << width))
        bits >>= width
    fields = MatchFields(*values)
    if bits or fields.state > 4:
        raise InputError(f"{text!r} is not a Match ID")
    return fields


@lru_cache(maxsize=16)
def read_position_id(text: str) -> bytes:
    bits = _decode(text, "Position ID", POSITION_ID_LENGTH)
    counts = bytes(map(len, f"{bits:0{_POSITION_BITS}b}"[::-1].split("0", 2 * BAR)))
    if len(counts) <= 2 * BAR or bits >> (_POSITION_BITS - counts[-1]):
        raise InputError(f"the Position ID {text!r} holds more checkers than two sides of {CHECKERS}")
    return board_from_counts(counts[BAR : 2 * BAR], counts[:BAR])


def is_position_id(token: str) -> bool:
    """Whether it reads as one, and is no plain word."""
    with suppress(InputError):
        return token[-1] in "AQgw" and not _WORD.fullmatch(token) and bool(read_position_id(token))
    return False


def read_position_ids(texts: Sequence[str]) -> Boards:
    """Takes only 14 base64 characters each. Where `read_position_id` would refuse, the board is an impossible one."""
    data = np.frombuffer(a2b_base64("AA".join([*texts, ""])), np.uint8).reshape(len(texts), -1)
    ones = np.unpackbits(data, axis=1, count=_POSITION_BITS, bitorder="little").view(bool)
    # A checker stands on the point given by the zeros before it.
    cells = (~ones).cumsum(axis=1) + np.arange(0, ones.size, _POSITION_BITS)[:, None]
    counts = np.bincount(cells[ones], minlength=ones.size).reshape(ones.shape)
    boards = boards_from_sides(counts[:, BAR : 2 * BAR], counts[:, :BAR])
    boards[counts[:, 2 * BAR :].any(axis=1)] = IMPOSSIBLE
    return boards


def counts_by_side(points: list[int], own_bar: int, opposing_bar: int) -> tuple[list[int], list[int]]:
    """Splits 24 signed points, own checkers positive, for `board_from_counts`. A bar may have either sign."""
    own, opposing = [max(count, 0) for count in points], [max(-count, 0) for count in reversed(points)]
    return [*own, abs(own_bar)], [*opposing, abs(opposing_bar)]


def board_from_counts(own: Sequence[int], opposing: Sequence[int]) -> bytes:
    """A board from each side's checkers on its own points 1 to 24 and its bar."""
    own_off, opposing_off = CHECKERS - sum(own), CHECKERS - sum(opposing)
    if own_off < 0 or opposing_off < 0:
        side, off = ("player on roll", own_off) if own_off < 0 else ("opponent", opposing_off)
        raise InputError(f"the {side} has {CHECKERS - off} checkers; a side has {CHECKERS}")
    # As big integers, whole boards combine in one operation.
    mine, theirs = b"\0" + bytes(own), bytes(opposing)[::-1] + b"\0"
    if shared := int.from_bytes(mine.translate(_OCCUPIED)) & int.from_bytes(theirs.translate(_OCCUPIED)):
        raise InputError(f"both sides have checkers on point {shared.to_bytes(BAR + 1).index(1)}")
    points = int.from_bytes(mine) | int.from_bytes(theirs.translate(_NEGATED))
    return points.to_bytes(BAR + 1) + _TRAYS.pack(own_off, -opposing_off)


def read_match_id(text: str, board: bytes) -> Position:
    """The position is not checked."""
    return Position(board, *_all_but_board(text))


@lru_cache(maxsize=_MATCH_IDS_CACHED)
def _all_but_board(text: str) -> tuple[Any, ...]:
    fields = read_match_fields(text)
    cube, owner, player, crawford, state, decider, doubled, resigned, die_1, die_2, length, *score, no_jacoby = fields
    if state > _PLAYING:
        raise InputError(f"the Match ID {text!r} says that the game is over")
    beavered = doubled and not resigned and decider == player and owner == 1 - player
    return (
        (max(die_1, die_2), min(die_1, die_2)) if die_1 or die_2 else None,
        player,
        1 << (cube + beavered),
        owner if owner < 2 else None,
        bool(doubled) and not beavered,
        length,
        (score[0], score[1]),
        is_crawford_game(bool(crawford), length, score),
        not no_jacoby,
        True,  # beavers, for which there is no field
        LARGEST_CUBE,
        Resignation(1 - decider, resigned) if resigned else None,
    )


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
