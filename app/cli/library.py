"""`barpoint library`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import OnCopy, Outcome, add_match
from barpoint.analysis.library.analyses import NoSuchMatch
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.export import export as export_library
from barpoint.analysis.library.export_format import EXPORT_FILE
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import delete_matches, match_ids
from barpoint.analysis.library.players import join_names, separate_name
from barpoint.analysis.library.queries import Listed, Mistake
from barpoint.analysis.library.restoring import restore
from barpoint.analysis.library.standings import GROUPS, standings
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports import library as reports
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import Reading
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.output.words import plural, printable

from . import options
from .analyse import reading_options
from .console import Console
from .library_copies import copies, merge, split, use
from .library_notes import note, notes
from .library_options import (
    decision_filters,
    ids_argument,
    judging_options,
    library_option,
    marked_library_option,
    match_filters,
)
from .library_output import output_options, put_out, warn_of_waiting
from .library_work import analyse_all
from .sources import Sources

_MISTAKES_SHOWN = 20


@click.group(commands=[note, notes, copies, use, split, merge])
def library() -> None:
    """Keep your matches, and see where your equity goes."""


@library.command()
@click.argument("paths", nargs=-1, required=True, type=options.ANY_PATH, metavar="FILE_OR_FOLDER...")
@click.option("--replace", "on_copy", flag_value="use", help="Where the library has the match, use this copy.")
@click.option("--as-new", "on_copy", flag_value="keep apart", help="Keep it apart, even if it looks like a copy.")
@reading_options
@judging_options
def add(
    paths: tuple[Path, ...],
    on_copy: str | None,
    library: Library,
    plan: ReviewPlan,
    workers: int | None,
    weights: Path | None,
    **said: Any,
) -> None:
    """Analyse matches into the library. A copy of one that it has is kept beside that."""
    console, engine = Console(has_files_to_write=True), options.load_engine(weights)
    for path in paths:
        if path.name == EXPORT_FILE:
            raise InputError(f"{path} is an export, which `barpoint library import` restores")
        if (path / EXPORT_FILE).is_file():
            console.warn(f"{path} is an export; `barpoint library import` would restore its drills and names too")
    sources = Sources(paths, Reading(**said), console, as_json=False)
    outcomes: Counter[Outcome] = Counter()
    for path, content in sources:
        if not isinstance(content, Replayed):
            console.warn(f"Passed over {path}: the library keeps played matches, and `analyse` takes positions")
            continue
        try:
            added = add_match(library, content.match, path.name, OnCopy(on_copy or OnCopy.USE_THE_BETTER))
        except InputError as error:
            console.warn(f"Passed over a match in {path}: {error}")
            continue
        outcomes[added.outcome] += 1
        if added.outcome != Outcome.KNOWN or added.remarks:
            console.warn(*(f"{path}:{line}: {message}" for line, message in content.problems))
        if added.outcome == Outcome.ADDED:
            console.warn(*(f"{path}: assumed {assumption}" for assumption in content.assumptions))
        console.warn(*(f"{path} is match {added.id}: {remark}" for remark in added.remarks))
    analyser = LibraryAnalyser(library, engine, plan)
    all_analysed = analyse_all(analyser, analyser.waiting(), workers) == 0
    if not outcomes and not sources.any_refused:
        raise InputError("found no match to add")
    console.print(_summary(outcomes, library))
    sys.exit(0 if all_analysed and not sources.any_refused else 1)


@library.command("import")
@click.argument("folder", type=options.ANY_PATH)
@library_option
def import_export(folder: Path, library: Library) -> None:
    """Restore what `library export` wrote: matches, analysis, notes, joined names and drills."""
    console = Console(has_files_to_write=True)
    with options.progress_bar(0, "matches") as bar:
        restored = restore(library, folder, bar.update)
    console.warn(*restored.left_out)
    console.print(_summary(restored.outcomes, library))
    warn_of_waiting(library, Filters())
    sys.exit(1 if restored.left_out else 0)


@library.command()
@ids_argument
@judging_options
def analyse(
    ids: tuple[int, ...], library: Library, plan: ReviewPlan, workers: int | None, weights: Path | None
) -> None:
    """Analyse again the matches that other weights or another effort judged: those named, or all."""
    for unknown in set(ids) - set(match_ids(library)):
        raise NoSuchMatch(unknown)
    analyser = LibraryAnalyser(library, options.load_engine(weights), plan, keeps_deeper=False)
    chosen = [each for each in analyser.out_of_date() if not ids or each in ids]
    failures = analyse_all(analyser, chosen, workers)
    click.echo(f"{len(chosen) - failures} analysed at {plan.name}")
    sys.exit(1 if failures else 0)


@library.command("list")
@match_filters
@output_options
def list_matches(library: Library, filters: Filters, **output: Any) -> None:
    """List the matches, the latest first."""
    found = queries.listing(library, filters)
    put_out(Listed._fields, [each._asdict() for each in found], lambda: reports.matches_table(found), **output)


@library.command()
@decision_filters
@click.option("--by", type=click.Choice(list(GROUPS)), default="player", help="Give each player a row for each.")
@output_options
def stats(library: Library, filters: Filters, by: str, **output: Any) -> None:
    """Give the players' ratings."""
    found = standings(library, filters, by)
    is_whole = filters.size is None and filters.cube_error is None
    rows = [reports.standing_row(standing, by) for standing in found]
    put_out(reports.standing_columns(by), rows, lambda: reports.standings_table(found, by, is_whole), **output)
    warn_of_waiting(library, filters)


@library.command()
@decision_filters
@click.option("--top", type=click.IntRange(0, 10**9), help="How many; 0 is all.  [default: 20, or all as JSON or CSV]")
@output_options
def mistakes(library: Library, filters: Filters, top: int | None, **output: Any) -> None:
    """List mistakes, the worst first."""
    if top is None and not (output["as_json"] or output["csv_file"]):
        top = _MISTAKES_SHOWN
    found = queries.mistakes(library, filters, top)
    put_out(Mistake._fields, list(map(reports.mistake_row, found)), lambda: reports.mistakes_table(found), **output)
    warn_of_waiting(library, filters)


@library.command()
@click.argument("name")
@click.argument("others", nargs=-1, required=True, metavar="OTHER_NAME...")
@library_option
def join(name: str, others: tuple[str, ...], library: Library) -> None:
    """Count a player's other names as NAME."""
    player, meetings = join_names(library, name, others)
    click.echo(printable(f"Joined as {player}"))
    if meetings:
        matches = plural(meetings, "match", "matches")
        met = f"These names met in {matches}, so they may be two people; `library separate` undoes this."
        click.echo(met, err=True)


@library.command()
@click.argument("name")
@library_option
def separate(name: str, library: Library) -> None:
    """Undo the joining of a name."""
    separate_name(library, name)


@library.command()
@click.argument("folder", type=options.ANY_PATH)
@click.option("--force", is_flag=True, help="Write into a folder that is not empty.")
@marked_library_option
def export(folder: Path, force: bool, library: Library) -> None:
    """Write each match as analysed SGF, and everything as library.jsonl."""
    if not library.path.exists():
        raise InputError(f"there is no library at {library.path}")
    with options.progress_bar(len(match_ids(library)), "matches") as bar:
        exported = export_library(library, folder, force, bar.update)
    console = Console(has_files_to_write=False)
    console.warn(*(f"Left out: {reason}" for reason in exported.left_out))
    console.warn(*(f"{path} is from an earlier export, and is left as it was" for path in exported.stale))
    if exported.kept:
        console.warn(f"The earlier {EXPORT_FILE} may hold what this one lacks, and is kept as {exported.kept}")
    click.echo(f"Wrote {plural(len(exported.written), 'SGF file')} and {EXPORT_FILE} to {folder}")
    sys.exit(1 if exported.left_out else 0)


@library.command()
@ids_argument
@click.option("--all", "everything", is_flag=True, help="Empty the library.")
@click.option("--yes", is_flag=True, help="Do not ask before emptying it.")
@library_option
def delete(ids: tuple[int, ...], everything: bool, yes: bool, library: Library) -> None:
    """Delete matches by their numbers in `library list`, with their copies, notes, analysis and drills."""
    if everything == bool(ids):
        raise click.UsageError("give either the numbers of matches, or --all")
    chosen = match_ids(library) if everything else list(dict.fromkeys(ids))
    if everything and not yes:
        noted = plural(sum(queries.noted_matches(library).values()), "note")
        click.confirm(f"Delete everything in {library.path}, with {noted}?", abort=True)
    notes_deleted = delete_matches(library, chosen)
    if everything:
        library.shrink()
    click.echo(f"{len(chosen)} deleted" + (f", with {plural(notes_deleted, 'note')}" if notes_deleted else ""))


def _summary(outcomes: Counter[Outcome], library: Library) -> str:
    counts = [outcomes[outcome] for outcome in (Outcome.ADDED, Outcome.EXTENDED, Outcome.KNOWN)]
    return "{} added, {} extended, {} already in {}\n".format(*counts, library.path)
