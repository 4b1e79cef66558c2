"""Prints the library's answers, or writes them as CSV."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import Outcome
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.app.reports import library as reports
from barpoint.app.reports.spreadsheet import is_library_csv
from barpoint.protocol.output.words import plural
from barpoint.protocol.saving import STANDARD_STREAM, Output

from . import options


def output_options(command: options.Command) -> options.Command:
    help_text = "Write CSV to this file, or print it."
    csv_option = click.option(
        "--csv", "csv_file", type=options.text_file, is_flag=False, flag_value="-", metavar="[FILE]", help=help_text
    )
    return options.json_option(csv_option(options.force_option(command)))


def put_out(
    columns: Sequence[str],
    rows: Sequence[reports.Row],
    table: Callable[[], str],
    as_json: bool,
    csv_file: Path | None,
    force: bool,
) -> None:
    if csv_file == STANDARD_STREAM:
        if as_json:
            raise click.UsageError("only one of --json and --csv can be printed; give --csv a file")
        click.echo(reports.as_csv(columns, rows).removeprefix("\ufeff").encode(), nl=False)
        return
    if csv_file:
        output = Output(csv_file, is_library_csv, force)
        with options.refusals_as_usage():
            output.check([click.get_current_context().params["library"].path])
        output.write(reports.as_csv(columns, rows))
    if as_json:
        click.echo("".join(json.dumps(row) + "\n" for row in rows), nl=False)
    elif not csv_file:
        click.echo(table())


def summary_of(matches: Counter[Outcome], references: Counter[Outcome], library: Library) -> str:
    def counts(outcomes: Counter[Outcome]) -> str:
        figures = (outcomes[outcome] for outcome in (Outcome.ADDED, Outcome.EXTENDED, Outcome.KNOWN))
        return "{} added, {} extended, {} already in {}\n".format(*figures, library.path)

    return counts(matches) * bool(matches or not references) + f"Positions: {counts(references)}" * bool(references)


def warn_of_waiting(library: Library, filters: Filters) -> None:
    if waiting := queries.count_waiting(library, filters):
        matches = plural(waiting, "match", "matches")
        click.echo(f"Figures leave out {matches} still waiting for `barpoint library analyse`.", err=True)
