"""`barpoint library`."""

import sys
from pathlib import Path
from typing import Any

import click

from barpoint.analysis.library import deleting, queries
from barpoint.analysis.library.analyses import NoSuchMatch
from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.export import export as export_library
from barpoint.analysis.library.export_format import EXPORT_FILE
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import match_ids
from barpoint.analysis.library.players import join_names, separate_name
from barpoint.analysis.library.queries import Listed, Mistake
from barpoint.analysis.library.restoring import restore
from barpoint.analysis.library.standings import GROUPS, standings
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports import library as reports
from barpoint.engine.errors import InputError
from barpoint.protocol.output.words import plural, printable

from . import options
from .console import Console
from .library_add import add
from .library_copies import copies, merge, split, use
from .library_naming import is_name, reference_number
from .library_notes import note, notes
from .library_options import (
    decision_filters,
    ids_argument,
    judging_options,
    library_option,
    marked_library_option,
    match_filters,
    tag_filter,
)
from .library_output import output_options, put_out, summary_of, warn_of_waiting
from .library_positions import positions, similar, tag
from .library_rollout import rollout
from .library_work import analyse_all, answer_all

_MISTAKES_SHOWN = 20


@click.group(commands=[add, note, notes, copies, use, split, merge, positions, tag, similar, rollout])
def library() -> None:
    """Keep your matches and reference positions, and see where your equity goes."""


@library.command("import")
@click.argument("folder", type=options.ANY_PATH)
@library_option
def import_export(folder: Path, library: Library) -> None:
    """Restore what `library export` wrote: matches, positions, analysis, rollouts, notes, names and drills."""
    console = Console(has_files_to_write=True)
    with options.progress_bar(0, "matches") as bar:
        restored = restore(library, folder, bar.update)
    console.warn(*restored.left_out)
    console.print(summary_of(restored.outcomes, restored.references, library))
    warn_of_waiting(library, Filters())
    sys.exit(1 if restored.left_out else 0)


@library.command()
@ids_argument
@judging_options
def analyse(
    ids: tuple[int, ...], library: Library, plan: ReviewPlan, workers: int | None, weights: Path | None
) -> None:
    """Analyse again what other weights or another effort judged: the matches named, or everything. Rollouts stay."""
    for unknown in set(ids) - set(match_ids(library)):
        raise NoSuchMatch(unknown)
    analyser = LibraryAnalyser(library, options.load_engine(weights), plan, keeps_deeper=False)
    chosen = [each for each in analyser.out_of_date() if not ids or each in ids]
    failures = analyse_all(analyser, chosen, workers)
    click.echo(f"{len(chosen) - failures} analysed at {plan.name}")
    references = ReferenceAnalyser(library, analyser.engine, plan.first)
    if not ids and (outdated := references.out_of_date()):
        answer_all(references, outdated, workers)
        click.echo(f"Positions: {len(outdated)} analysed at {plan.first.name}")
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
    references = f", with {plural(exported.references, 'position')}," if exported.references else ""
    click.echo(f"Wrote {plural(len(exported.written), 'SGF file')} and {EXPORT_FILE}{references} to {folder}")
    sys.exit(1 if exported.left_out else 0)


@library.command()
@click.argument("named", nargs=-1, metavar="[MATCH | POSITION]...")
@click.option("--tag", type=tag_filter, metavar="NAME", help="Delete the reference positions that have this tag.")
@click.option("--all", "everything", is_flag=True, help="Empty the library.")
@click.option("--yes", is_flag=True, help="Do not ask first, for --tag or --all.")
@library_option
def delete(named: tuple[str, ...], tag: str | None, everything: bool, yes: bool, library: Library) -> None:
    """Delete matches, named as 3, and reference positions, named as P12, with their notes, analysis and drills."""
    if [bool(named), bool(tag), everything].count(True) != 1:
        raise click.UsageError("give either the numbers of matches and positions, or --tag, or --all")
    if named:
        matches, references = _numbers(named)
    else:
        listed = queries.references(library, Filters(tag=tag))
        matches, references = match_ids(library) if everything else [], [each.number for each in listed]
        noted = sum(bool(each.note) for each in listed) + everything * sum(queries.noted_matches(library).values())
        what = f"everything in {library.path}" if everything else plural(len(references), "position")
        if not yes and (everything or references):
            click.confirm(f"Delete {what}, with {plural(noted, 'note')}?", abort=True)
    if everything:
        deleting.delete_everything(library)
    else:
        noted = deleting.delete(library, matches, references)
    click.echo(f"{len(matches) + len(references)} deleted" + (f", with {plural(noted, 'note')}" if noted else ""))


def _numbers(named: tuple[str, ...]) -> tuple[list[int], list[int]]:
    """Of matches, and of reference positions."""
    matches, references = set[int](), set[int]()
    for word in named:
        try:
            (references if is_name(word) else matches).add(reference_number(word))
        except ValueError:
            raise click.UsageError(f"{word!r} is neither a match, such as 3, nor a position, such as P12") from None
    return sorted(matches), sorted(references)
