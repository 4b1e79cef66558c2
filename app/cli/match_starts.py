"""`match --start`: a position, or a file with a list of them."""

import os
from itertools import islice
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.position_list import PositionList
from barpoint.protocol.importing import import_file

MOST_STARTS = 100_000


def read_starts(given: str) -> tuple[str, ...]:
    """As gnubg's full IDs. A bad line refuses the list, since the run would measure something else without it."""
    if os.path.isfile(given):
        positions = _listed(Path(given))
    else:
        try:
            positions = [read_position(given)]
        except InputError as error:
            raise InputError(f"--start is neither a file nor a position: {error}") from error
    for position in positions:
        if position.doubled or position.resignation:
            raise InputError(f"a game cannot start with a double or a resignation on offer, as in {gnubg_id(position)}")
    return tuple(map(gnubg_id, positions))


def _listed(path: Path) -> list[Position]:
    positions: list[Position] = []
    for content in import_file(path):
        if not isinstance(content, PositionList):
            raise InputError(f"{path} holds a match; --start takes a list of positions")
        positions += (position for _, position in islice(content.positions(), MOST_STARTS + 1))
        if content.refused:
            raise InputError("; ".join(f"{path}:{line}: {message}" for line, message in content.problems[:5]))
    if len(positions) > MOST_STARTS:
        raise InputError(f"{path} has more than the limit of {MOST_STARTS:,} starting positions")
    return positions
