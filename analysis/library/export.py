"""Writes out everything in the library: each match as analysed SGF, and the whole as lines of JSON."""

import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Raw, json

from barpoint.analysis.annotation import analysed_sgf
from barpoint.engine.errors import InputError
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.saving import Output

from .database import SCHEMA_VERSION, Library
from .matches import LibraryMatch, match_ids, read_match


def export(library: Library, folder: Path, force: bool, on_progress: Callable[[int], object]) -> int:
    """Returns the number of matches."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty; choose another, or give --force to replace files of the same names")
    folder.mkdir(parents=True, exist_ok=True)
    ids = match_ids(library)
    Output(folder / "library.jsonl", force=force).check([library.path]).write(_lines(library, ids))
    for match_id in ids:
        entry = read_match(library, match_id)
        Output(folder / file_name(entry), force=force).check([library.path]).write(sgf_of(entry))
        on_progress(1)
    return len(ids)


def file_name(entry: LibraryMatch) -> str:
    names = (re.sub(r"\W+", "_", name)[:20] for name in entry.match.names)
    return f"{entry.id}-{'-'.join(names)}.sgf"


def sgf_of(entry: LibraryMatch) -> str:
    is_judged = entry.games_judged == len(entry.match.games)
    return analysed_sgf(entry.match, entry.verdicts) if is_judged else write_sgf(entry.match)


def _lines(library: Library, ids: list[int]) -> Iterator[bytes]:
    with library.reading() as database:
        names = {row["name"]: row["player"] for row in database.execute("SELECT * FROM aliases")}
        drills = {row["xgid"]: Raw(row["card"]) for row in database.execute("SELECT * FROM cards")}
    yield json.encode({"format_version": SCHEMA_VERSION, "names": names, "drills": drills}) + b"\n"
    query = "SELECT id, date, source, weights, effort, moves, verdicts FROM matches JOIN records ON match = id"
    for match_id in ids:
        with library.reading() as database:
            rows = database.execute(f"{query} WHERE id = ?", (match_id,)).fetchall()
        for row in rows:
            bulk = {name: Raw(zlib.decompress(row[name])) for name in ("moves", "verdicts") if row[name]}
            yield json.encode(dict(row) | bulk) + b"\n"
