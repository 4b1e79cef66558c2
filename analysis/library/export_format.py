"""The format of an export's library.jsonl. Each line stands alone, so damage to one costs no other."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

from fsrs import Card
from msgspec import Meta, Raw, Struct, json

from barpoint.engine.errors import InputError
from barpoint.engine.opinions import Opinion
from barpoint.protocol.checked_lines import checked_line, has_checksum, verified

from .cards import read_card
from .copies import Copy
from .database import SCHEMA_VERSION
from .notes import StoredNote
from .records import DamagedRecord, reading_record
from .reference_record import Reference
from .rollouts import StoredRollout, pack_result, work_of

EXPORT_FILE = "library.jsonl"

_FIRST_WITH_CHECKSUMS = 5
_LONGEST_LINE = 200_000_000
_NOT_JUDGED = Raw(b"[]")

_Number = Annotated[int, Meta(ge=1, le=2**62)]


class ExportedName(Struct, tag="name"):
    name: str
    player: str


class ExportedDrill(Struct, tag="drill"):
    xgid: str
    card: Raw

    def read(self) -> Card | None:
        return read_card(bytes(self.card).decode(errors="replace"))


class ExportedCopy(Struct, omit_defaults=True):
    digest: str
    source: str
    added: date
    moves: Raw
    chosen_at: float = 0
    label: str | None = None
    labelled_at: float = 0
    notes: list[StoredNote] = []


class ExportedMatch(Struct, tag="match"):
    id: _Number
    copies: Annotated[list[ExportedCopy], Meta(min_length=1)]
    weights: str | None
    effort: str | None
    verdicts: Raw
    is_apart: bool = False  # from the other matches, as an earlier format had it, even if it looks like a copy


class ExportedReference(Struct, tag="position", omit_defaults=True):
    number: _Number
    record: Reference
    weights: str | None = None
    effort: str | None = None
    answer: Raw = _NOT_JUDGED


class ExportedRollout(Struct, tag="rollout"):
    position: str
    method: str
    written: float
    result: Opinion | None
    trials: str | None  # the text of a saved rollout

    def stored(self) -> StoredRollout:
        work, result = (work_of(self.result), pack_result(self.result)) if self.result else (0, None)
        trials = self.trials.encode() if self.trials else None
        return StoredRollout(self.position, self.method, self.written, work, result, trials)


Entry = ExportedName | ExportedDrill | ExportedMatch | ExportedReference | ExportedRollout


class _Head(Struct, tag="barpoint library"):
    format_version: int


class _End(Struct, tag="end"):
    entries: int


class _EarlierHead(Struct):
    names: dict[str, str]
    drills: dict[str, Raw]


class _EarlierMatch(Struct):
    id: _Number
    date: date
    source: str
    weights: str | None
    effort: str | None
    moves: Raw
    verdicts: Raw = _NOT_JUDGED


def export_lines(entries: Iterable[Entry]) -> Iterator[bytes]:
    yield checked_line(_Head(SCHEMA_VERSION))
    count = 0
    for count, entry in enumerate(entries, 1):  # noqa: B007 (it is read after the loop)
        yield checked_line(entry)
    yield checked_line(_End(count))


def read_export(path: Path, on_damage: Callable[[str], object]) -> Iterator[Entry]:
    """Yields whatever is whole."""
    with path.open("rb") as file:
        lines = (line.removeprefix(b"\xef\xbb\xbf").strip() for line in iter(lambda: file.readline(_LONGEST_LINE), b""))
        is_earlier, stated, count = None, None, 0
        for number, line in ((number, line) for number, line in enumerate(lines, 1) if line):
            is_earlier = _version(path, line) < _FIRST_WITH_CHECKSUMS if is_earlier is None else is_earlier
            count += 1
            try:
                with reading_record("line"):
                    found = _earlier_entries(line, count) if is_earlier else [_entry(line)]
            except DamagedRecord:
                on_damage(f"{path}:{number}: this line is damaged, and is left out")
                continue
            for entry in found:
                if isinstance(entry, _End):
                    stated = entry.entries + 2
                elif not isinstance(entry, _Head):
                    yield entry
    if not is_earlier and stated != count:
        reason = f"it has {count} lines, and should have {stated}" if stated else "its end is missing"
        on_damage(f"{path} is damaged: {reason}")


def _version(path: Path, first_line: bytes) -> int:
    found = re.search(rb'"format_version" ?: ?(\d{1,9})', first_line)
    if has_checksum(first_line) or b'"barpoint library"' in first_line:
        version = SCHEMA_VERSION
        # A digit that is damaged must not pass for another format.
        with suppress(DamagedRecord), reading_record("head"):
            version = int(found[1]) if verified(first_line) and found else version
    elif found and b'"drills"' in first_line:
        version = int(found[1])
    else:
        raise InputError(f"{path} is not the {EXPORT_FILE} of a library's export, in UTF-8")
    if not 1 <= version <= SCHEMA_VERSION:
        raise InputError(
            f"{path} has format {version}, and this barpoint reads 1 to {SCHEMA_VERSION}; upgrade barpoint"
        )
    return version


def _entry(line: bytes) -> Entry | _Head | _End:
    entry: Entry | _Head | _End = json.decode(verified(line), type=Entry | _Head | _End)
    return entry


def _earlier_entries(line: bytes, number: int) -> list[Entry | _Head | _End]:
    """Up to format 4, the first line has the names and the drills, and each of the others one record."""
    if number == 1:
        head = json.decode(line, type=_EarlierHead)
        return [
            *(ExportedName(*each) for each in head.names.items()),
            *(ExportedDrill(*each) for each in head.drills.items()),
        ]
    match = json.decode(line, type=_EarlierMatch)
    copy = Copy.of_earlier_format(zlib.compress(match.moves, 0), match.source, match.date.isoformat())
    listed = ExportedCopy(copy.digest, copy.source, date.fromisoformat(copy.added), Raw(zlib.decompress(copy.moves)))
    return [ExportedMatch(match.id, [listed], match.weights, match.effort, match.verdicts, is_apart=True)]
