"""Finds the mistakes and reference positions that are most like a given position."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from barpoint.analysis.likeness import OTHER_TYPE, board_distances, distances
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.xgid import read_written, read_written_boards

from .database import Library
from .filters import Filters, chosen_mistakes, chosen_references
from .queries import ListedReference, Mistake, listed_reference, mistakes
from .references import NoSuchReference

MOST_SIMILAR = 1000
# Among 100,000, this many by the checkers alone hold 95% of the nearest ten.
_SHORTLIST = 300


class Similar(NamedTuple):
    distance: float
    position: Position
    found: Mistake | ListedReference


def similar(library: Library, engine: Engine, position: Position, filters: Filters, most: int) -> list[Similar]:
    """The nearest first. Reference positions are nobody's, so a filter by player or date leaves them in."""
    with library.reading() as database:
        rows, values = chosen_references(filters)
        held = database.execute(f"SELECT xgid, number, NULL FROM ({rows})", values).fetchall()
        if not filters.is_of_references:
            rows, values = chosen_mistakes(database, filters, library.marks)
            held += database.execute(f"SELECT xgid, match, step FROM ({rows}) WHERE type != 'resignation'", values)
    if not held:
        return []
    boards, have_dice = read_written_boards([row[0] for row in held])
    rough = board_distances(position.points, boards) + OTHER_TYPE * (have_dice != bool(position.dice))
    count = min(_SHORTLIST + 2 * most, len(held))
    shortlist = [held[at] for at in sorted(np.argpartition(rough, count - 1)[:count].tolist())]
    positions = [read_written(row[0]) for row in shortlist]
    found = distances(engine, replace(position, resignation=None), positions)

    def described(number: int, step: int | None) -> Mistake | ListedReference | None:
        if step is None:
            with suppress(NoSuchReference):
                return listed_reference(library, number)
            return None
        return next((each for each in mistakes(library, replace(filters, match=number)) if each.step == step), None)

    nearest = np.argsort(found.round(2), kind="stable")[:most].tolist()
    # Another writer may have removed one since.
    return [Similar(float(found[at]), positions[at], each) for at in nearest if (each := described(*shortlist[at][1:]))]
