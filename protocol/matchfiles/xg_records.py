"""The fixed-size records of eXtreme Gammon's files. XG's player 1 is seat 0."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile
from typing import Any

from barpoint.engine.opinions import Steps
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side


class RecordKind(IntEnum):
    MATCH = 0
    GAME = 1
    CUBE = 2
    PLAY = 3
    GAME_END = 4
    MISSING_MOVES = 7


@dataclass(frozen=True)
class Record:
    number: int
    data: memoryview

    @property
    def kind(self) -> int:
        return self.data[8]

    @property
    def seat(self) -> int:
        """The seat of a cube record's or a play's player."""
        return int(self.integer(12 if self.kind == RecordKind.CUBE else 64) < 0)

    @property
    def dice(self) -> tuple[int, int]:
        return self.integer(100), self.integer(104)

    @property
    def board_before(self) -> bytes | None:
        """Of a cube record or a play, seen by seat 0."""
        return self.board(36 if self.kind == RecordKind.CUBE else 9)

    @property
    def cube_code(self) -> int:
        return self.integer(32 if self.kind == RecordKind.CUBE else 108)

    @property
    def comment_number(self) -> int:
        return self.integer(292 if self.kind == RecordKind.CUBE else 2524)

    @property
    def is_edited(self) -> bool:
        """Whether somebody changed the position at this cube record or play."""
        return self.data[296 if self.kind == RecordKind.CUBE else 2528] == 1

    def values(self, form: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from(f"<{form}", self.data, offset)

    def integer(self, offset: int) -> int:
        return self.values("i", offset)[0]

    def old_text(self, offset: int, size: int) -> str:
        return self.values(f"{size}p", offset)[0].decode("cp1252", "replace").strip()

    def text(self, offset: int) -> str:
        return str(self.data[offset : offset + 258], "utf-16-le", "replace").partition("\0")[0].strip()

    def board(self, offset: int) -> bytes | None:
        opposing_bar, *points, own_bar = cells = self.values("26b", offset)
        return board_from_counts(*counts_by_side(points, own_bar, opposing_bar)) if any(cells) else None

    def steps(self, form: str, offset: int) -> Steps:
        """XG counts points from 0. A negative source ends the list, and a blocked roll may have zeros instead."""
        points = self.values(form, offset)
        steps = takewhile(lambda step: step[0] >= 0 and any(step), zip(points[::2], points[1::2], strict=True))
        return tuple((source + 1, max(target + 1, 0)) for source, target in steps)


def records_of(content: bytes, size: int) -> list[Record]:
    data, starts = memoryview(content), range(0, len(content) - size + 1, size)
    return [Record(number, data[start : start + size]) for number, start in enumerate(starts, 1)]
