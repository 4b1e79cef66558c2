"""Reads Jellyfish's .pos positions, which are 16-bit numbers with a few short strings among them."""

import struct
from io import BytesIO

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LARGEST_CUBE
from barpoint.protocol.files import decode
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side

from .transcript import Entry, EntryKind, GameTranscript, Transcript, cube_entries

_FIRST_VERSION, _LAST_VERSION = 124, 126
_SINGLE_GAME, _CRAWFORD_GAME = 3, 2
# Added to every count of checkers.
_OFFSET = 20


def looks_like_pos(content: bytes) -> bool:
    """Text in UTF-16 can begin likewise, but goes on with a letter and not with a small number."""
    return 140 < len(content) < 1000 and _FIRST_VERSION <= content[0] <= _LAST_VERSION and max(content[1:4]) < 2


def read_pos(content: bytes) -> Transcript:
    stream = BytesIO(content)

    def numbers(count: int) -> tuple[int, ...]:
        if len(data := stream.read(2 * count)) < 2 * count:
            raise InputError("this Jellyfish position is truncated")
        return struct.unpack(f"<{count}h", data)

    def text() -> str:
        return decode(stream.read(int.from_bytes(stream.read(1))))

    [version] = numbers(1)
    numbers(2 if version == _LAST_VERSION else 0)
    has_cube, jacoby, beavers = numbers(3) if version > _FIRST_VERSION else (1, 0, 0)
    cube, owner, turn, _, _, _, kind, _, _, length, first_score, second_score = numbers(12)
    names = text(), text()
    _, crawford, _ = numbers(3)
    text()  # the last play
    first_die, second_die = numbers(2)
    # Each cell has the count now, and the one before the last play. Seat 1's are positive, from its bar to its home.
    bar, *points, opposing_bar = (count - _OFFSET for count in numbers(52)[::2])
    if owner not in range(3) or turn not in range(5) or (turn < 3 and max(abs(first_die), second_die) > 6):
        raise InputError("this Jellyfish position is damaged")
    board = board_from_counts(*counts_by_side([-count for count in points], -opposing_bar, -bar))
    # The first die's sign is no part of the roll. Before the roll, BGBlitz writes 1 and -1.
    low, high = sorted((abs(first_die), second_die))
    dice = (high, low) if turn < 3 and low > 0 else None
    entries = [
        Entry(1, 0, EntryKind.SET_UP, board=board),
        *cube_entries(1, cube, owner - 1),
        Entry(1, 1 - turn % 2, EntryKind.TURN, dice),
    ]
    length = 0 if kind == _SINGLE_GAME else length
    game = GameTranscript(1, (first_score, second_score) if length else None, entries, None, crawford == _CRAWFORD_GAME)
    limit = LARGEST_CUBE if has_cube else 1
    return Transcript(length, names, [game], jacoby=bool(jacoby), beavers=bool(beavers), cube_limit=limit)
