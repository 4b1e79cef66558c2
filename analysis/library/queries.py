"""Questions to the library: its matches, its mistakes and its reference positions."""

import sqlite3
from collections import Counter
from typing import NamedTuple

from barpoint.engine.opinions import Opinion
from barpoint.protocol.output.words import folded

from .database import Library
from .filters import Filters, chosen_mistakes, chosen_references, chosen_sides
from .references import reference_in, reference_row

_MARK_OF_LOSS = "CASE WHEN loss > :very_bad THEN 'very bad' WHEN loss > :bad THEN 'bad' ELSE 'doubtful' END"


class Mistake(NamedTuple):
    match: int
    step: int
    date: str
    player: str
    opponent: str
    game: int
    move: int
    type: str
    kind: str
    dice: str
    played: str
    best: str
    loss: float
    mark: str
    xgid: str
    cube_error: str | None
    trials: int | None  # of the rollout that the loss rests on
    standard_error: float | None


class ListedReference(NamedTuple):
    number: int
    xgid: str
    type: str
    kind: str
    tags: str  # a line for each
    note: str
    best: str | None
    equity: float | None
    trials: int | None
    standard_error: float | None
    effort: str | None
    source: str
    added: str
    opinions: tuple[Opinion, ...]  # other engines'


class Listed(NamedTuple):
    id: int
    date: str
    player0: str
    player1: str
    score0: int
    score1: int
    length: int
    games: int
    pr0: float | None
    pr1: float | None
    event: str | None
    source: str
    games_judged: int
    weights: str | None
    effort: str | None
    condition: str
    damage: str | None
    variation: str
    copies: int
    notes: int


def mistakes(library: Library, filters: Filters, most: int | None = None) -> list[Mistake]:
    """The mistakes that pass the filters, the worst first."""
    with library.reading() as database:
        rows, values = chosen_mistakes(database, filters, library.marks)
        query = (
            "SELECT match, step, date, player, opponent, game, move, type, kind, dice, played, best, loss,"
            f" {_MARK_OF_LOSS}, xgid, nullif(cube_error, ''), trials, standard_error FROM ({rows})"
            " ORDER BY loss DESC, match, step LIMIT :most"
        )
        return list(map(Mistake._make, database.execute(query, values | {"most": most or -1})))


def kinds_of_mistakes(library: Library, filters: Filters) -> set[str]:
    """Of the plays and cube actions among them."""
    with library.reading() as database:
        rows, values = chosen_mistakes(database, filters, library.marks)
        query = f"SELECT DISTINCT kind FROM ({rows}) WHERE type != 'resignation'"
        return {kind for [kind] in database.execute(query, values)}


def references(library: Library, filters: Filters, most: int | None = None, skipped: int = 0) -> list[ListedReference]:
    """In the order in which they were added."""
    rows, values = chosen_references(filters)
    with library.reading() as database:
        return list(
            map(_listed, database.execute(f"{rows} ORDER BY number LIMIT {most or -1} OFFSET {skipped}", values))
        )


def listed_reference(library: Library, number: int) -> ListedReference:
    with library.reading() as database:
        return _listed(reference_row(database, number))


def count_references(library: Library, filters: Filters) -> int:
    rows, values = chosen_references(filters)
    with library.reading() as database:
        return database.execute(f"SELECT count(*) FROM ({rows})", values).fetchone()[0]


def tag_counts(library: Library) -> dict[str, int]:
    """Spellings that differ only in case count as the first."""
    names, counts = dict[str, str](), Counter[str]()
    with library.reading() as database:
        for tags, count in database.execute("SELECT tags, count(*) FROM positions GROUP BY tags ORDER BY min(number)"):
            counts.update({names.setdefault(folded(tag), tag): count for tag in tags.splitlines()})
    return {name: counts[name] for _, name in sorted(names.items())}


def is_empty(library: Library) -> bool:
    with library.reading() as database:
        return not database.execute("SELECT 1 FROM matches UNION ALL SELECT 1 FROM positions").fetchone()


def _listed(row: sqlite3.Row) -> ListedReference:
    return ListedReference._make([*(row[name] for name in ListedReference._fields[:-1]), reference_in(row).opinions])


def listing(library: Library, filters: Filters) -> list[Listed]:
    """The matches that pass the filters, the latest first."""
    rating = (
        "(SELECT round(500 * sum(loss) / nullif(sum(pr_decisions), 0), 3) FROM tallies"
        " WHERE match = id AND seat = {0} AND type != 'resignation') AS pr{0}"
    )
    with library.reading() as database:
        sides, values = chosen_sides(database, filters)
        rated = f"SELECT *, {rating.format(0)}, {rating.format(1)} FROM named_matches"
        query = f"SELECT {', '.join(Listed._fields)} FROM ({rated}) WHERE id IN (SELECT match FROM ({sides}))"
        return list(map(Listed._make, database.execute(f"{query} ORDER BY date DESC, id DESC", values)))


def noted_matches(library: Library) -> dict[int, int]:
    """How many notes each match has, if any."""
    with library.reading() as database:
        return dict(map(tuple, database.execute("SELECT id, notes FROM matches WHERE notes ORDER BY id")))


def match_lengths(library: Library) -> list[int]:
    with library.reading() as database:
        return [row["length"] for row in database.execute("SELECT DISTINCT length FROM matches ORDER BY 1")]


def count_waiting(library: Library, filters: Filters) -> int:
    """The matches that pass the filters, and that figures leave out, wholly or in part, until they are analysed."""
    if filters.is_of_references:
        return 0
    with library.reading() as database:
        sides, values = chosen_sides(database, filters)
        query = f"SELECT count(*) FROM matches WHERE games_judged < games AND id IN (SELECT match FROM ({sides}))"
        return database.execute(query, values).fetchone()[0]
