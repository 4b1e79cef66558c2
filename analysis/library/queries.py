"""Questions to the library: its matches, ratings and mistakes."""

import sqlite3
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta

from barpoint.analysis.kinds import Kind
from barpoint.analysis.ratings import Rating
from barpoint.engine.rules.position import LONGEST_MATCH

from .database import Library
from .players import player_named

GROUPS = {
    "player": "''",
    "opponent": "opponent",
    "kind": "kind",
    "month": "substr(date, 1, 7)",
    "date": "date",
    "match": "match",
}
_MARKS = {"doubtful": "doubtful", "bad": "bad", "very bad": "very_bad"}


@dataclass(frozen=True)
class Filters:
    """What to select by; a field that is None lets everything through."""

    player: str | None = None
    opponent: str | None = None
    since: date | None = None
    until: date | None = None
    length: Annotated[int, Meta(ge=0, le=LONGEST_MATCH)] | None = None
    size: float | None = None  # only mistakes that lose more than this
    type: Literal["checker", "cube"] | None = None
    kind: Kind | None = None


@dataclass
class Standing:
    """A player's rating within one group of decisions."""

    group: str | int
    rating: Rating
    match_ids: set[int] = field(default_factory=set)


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


def selection(database: sqlite3.Connection, table: str, filters: Filters) -> tuple[str, dict[str, Any]]:
    """SQL, with its values, for the rows of `tallies` or `mistakes` that pass, each beside its side of the match."""
    sides, values = _chosen_sides(database, filters)
    conditions = _given(
        {"type = :type": filters.type, "kind = :kind": filters.kind}
        | ({"loss > :size": filters.size} if table == "mistakes" else {})
    )
    # LIMIT keeps SQLite from merging the two queries, which would look up the names again for every row.
    rows = f"SELECT * FROM ({sides} LIMIT -1) CROSS JOIN {table} USING (match, seat) WHERE {conditions}"
    return rows, values | {"type": filters.type, "kind": filters.kind, "size": filters.size}


def standings(library: Library, filters: Filters, by: str = "player") -> list[Standing]:
    """Players with the most decisions first. With a `size`, smaller losses count as none."""
    key = f"player, {GROUPS[by]} AS part, type"
    losses = ["sum(loss) AS loss", *(f"sum({column}) AS {column}" for column in _MARKS.values())]
    found: dict[tuple[str, str], Standing] = {}
    with library.reading() as database:
        rows, values = selection(database, "tallies", filters)
        sums = "sum(pr_decisions), sum(counted_decisions), sum(luck), sum(rolls), group_concat(DISTINCT match)"
        tallied = database.execute(f"SELECT {key}, {sums}, {', '.join(losses)} FROM ({rows}) GROUP BY 1, 2, 3", values)
        for player, part, type_, pr_decisions, counted, luck, rolls, ids, *lost in tallied:
            standing = found.setdefault((player, part), Standing(part, Rating(player)))
            standing.match_ids.update(map(int, ids.split(",")))
            _add_decisions(standing.rating, type_, pr_decisions, counted, luck, rolls)
            if filters.size is None:
                _add_losses(standing.rating, type_, *lost)
        if filters.size is not None:
            rows, values = selection(database, "mistakes", filters)
            marks = ", ".join(f"sum(mark = '{mark}')" for mark in _MARKS)
            query = f"SELECT {key}, sum(loss), {marks} FROM ({rows}) GROUP BY 1, 2, 3"
            for player, part, type_, *lost in database.execute(query, values):
                _add_losses(found[player, part].rating, type_, *lost)
    return _in_order(list(found.values()), by)


def mistakes(library: Library, filters: Filters, most: int | None = None) -> list[Mistake]:
    """The mistakes that pass the filters, the worst first."""
    with library.reading() as database:
        rows, values = selection(database, "mistakes", filters)
        query = f"SELECT {', '.join(Mistake._fields)} FROM ({rows}) ORDER BY loss DESC, match, step LIMIT :most"
        return list(map(Mistake._make, database.execute(query, values | {"most": most or -1})))


def listing(library: Library, filters: Filters) -> list[Listed]:
    """The matches that pass the filters, the latest first."""
    rating = (
        "(SELECT round(500 * sum(loss) / nullif(sum(pr_decisions), 0), 3) FROM tallies"
        " WHERE match = id AND seat = {0} AND type != 'resignation') AS pr{0}"
    )
    with library.reading() as database:
        sides, values = _chosen_sides(database, filters)
        rated = f"SELECT *, {rating.format(0)}, {rating.format(1)} FROM named_matches"
        query = f"SELECT {', '.join(Listed._fields)} FROM ({rated}) WHERE id IN (SELECT match FROM ({sides}))"
        return list(map(Listed._make, database.execute(f"{query} ORDER BY date DESC, id DESC", values)))


def count_waiting(library: Library, filters: Filters) -> int:
    """The matches that pass the filters, and that figures leave out, wholly or in part, until they are analysed."""
    with library.reading() as database:
        sides, values = _chosen_sides(database, filters)
        query = f"SELECT count(*) FROM matches WHERE games_judged < games AND id IN (SELECT match FROM ({sides}))"
        return database.execute(query, values).fetchone()[0]


def _chosen_sides(database: sqlite3.Connection, filters: Filters) -> tuple[str, dict[str, Any]]:
    values = {
        "player": None if filters.player is None else player_named(database, filters.player),
        "opponent": None if filters.opponent is None else player_named(database, filters.opponent),
        "since": filters.since and filters.since.isoformat(),
        "until": filters.until and filters.until.isoformat(),
        "length": filters.length,
    }
    tests = "player = :player", "opponent = :opponent", "date >= :since", "date <= :until", "length = :length"
    return f"SELECT * FROM sides WHERE {_given(dict(zip(tests, values.values(), strict=True)))}", values


def _given(conditions: dict[str, Any]) -> str:
    return " AND ".join(condition for condition, value in conditions.items() if value is not None) or "1"


def _add_decisions(rating: Rating, type_: str, pr_decisions: int, counted: int, luck: float, rolls: int) -> None:
    for tally in (rating.overall, rating.cube if type_ == "cube" else rating.checker):
        tally.pr_decisions += pr_decisions
        tally.counted_decisions += counted
    rating.luck += luck
    rating.rolls += rolls


def _add_losses(rating: Rating, type_: str, loss: float, *marks: int) -> None:
    for mark, count in zip(_MARKS, marks, strict=True):
        rating.marks[mark] += count
    if type_ == "resignation":
        rating.resignation_loss += loss
        return
    for tally in (rating.overall, rating.cube if type_ == "cube" else rating.checker):
        tally.loss += loss


def _in_order(found: list[Standing], by: str) -> list[Standing]:
    """A player's opponents and kinds go by what they cost, and other groups by their own order."""
    decisions: dict[str, int] = {}
    for standing in found:
        name = standing.rating.name
        decisions[name] = decisions.get(name, 0) + standing.rating.overall.counted_decisions
    found.sort(key=lambda each: -each.rating.overall.loss if by in ("kind", "opponent") else each.group)
    return sorted(found, key=lambda each: (-decisions[each.rating.name], each.rating.name))
