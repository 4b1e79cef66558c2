"""Reads files of labelled positions, which have a JSON object on each line."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position, check_score_is_in_table
from barpoint.protocol.files import read_text
from barpoint.protocol.ids.pasted import read_position

_Label = TypeVar("_Label")


class Row(msgspec.Struct):
    """A roll has `plays`. A position before the roll has the three cube equities, or just its `equity`."""

    id: str
    plays: Annotated[dict[str, float], msgspec.Meta(min_length=1)] | None = None  # by the Position ID of the result
    no_double: float | None = None
    take: float | None = None
    drop: float | None = None
    equity: float | None = None

    def cube_equities(self) -> tuple[float, float, float]:
        if self.no_double is None or self.take is None or self.drop is None:
            raise InputError("a row without dice needs no_double, take and drop")
        return self.no_double, self.take, self.drop


def read_labels(path: Path, read_row: Callable[[int, Position, Row], list[_Label]]) -> list[_Label]:
    labels: list[_Label] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=Row)
            position = replace(read_position(row.id), beavers=False)
            check_score_is_in_table(position)
            if bool(row.plays) != bool(position.dice):
                raise InputError("a row has plays if its ID has dice, and only then")
            labels += read_row(number, position, row)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number} is not a labelled decision: {error}") from error
    if not labels:
        raise InputError(f"{path} holds no decisions")
    return labels
