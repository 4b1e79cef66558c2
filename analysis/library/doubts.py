"""Chooses the library's decisions to roll out. Rollouts do not push one off the list, so a run can be resumed."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from barpoint.analysis.kinds import kind_of
from barpoint.analysis.sameness import rollout_form
from barpoint.analysis.second_look import expected_revisions
from barpoint.analysis.wording import type_of
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import has_choice
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import read_written

from .analyses import NoSuchMatch, match_row
from .database import Library
from .filters import Filters, chosen_mistakes, chosen_references, chosen_sides
from .records import DamagedRecord, unpack_verdicts

MATCHES_DOUBTED = 100


def worst(library: Library, filters: Filters, most: int) -> list[Position]:
    """Mistakes, by the larger of their losses in the search and in a rollout; or reference positions, in order."""
    with library.reading() as database:
        if filters.is_of_references:
            rows, values = chosen_references(filters)
            query = f"SELECT xgid FROM ({rows}) ORDER BY number"
        else:
            loss = "max(loss, searched_loss)"
            rows, values = chosen_mistakes(database, filters, library.marks, loss)
            query = f"SELECT xgid FROM ({rows}) WHERE type != 'resignation' ORDER BY {loss} DESC, match, step"
        return one_each((read_written(row["xgid"]) for row in database.execute(query, values)), most)


def least_certain(
    library: Library,
    engine: Engine,
    filters: Filters,
    most: int,
    on_progress: Callable[[int], object] = lambda matches: None,
) -> list[Position]:
    """The decisions of the latest matches, marked or not, whose loss a rollout is expected to change the most."""
    with library.reading() as database:
        sides, values = chosen_sides(database, filters)
        query = f"SELECT match, group_concat(seat) FROM ({sides}) GROUP BY match ORDER BY begun DESC, match DESC"
        seats = dict(map(tuple, database.execute(f"{query} LIMIT {MATCHES_DOUBTED}", values)))
    doubts: list[tuple[float, Position]] = []
    for match_id in seats:
        with suppress(DamagedRecord, NoSuchMatch):
            verdicts = [each for each in _searched(library, match_id) if str(each.seat) in seats[match_id]]
            verdicts = [each for each in verdicts if _fits(each, filters)]
            positions = (each.action.position for each in verdicts)
            doubts += zip(expected_revisions(engine, verdicts), positions, strict=True)
        on_progress(1)
    return one_each((position for doubt, position in sorted(doubts, key=lambda each: -each[0]) if doubt), most)


def _searched(library: Library, match_id: int) -> list[Verdict]:
    with library.reading() as database:
        row = match_row(database, match_id)
    return unpack_verdicts(row["verdicts"]) if row["games_judged"] else []


def _fits(verdict: Verdict, filters: Filters) -> bool:
    return (
        not verdict.is_resignation
        and filters.type in (None, type_of(verdict))
        and filters.cube_error in (None, verdict.cube_error)
        and (filters.size is None or (verdict.loss or 0) > filters.size)
        and (filters.kind is None or filters.kind == kind_of(verdict.action.position.points))
    )


def one_each(positions: Iterable[Position], most: int = 0) -> list[Position]:
    """The first that offer a choice, or all for 0. Those that one rollout serves count once."""
    by_form: dict[Position, Position] = {}
    for position in filter(has_choice, positions):
        by_form.setdefault(rollout_form(position), position)
        if len(by_form) == most:
            break
    return list(by_form.values())
