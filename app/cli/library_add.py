"""`barpoint library add`."""

import os
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from barpoint.analysis.library.adding import OnCopy, Outcome, add_match
from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.collecting import Offered, checked, collect, offered_by
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.export_format import EXPORT_FILE
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.reference_record import tags_in
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.errors import InputError
from barpoint.protocol.ids.id_line import holds_id
from barpoint.protocol.importing import Reading, with_positions_as_such
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.position_list import PositionList
from barpoint.protocol.saving import STANDARD_STREAM

from . import options
from .analyse import reading_options
from .console import Console
from .library_options import judging_options
from .library_output import summary_of
from .library_work import analyse_all, answer_all
from .sources import Sources


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE_OR_FOLDER... | POSITION [DICE]")
@click.option("--tag", "tags", multiple=True, metavar="NAME", help="Give the positions this tag; may be repeated.")
@click.option("--note", default="", metavar="TEXT", help="And add this to their notes.")
@click.option("--replace", "on_copy", flag_value="use", help="Where the library has the match, use this copy.")
@click.option("--as-new", "on_copy", flag_value="keep apart", help="Keep it apart, even if it looks like a copy.")
@reading_options
@judging_options
def add(
    paths: tuple[str, ...],
    tags: tuple[str, ...],
    note: str,
    on_copy: str | None,
    library: Library,
    plan: ReviewPlan,
    workers: int | None,
    weights: Path | None,
    **said: Any,
) -> None:
    """Analyse matches and reference positions into the library, which keeps none twice.

    In a list of positions, the text after a # is the note. `-` reads what is pasted or piped.
    """
    console, engine, reading = Console(has_files_to_write=True), options.load_engine(weights), Reading(**said)
    adder = _Adder(library, console, OnCopy(on_copy or OnCopy.USE_THE_BETTER), tags_in(*tags), note)
    if _is_position(paths[0]):
        adder.add_positions(
            [checked(Offered(options.position_from(paths, reading.overrides), "", adder.tags))], "typed"
        )
    else:
        adder.add_files(list(map(Path, paths)), reading)
    analyser, references = LibraryAnalyser(library, engine, plan), ReferenceAnalyser(library, engine, plan.first)
    all_analysed = analyse_all(analyser, analyser.waiting(), workers) == 0
    answer_all(references, references.waiting(), workers)
    if not (adder.matches or adder.references or adder.any_refused):
        raise InputError("found no match and no position to add")
    if (tags or note) and not adder.references:
        console.warn("--tag and --note are for reference positions, and there was none")
    console.print(summary_of(adder.matches, adder.references, library))
    sys.exit(0 if all_analysed and not adder.any_refused else 1)


def _is_position(word: str) -> bool:
    """A file's name may look like an ID, but one that is missing has a suffix."""
    return not os.path.lexists(word) and (word == "start" or (holds_id(word) and not Path(word).suffix))


class _Adder:
    def __init__(self, library: Library, console: Console, on_copy: OnCopy, tags: list[str], note: str) -> None:
        self._library, self._console, self._on_copy, self.tags, self._note = library, console, on_copy, tags, note
        self.matches, self.references = Counter[Outcome](), Counter[Outcome]()
        self.any_refused = False

    def add_files(self, paths: list[Path], reading: Reading) -> None:
        for path in paths:
            if path.name == EXPORT_FILE:
                raise InputError(f"{path} is an export, which `barpoint library import` restores")
            if (path / EXPORT_FILE).is_file():
                advice = "`barpoint library import` would restore its positions, rollouts, drills and names too"
                self._console.warn(f"{path} is an export; {advice}")
        sources = Sources(paths, reading, self._console, as_json=False)
        for path, read in sources:
            if isinstance(content := with_positions_as_such(read), Replayed):
                self._add_match(path, content)
            else:
                self._add_list(path, content)
        self.any_refused |= sources.any_refused

    def add_positions(self, offers: Iterable[Offered], source: str) -> None:
        with options.progress_bar(0, "positions") as bar:
            for collected in collect(self._library, offers, source, self._note):
                self.references.update(each.outcome for each in collected)
                bar.update(len(collected))

    def _add_list(self, path: Path, listed: PositionList) -> None:
        self.add_positions(offered_by(listed, self.tags), "pasted" if path == STANDARD_STREAM else path.name)
        self._console.warn(*(f"{path}:{line}: {message}" for line, message in listed.problems))
        self._console.warn(*(f"{path}: assumed {assumption}" for assumption in listed.assumptions))
        self.any_refused |= listed.refused > 0

    def _add_match(self, path: Path, content: Replayed) -> None:
        warn = self._console.warn
        try:
            added = add_match(self._library, content.match, path.name, self._on_copy)
        except InputError as error:
            warn(f"{path}:{content.line}: this match is left out: {error}")
            return
        self.matches[added.outcome] += 1
        if added.outcome != Outcome.KNOWN or added.remarks:
            warn(*(f"{path}:{line}: {message}" for line, message in content.problems))
        if added.outcome == Outcome.ADDED:
            warn(*(f"{path}: assumed {assumption}" for assumption in content.assumptions))
        warn(*(f"{path} is match {added.id}: {remark}" for remark in added.remarks))
