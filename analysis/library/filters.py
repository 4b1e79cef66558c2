"""Which of the library's matches and decisions a question is about."""

import sqlite3
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta

from barpoint.analysis.kinds import Kind
from barpoint.engine.marks import Marks
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.engine.rules.variation import Variation
from barpoint.engine.verdict import CubeError
from barpoint.protocol.output.words import folded, printable

from .matches import LARGEST_ID
from .players import player_named
from .reference_record import tags_in

_MOST_WORDS = 100

Selection = tuple[str, dict[str, Any]]  # SQL, and its values


@dataclass(frozen=True)
class Filters:
    """What to select by; a field that is None lets everything through."""

    player: str | None = None
    opponent: str | None = None
    since: date | None = None
    until: date | None = None
    length: Annotated[int, Meta(ge=0, le=LONGEST_MATCH)] | None = None
    variation: Variation | None = None
    size: float | None = None  # only mistakes that lose more than this
    type: Literal["checker", "cube"] | None = None
    kind: Kind | None = None
    cube_error: CubeError | None = None
    match: Annotated[int, Meta(ge=0, le=LARGEST_ID)] | None = None
    # Each of these asks for reference positions, in place of the matches' decisions.
    references: bool = False
    tag: str | None = None  # or several, with commas between them
    search: str | None = None  # words of the note, the tags, the kind or the source

    @property
    def is_of_references(self) -> bool:
        return bool(self.references or self.tag or self.search)

    @property
    def wanted_type(self) -> str | None:
        return self.type or (self.cube_error and "cube")


def chosen_sides(database: sqlite3.Connection, filters: Filters) -> Selection:
    values = {
        "player": None if filters.player is None else player_named(database, filters.player),
        "opponent": None if filters.opponent is None else player_named(database, filters.opponent),
        "since": filters.since and filters.since.isoformat(),
        "until": filters.until and filters.until.isoformat(),
        "length": filters.length,
        "variation": filters.variation,
        "match": filters.match,
    }
    tests = {
        "since": "last_day >= :since",
        "until": "first_day <= :until",
        "variation": "match IN (SELECT id FROM matches WHERE variation = :variation)",
    }
    return f"SELECT * FROM sides WHERE {_conditions(values, tests)}", values


def chosen_tallies(database: sqlite3.Connection, filters: Filters) -> Selection:
    """Each row stands beside its side of the match. The size and the cube error do not narrow down decisions."""
    return _rows(database, filters, "tallies", {})


def chosen_mistakes(database: sqlite3.Connection, filters: Filters, marks: Marks, loss: str = "loss") -> Selection:
    """Each row stands beside its side of the match. The values include the marks' thresholds."""
    rows, values = _rows(database, filters, "mistakes", {"cube_error": filters.cube_error})
    return f"{rows} AND {loss} > :size", values | marks._asdict() | {"size": max(filters.size or 0, marks.least)}


def chosen_references(filters: Filters) -> Selection:
    """They have no players, dates or losses, so those filters let all through."""
    values: dict[str, Any] = {"type": filters.wanted_type, "kind": filters.kind}
    tests = {}
    for at, tag in enumerate(tags_in(filters.tag or "")):
        values[f"tag{at}"] = f",{folded(tag)},"
        tests[f"tag{at}"] = f"instr(folded(',' || replace(tags, char(10), ',') || ','), :tag{at})"
    for at, word in enumerate(printable(folded(filters.search or "")).split()[:_MOST_WORDS]):
        values[f"word{at}"] = word
        tests[f"word{at}"] = f"instr(folded(note || ' ' || tags || ' ' || kind || ' ' || source), :word{at})"
    return f"SELECT * FROM positions WHERE {_conditions(values, tests)}", values


def _rows(database: sqlite3.Connection, filters: Filters, table: str, wanted: dict[str, Any]) -> Selection:
    sides, values = chosen_sides(database, filters)
    wanted |= {"type": filters.wanted_type, "kind": filters.kind}
    wanted |= {"since": values["since"], "until": values["until"]}
    conditions = _conditions(wanted, {"since": "date >= :since", "until": "date <= :until"})
    # LIMIT keeps SQLite from merging the two queries, which would look up the names again for every row.
    rows = f"({sides} LIMIT -1) CROSS JOIN {table} USING (match, seat)"
    return f"SELECT *, coalesce(nullif(day, ''), begun) AS date FROM {rows} WHERE {conditions}", values | wanted


def _conditions(values: dict[str, Any], tests: dict[str, str]) -> str:
    """Each value that is given must equal the column of its name, unless `tests` has another condition for it."""
    return " AND ".join(tests.get(name, f"{name} = :{name}") for name in values if values[name] is not None) or "1"
