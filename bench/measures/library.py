"""Times the library's queries, over made-up matches whose verdicts are drawn at random."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from barpoint.analysis.kinds import Kind
from barpoint.analysis.library import queries
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import drill_queue
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.players import join_names
from barpoint.analysis.library.standings import standings
from barpoint.analysis.library.tallies import insert_rows
from barpoint.engine.marks import GNUBG_MARKS
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.xgid import xgid

# Those of a seven-point match between intermediate players, who meet every kind of position.
_MISTAKES_OF_A_SIDE = 25
_BYTES_OF_VERDICTS = 60_000
_OPPONENTS = 200
_DAYS = 1500


def made_up_library(path: Path, matches: int) -> Library:
    rng, library = random.Random(0), Library(path)
    with library.writing() as database:
        for number in range(1, matches + 1):
            names = "Ann" if number % 2 else "ann_b", f"Opponent {number % _OPPONENTS}"
            day = date(2021, 1, 1) + timedelta(rng.randrange(_DAYS))
            database.execute(
                "INSERT INTO matches (id, name0, name1, date, first_day, last_day, score0, score1, length, games,"
                " games_judged) VALUES (?, ?, ?, ?4, ?4, ?4, 7, 4, 7, 6, 6)",
                (number, *names, day.isoformat()),
            )
            database.execute("INSERT INTO analyses VALUES (?, ?, NULL)", (number, bytes(_BYTES_OF_VERDICTS)))
            insert_rows(database, number, *_rows(rng))
    join_names(library, "Ann", ["ann_b"])
    return library


def query_seconds(library: Library, repeats: int) -> Iterator[tuple[str, list[float]]]:
    everyone, ann = Filters(), Filters(player="Ann")
    narrow = replace(ann, opponent="Opponent 1", since=date(2022, 1, 1), size=0.06, type="cube", kind=Kind.BLITZ)
    asked: dict[str, Callable[[], object]] = {
        "list": lambda: queries.listing(library, everyone),
        "stats": lambda: standings(library, everyone),
        "stats --player --by kind": lambda: standings(library, ann, "kind"),
        "stats --by month --size": lambda: standings(library, Filters(size=0.06), "month"),
        "mistakes": lambda: queries.mistakes(library, everyone, 20),
        "mistakes, six filters": lambda: queries.mistakes(library, narrow),
        "mistakes --player --top 0": lambda: queries.mistakes(library, ann),
        "next drill": lambda: drill_queue(library, ann, datetime.now(UTC)),
    }
    for name, query in asked.items():
        yield name, [_seconds(query) for _ in range(repeats)]


def timing_row(name: str, seconds: list[float]) -> str:
    return f"{name:28}{statistics.median(seconds):7.3f} s  ({min(seconds):.3f} to {max(seconds):.3f})"


def _seconds(query: Callable[[], object]) -> float:
    start = time.perf_counter()
    query()
    return time.perf_counter() - start


def _rows(rng: random.Random) -> tuple[list[tuple[object, ...]], list[tuple[object, ...]]]:
    sorts = [(type_, kind, "") for type_ in ("checker", "cube") for kind in Kind]
    tallies = [(seat, *sort, 10, rng.random() / 4, 0.01, 8, 9, 6, 0.0, 10, "") for seat in (0, 1) for sort in sorts]
    mistakes = []
    for step in range(2 * _MISTAKES_OF_A_SIDE):
        loss = GNUBG_MARKS.least + rng.expovariate(20)
        position = xgid(Position(score=(rng.randrange(1000), rng.randrange(1000))))
        words = "31", "24/23 13/10", "8/5 6/5"
        mistakes.append((step % 2, step, 1, 1, *rng.choice(sorts), *words, loss, position, "", loss, None, None))
    return [*tallies], [*mistakes]
