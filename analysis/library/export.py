"""Writes out everything in the library: each match as analysed SGF, and the whole as lines of JSON."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Raw, Struct, json

from barpoint.analysis.annotation import analysed_sgf
from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.saving import Output

from .database import SCHEMA_VERSION, Library
from .drills import read_card
from .matches import LARGEST_ID, LibraryMatch, match_ids, read_match
from .records import pack_verdicts

LISTING = "library.jsonl"

_NOT_JUDGED = Raw(b"[]")


class ExportHead(Struct):
    """The first line."""

    format_version: int
    names: dict[str, str]  # the players, by their other names
    drills: dict[str, Raw]  # cards, by their XGIDs


class ExportedMatch(Struct, omit_defaults=True):
    """Each later line."""

    id: Annotated[int, Meta(ge=1, le=LARGEST_ID // 2)]
    date: date
    source: str
    weights: str | None
    effort: str | None
    moves: Raw
    verdicts: Raw = _NOT_JUDGED


class Exported(NamedTuple):
    matches: int
    left_out: list[str]  # with the reasons


def export(library: Library, folder: Path, force: bool, on_progress: Callable[[int], object]) -> Exported:
    """What cannot be read does not hold up the rest."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty; choose another, or give --force to replace files of the same names")
    folder.mkdir(parents=True, exist_ok=True)
    left_out: list[str] = []
    written = []

    def lines() -> Iterator[bytes]:
        yield json.encode(_head(library, left_out)) + b"\n"
        for match_id in match_ids(library):
            try:
                entry = read_match(library, match_id)
                if entry.had_damaged_analysis:
                    left_out.append(f"the analysis of match {match_id} is damaged; `library analyse` makes it again")
                yield json.encode(_exported(entry)) + b"\n"
                Output(folder / file_name(entry), force=force).check([library.path]).write(sgf_of(entry))
                written.append(match_id)
            except BarpointError as error:
                left_out.append(str(error))
            on_progress(1)

    Output(folder / LISTING, force=force).check([library.path]).write(lines())
    return Exported(len(written), left_out)


def file_name(entry: LibraryMatch) -> str:
    names = (re.sub(r"\W+", "_", name)[:20] for name in entry.match.names)
    return f"{entry.id}-{'-'.join(names)}.sgf"


def sgf_of(entry: LibraryMatch) -> str:
    is_judged = entry.games_judged == len(entry.match.games)
    return analysed_sgf(entry.match, entry.verdicts) if is_judged else write_sgf(entry.match)


def _head(library: Library, left_out: list[str]) -> ExportHead:
    with library.reading() as database:
        names = {row["name"]: row["player"] for row in database.execute("SELECT * FROM aliases")}
        cards = {row["xgid"]: row["card"] for row in database.execute("SELECT * FROM cards")}
    drills = {position: Raw(text) for position, text in cards.items() if read_card(text)}
    left_out += [f"the drill of {position} is damaged" for position in cards if position not in drills]
    return ExportHead(SCHEMA_VERSION, names, drills)


def _exported(entry: LibraryMatch) -> ExportedMatch:
    line = ExportedMatch(
        entry.id, date.fromisoformat(entry.date), entry.source, entry.weights, entry.effort, _unzipped(entry.packed)
    )
    if entry.games_judged:
        line.verdicts = _unzipped(pack_verdicts(entry.verdicts))
    return line


def _unzipped(packed: bytes) -> Raw:
    return Raw(zlib.decompress(packed))
