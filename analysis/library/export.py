"""Writes out everything in the library: each match as analysed SGF, and the whole as lines of JSON."""

import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path

from msgspec import Raw

from barpoint.analysis.annotation import analysed_sgf
from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.matchfiles.sgf_writer import write_sgf
from barpoint.protocol.output.words import folded
from barpoint.protocol.saving import Output

from .cards import answered_at, read_card
from .copies import Copy
from .database import Library
from .export_format import (
    EXPORT_FILE,
    Entry,
    ExportedCopy,
    ExportedDrill,
    ExportedMatch,
    ExportedName,
    ExportedReference,
    ExportedRollout,
    export_lines,
    read_export,
)
from .matches import LibraryMatch, match_ids, read_match
from .queries import is_empty
from .records import is_damaged, pack_verdicts
from .references import reference_in
from .rollouts import StoredRollout, earlier_trials, extent_of, result_in
from .shown import ShownMatch

# For each thing that an export holds, when it was last changed.
_Holdings = dict[object, float]


@dataclass
class ExportReport:
    written: list[Path] = field(default_factory=list)  # the SGF files
    references: int = 0
    left_out: list[str] = field(default_factory=list)  # with the reasons
    stale: list[Path] = field(default_factory=list)  # SGF files of an earlier export, which were not written again
    kept: Path | None = None  # the earlier library.jsonl's new name, if it holds anything that this one lacks


def export(library: Library, folder: Path, force: bool, on_progress: Callable[[int], object]) -> ExportReport:
    """What cannot be read does not hold up the rest."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} is not empty; choose another, or give --force to replace files of the same names")
    export_file, exported, holdings = folder / EXPORT_FILE, ExportReport(), _Holdings()
    if export_file.exists() and is_empty(library):
        raise InputError(f"the library {library.path} is empty, so it does not replace the export in {folder}")
    folder.mkdir(parents=True, exist_ok=True)

    def entries() -> Iterator[Entry]:
        for entry in _entries(library, folder, force, exported, on_progress):
            holdings.update(_holdings_of(entry))
            yield entry
        if export_file.is_file() and _holds_more(export_file, holdings):
            exported.kept = next(path for n in count(1) if not (path := folder / f"library-{n}.jsonl").exists())
            shutil.copy2(export_file, exported.kept)

    Output(export_file, force=force).check([library.path]).write(export_lines(entries()))
    exported.stale = sorted(set(folder.glob("[0-9]*-*-*.sgf")) - set(exported.written))
    return exported


def file_name(entry: LibraryMatch) -> str:
    names = (re.sub(r"\W+", "_", name)[:20] for name in entry.match.names)
    return f"{entry.id}-{'-'.join(names)}.sgf"


def sgf_of(entry: LibraryMatch) -> str:
    is_judged = entry.games_judged == len(entry.match.games)
    return analysed_sgf(entry.match, entry.verdicts) if is_judged else write_sgf(entry.match)


def _entries(
    library: Library, folder: Path, force: bool, exported: ExportReport, on_progress: Callable[[int], object]
) -> Iterator[Entry]:
    with library.reading() as database:
        names, cards = (database.execute(f"SELECT * FROM {table}").fetchall() for table in ("aliases", "cards"))
    yield from (ExportedName(*row) for row in names)
    for position, _, text in cards:
        if read_card(text):
            yield ExportedDrill(position, Raw(text))
        else:
            exported.left_out.append(f"the drill of {position} is damaged")
    yield from _positions(library, exported)
    for match_id in match_ids(library):
        try:
            entry = read_match(library, match_id)
            if entry.had_damaged_analysis:
                advice = "`library analyse` makes it again"
                exported.left_out.append(f"the analysis of match {match_id} is damaged; {advice}")
            copies = _exported_copies(entry.shown, exported)
            yield ExportedMatch(match_id, copies, entry.weights, entry.effort, _unzipped(pack_verdicts(entry.searched)))
            Output(path := folder / file_name(entry), force=force).check([library.path]).write(sgf_of(entry))
            exported.written.append(path)
        except BarpointError as error:
            exported.left_out.append(str(error))
        on_progress(1)


def _positions(library: Library, exported: ExportReport) -> Iterator[Entry]:
    """Rollouts come first, so that an import works out each figure once."""
    with library.reading() as database:
        for stored in map(StoredRollout._make, database.execute("SELECT * FROM rollouts")):
            result = result_in(stored)
            trials = stored.trials.decode() if stored.trials and earlier_trials(stored) else None
            if (stored.result and not result) or (stored.trials and not trials):
                exported.left_out.append(f"a part of the rollout of {stored.position} is damaged")
            yield ExportedRollout(stored.position, stored.method, stored.written, result, trials)
        for row in database.execute("SELECT * FROM positions"):
            is_answered = row["answer"] and not is_damaged(row["answer"])
            answer = (row["weights"], row["effort"], _unzipped(row["answer"])) if is_answered else ()
            exported.references += 1
            yield ExportedReference(row["number"], reference_in(row), *answer)


def _exported_copies(shown: ShownMatch, exported: ExportReport) -> list[ExportedCopy]:
    def listed(copy: Copy) -> ExportedCopy:
        notes = [note for holder, note in shown.stored_notes if holder is copy]
        facts = copy.digest, copy.source, date.fromisoformat(copy.added)
        return ExportedCopy(*facts, _unzipped(copy.moves), copy.chosen_at, copy.label, copy.labelled_at, notes)

    damaged = [shown.number_of(copy) for copy in shown.copies if not copy.is_readable]
    exported.left_out += [f"the record of copy {number} of match {shown.id} is damaged" for number in damaged]
    return [listed(copy) for copy in shown.copies if copy.is_readable]


def _holds_more(export_file: Path, holdings: _Holdings) -> bool:
    """What cannot be read may hold anything."""
    damage: list[str] = []
    try:
        earlier = (each for entry in read_export(export_file, damage.append) for each in _holdings_of(entry).items())
        return any(holdings.get(thing, -1) < changed for thing, changed in earlier) or bool(damage)
    except InputError:
        return True


def _holdings_of(entry: Entry) -> _Holdings:
    if isinstance(entry, ExportedName):
        return {(entry.name, entry.player): 0}
    if isinstance(entry, ExportedDrill):
        card = entry.read()
        return {entry.xgid: answered_at(card)} if card else {}
    if isinstance(entry, ExportedRollout):
        key = entry.position, entry.method
        return {(key, part): extent for part, extent in enumerate(extent_of(entry.stored()))}
    if isinstance(entry, ExportedReference):
        record = entry.record
        held = [*record.comments, *record.opinions, *(line for note in record.notes for line in note.lines_seen)]
        tags: _Holdings = {(record.xgid, "tag", folded(each.name)): each.written for each in record.taggings}
        return tags | {(record.xgid, each): 0 for each in [None, *held]}
    holdings = _Holdings()
    for copy in entry.copies:
        holdings |= {copy.digest: copy.chosen_at, (copy.digest, "label"): copy.labelled_at}
        holdings |= {(copy.digest, entry.weights, entry.effort): 0} if entry.weights else {}
        holdings |= {(copy.digest, note.place, line): 0 for note in copy.notes for line in note.lines_seen}
    return holdings


def _unzipped(packed: bytes) -> Raw:
    return Raw(zlib.decompress(packed))
