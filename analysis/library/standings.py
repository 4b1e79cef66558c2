"""Players' ratings over the library's matches."""

import sqlite3
from dataclasses import dataclass, field

from barpoint.analysis.ratings import Rating
from barpoint.engine.marks import MARK_NAMES
from barpoint.engine.verdict import CubeError

from .database import Library
from .filters import Filters, chosen_mistakes, chosen_tallies

GROUPS = {
    "player": "''",
    "opponent": "opponent",
    "kind": "kind",
    "month": "substr(date, 1, 7)",
    "date": "date",
    "match": "match",
}
_SUMMED = ("decisions", "loss", "squared_loss", "pr_decisions", "counted_decisions", "best_found", "luck", "rolls")


@dataclass
class Standing:
    """A player's rating within one group of decisions."""

    group: str | int
    rating: Rating
    match_ids: set[int] = field(default_factory=set)


def standings(library: Library, filters: Filters, by: str = "player") -> list[Standing]:
    """Players with the most decisions first. With a `size` or a `cube_error`, other losses count as none."""
    key, groups = f"player, {GROUPS[by]} AS part, type, cube_error", "GROUP BY 1, 2, 3, 4"
    found: dict[tuple[str, str], Standing] = {}
    with library.reading() as database:
        rows, values = chosen_tallies(database, filters)
        sums = ", ".join(f"sum({column}) AS {column}" for column in _SUMMED)
        query = f"SELECT {key}, {sums}, group_concat(DISTINCT match) AS ids FROM ({rows}) {groups}"
        for row in database.execute(query, values):
            standing = found.setdefault((row["player"], row["part"]), Standing(row["part"], Rating(row["player"])))
            standing.match_ids.update(map(int, row["ids"].split(",")))
            _add_decisions(standing.rating, row)
            if filters.size is None and filters.cube_error in (None, row["cube_error"]):
                _add_losses(standing.rating, row)

        rows, values = chosen_mistakes(database, filters, library.marks)
        sums = "count(*) AS decisions, sum(loss) AS loss, sum(loss * loss) AS squared_loss"
        query = f"SELECT {key}, {sums}, sum(loss > :bad), sum(loss > :very_bad) FROM ({rows}) {groups}"
        for row in database.execute(query, values):
            rating = found[row["player"], row["part"]].rating
            *_, bad_or_worse, very_bad = row
            counts = row["decisions"] - bad_or_worse, bad_or_worse - very_bad, very_bad
            for mark, count in zip(MARK_NAMES, counts, strict=True):
                rating.marks[mark] += count
            if filters.size is not None:
                _add_losses(rating, row)
    return _in_order(list(found.values()), by)


def _add_decisions(rating: Rating, row: sqlite3.Row) -> None:
    for tally in (rating.overall, rating.cube if row["type"] == "cube" else rating.checker):
        tally.pr_decisions += row["pr_decisions"]
        tally.counted_decisions += row["counted_decisions"]
        tally.best_found += row["best_found"]
    rating.luck += row["luck"]
    rating.rolls += row["rolls"]


def _add_losses(rating: Rating, row: sqlite3.Row) -> None:
    if row["type"] == "resignation":
        rating.resignation_loss += row["loss"]
        return
    for tally in (rating.overall, rating.cube if row["type"] == "cube" else rating.checker):
        tally.loss += row["loss"]
        tally.squared_loss += row["squared_loss"]
    if row["cube_error"]:
        rating.cube_errors[CubeError(row["cube_error"])].add(row["decisions"], row["loss"])


def _in_order(found: list[Standing], by: str) -> list[Standing]:
    """A player's opponents and kinds go by what they cost, and other groups by their own order."""
    decisions: dict[str, int] = {}
    for standing in found:
        name = standing.rating.name
        decisions[name] = decisions.get(name, 0) + standing.rating.overall.counted_decisions
    found.sort(key=lambda each: -each.rating.overall.loss if by in ("kind", "opponent") else each.group)
    return sorted(found, key=lambda each: (-decisions[each.rating.name], each.rating.name))
