"""Reads files of labelled positions, which have a JSON object on each line."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from barpoint.engine.cube.stakes import check_score_is_in_table
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.files import read_text
from barpoint.protocol.ids.pasted import read_position

_Label = TypeVar("_Label")


def read_labels(path: Path, read_row: Callable[[int, Position, dict[str, Any]], list[_Label]]) -> list[_Label]:
    labels: list[_Label] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            position = replace(read_position(row["id"]), beavers=False)
            check_score_is_in_table(position)
            labels += read_row(number, position, row)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            reason = f"the field {error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, line {number} is not a labelled decision: {reason}") from error
    if not labels:
        raise InputError(f"{path} holds no decisions")
    return labels


def finite(equity: float) -> float:
    if not math.isfinite(equity):
        raise InputError(f"{equity} is not an equity")
    return equity
