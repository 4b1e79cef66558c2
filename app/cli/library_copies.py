"""`barpoint library copies`, `use`, `split` and `merge`."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.editing import merge_matches, split_copy, use_copy
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import method_of, shown_match
from barpoint.analysis.review_plan import USUAL_PLAN, ReviewPlan
from barpoint.app.reports.library import Row
from barpoint.app.reports.library_copies import COPY_COLUMNS, copies_text, copy_rows

from . import options
from .library_options import NUMBER, judging_options, library_option
from .library_output import output_options, put_out
from .library_work import analyse_all


@click.command()
@click.argument("match", type=NUMBER)
@library_option
@output_options
def copies(match: int, library: Library, **output: Any) -> None:
    """List a match's copies, and how each differs from the one in use."""
    rows = _rows(library, match)
    put_out(COPY_COLUMNS, rows, lambda: copies_text(rows), **output)


def _rows(library: Library, match: int) -> list[Row]:
    with library.reading() as database:
        return copy_rows(shown_match(database, match))


def _then_analysing(change: Callable[..., tuple[str, set[int]]]) -> options.Command:
    """`change` returns its news, and the matches that may now have new decisions."""

    @judging_options
    @functools.wraps(change)
    def command(library: Library, plan: ReviewPlan, workers: int | None, weights: Path | None, **named: int) -> None:
        _, effort = method_of(library, named["match"])
        engine, (news, ids) = options.load_engine(weights), change(library, **named)
        click.echo(news)
        # Unless another effort is asked for, the match keeps its own, and with that its verdicts.
        analyser = LibraryAnalyser(library, engine, ReviewPlan.named(effort) if effort and plan is USUAL_PLAN else plan)
        sys.exit(1 if analyse_all(analyser, sorted(ids & set(analyser.waiting())), workers) else 0)

    return command


@click.command()
@click.argument("match", type=NUMBER)
@click.argument("copy", type=NUMBER)
@_then_analysing
def use(library: Library, match: int, copy: int) -> tuple[str, set[int]]:
    """Use that copy of the match, by its number in `library copies`."""
    use_copy(library, match, copy)
    return f"Match {match} now uses copy {copy}", {match}


@click.command()
@click.argument("match", type=NUMBER)
@click.argument("copy", type=NUMBER)
@_then_analysing
def split(library: Library, match: int, copy: int) -> tuple[str, set[int]]:
    """Count that copy as a match of its own."""
    new = split_copy(library, match, copy)
    return f"Copy {copy} of match {match} is now match {new}", {match, new}


@click.command()
@click.argument("match", type=NUMBER)
@click.argument("other", type=NUMBER, metavar="OTHER_MATCH")
@_then_analysing
def merge(library: Library, match: int, other: int) -> tuple[str, set[int]]:
    """Count two matches as copies of one, as before a split."""
    kept = merge_matches(library, match, other)
    listed = copies_text(_rows(library, kept))
    return f"Match {match + other - kept} is now among the copies of match {kept}\n{listed}", {kept}
