"""`barpoint library positions`, `tag` and `similar`."""

from pathlib import Path
from typing import Any

import click

from barpoint.analysis.library import queries
from barpoint.analysis.library.collecting import change_references
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.reference_record import tags_in
from barpoint.analysis.library.similar import MOST_SIMILAR
from barpoint.analysis.library.similar import similar as find_similar
from barpoint.app.reports import library_positions as reports
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.output.words import plural, printable

from . import options
from .library_naming import is_name, move_or_reference, positions_named, reference_number
from .library_options import filters_without_length, library_option, reference_filters, tag_filter
from .library_output import output_options, put_out, warn_of_waiting


@click.command()
@reference_filters
@output_options
def positions(library: Library, filters: Filters, **output: Any) -> None:
    """List the reference positions."""
    rows = list(map(reports.reference_row, queries.references(library, filters)))
    put_out(reports.REFERENCE_COLUMNS, rows, lambda: reports.references_table(rows), **output)


@click.command()
@click.argument("numbers", nargs=-1, type=reference_number, metavar="[POSITION]...")
@click.option("--add", "added", multiple=True, metavar="NAME", help="Give them this tag.")
@click.option("--remove", "removed", multiple=True, metavar="NAME", help="Take this tag off them.")
@click.option("--tag", "had", type=tag_filter, metavar="NAME", help="Change all the positions that have this tag.")
@library_option
def tag(
    numbers: tuple[int, ...], added: tuple[str, ...], removed: tuple[str, ...], had: str | None, library: Library
) -> None:
    """Change the tags of reference positions, named as P12. On its own, list all the tags."""
    if not (numbers or added or removed or had):
        counts = queries.tag_counts(library).items()
        click.echo("\n".join(f"{name}: {plural(count, 'position')}" for name, count in counts) or "There is no tag.")
        return
    if not (numbers or had) or not (added or removed):
        raise click.UsageError("give positions or --tag, and --add or --remove")
    chosen = [*numbers, *(each.number for each in (queries.references(library, Filters(tag=had)) if had else ()))]
    on, off = tags_in(*added), tags_in(*removed)
    changed = change_references(library, chosen, lambda reference: reference.tagged(off, is_on=False).tagged(on))
    for number in numbers:
        click.echo(printable(f"P{number}: {', '.join(changed[number].tags) or 'no tags'}"))
    if had:
        click.echo(f"Changed {plural(len(changed), 'position')}")


@click.command(cls=options.PositionCommand, context_settings=options.TAKES_POSITION)
@click.argument("words", nargs=-1, metavar="POSITION [DICE]")
@click.option("--top", type=click.IntRange(1, MOST_SIMILAR), default=10, help="How many.")
@options.override_options
@filters_without_length
@options.weights_option
@output_options
def similar(
    words: tuple[str, ...],
    top: int,
    library: Library,
    filters: Filters,
    overrides: Overrides,
    weights: Path | None,
    **output: Any,
) -> None:
    """List the mistakes and reference positions that are most like a position, the nearest first.

    POSITION may also be one of the library's, as 3/2/14 or P12.
    """
    if len(words) == 1 and is_name(words[0]):
        position = overrides.apply(positions_named(library, move_or_reference(words[0]))[0])
    else:
        position = options.position_from(words, overrides)
    found = find_similar(library, options.load_engine(weights), position, filters, top)
    rows = list(map(reports.similar_row, found))
    put_out(reports.SIMILAR_COLUMNS, rows, lambda: reports.similar_table(rows), **output)
    warn_of_waiting(library, filters)
