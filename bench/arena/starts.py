"""`match --start`: a variation, a position, or a file with a list of positions."""

import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.variation import variation_named
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.id_line import holds_id
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_file
from barpoint.protocol.position_list import PositionList

from .settings import MatchSettings

MOST_STARTS = 100_000


def read_starts(given: str, warn: Callable[..., object], after: str | None = None) -> tuple[str, ...]:
    """The starts, as gnubg's full IDs.

    A bad line refuses the list, since the run would measure something else without it.
    """
    overrides = Overrides(after=after)
    if given != "start" and os.path.isfile(given):
        positions = _listed(Path(given), warn, overrides)
    elif re.search("(?i)^nack$|gammon", given) and not holds_id(given):
        positions = [overrides.apply(Position(variation_named(given).board))]
    else:
        try:
            positions = [read_position(given, overrides)]
        except InputError as error:
            raise InputError(f"--start is neither a file nor a position: {error}") from error
    for position in positions:
        if position.doubled or position.resignation:
            raise InputError(f"a game cannot start with a double or a resignation on offer, as in {gnubg_id(position)}")
    return tuple(map(gnubg_id, positions))


def check_starts(settings: MatchSettings, saving: bool) -> list[str]:
    """Refuses starts that do not go with the other settings. Returns notes on what the run leaves out of them."""
    starts, notes = settings.starting_positions(), []
    if starts and settings.games % 2:
        raise InputError("with --start, --games must be even, so that each player has each side equally often")
    lengths = {start.match_length for start in starts} - {0}
    if settings.length and (others := lengths - {settings.length}):
        raise InputError(f"a starting position is from a {others.pop()}-point match, but --length is {settings.length}")
    if saving and settings.cube:
        for start in starts:
            if (start.dice and start.may_double) or (start.cube > 1 and start.cube_owner is None):
                raise InputError(
                    f"--save cannot record the start {gnubg_id(start)}: a .mat file has no way to say that the cube "
                    "is centred above 1, or that the dice were given with no chance to double"
                )

    if lengths and not settings.length:
        notes.append("The starting score is left out, since the games are for money; --length plays a match from it.")
    if not settings.cube and any(start.cube > 1 for start in starts):
        notes.append("The starting cube is left out, since the games are cubeless; --cube keeps it.")
    if settings.games < 2 * len(starts):
        notes.append(f"It takes --games {2 * len(starts)} to play all the starting positions.")
    return notes


def _listed(path: Path, warn: Callable[..., object], overrides: Overrides) -> list[Position]:
    try:
        contents = import_file(path)
    except InputError as error:
        raise InputError(f"--start {path}: {error}") from error
    positions: list[Position] = []
    for content in contents:
        if not isinstance(content, PositionList):
            raise InputError(f"{path} holds a match; --start takes a list of positions")
        content.overrides = overrides
        positions += (position for _, position in islice(content.positions(), MOST_STARTS + 1))
        problems = [f"{path}:{line}: {message}" for line, message in content.problems]
        if content.refused:
            raise InputError("; ".join(problems[:5]))
        warn(*problems, *(f"{path}: assumed {assumption}" for assumption in content.assumptions))
    if len(positions) > MOST_STARTS:
        raise InputError(f"{path} has more than the limit of {MOST_STARTS:,} starting positions")
    return positions
