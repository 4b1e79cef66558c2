"""`barpoint bench library`."""

import json
import tempfile
from pathlib import Path

import click

from . import options


@click.command("library")
@click.option("--matches", type=click.IntRange(2, 100_000), default=2000, help="How many to make up.")
@click.option("--repeats", type=click.IntRange(1, 1000), default=5, help="Of each query.")
@options.json_option
def library_queries(matches: int, repeats: int, as_json: bool) -> None:
    """Time the library's queries, on a temporary library of made-up matches."""
    from barpoint.bench.measures.library import made_up_library, query_seconds, timing_row

    with tempfile.TemporaryDirectory() as folder:
        timings = dict(query_seconds(made_up_library(Path(folder) / "library.sqlite", matches), repeats))
    if as_json:
        click.echo(json.dumps({"matches": matches, "seconds": timings}))
    else:
        click.echo(f"{matches} matches; wall-clock median and range of {repeats} runs")
        click.echo("\n".join(timing_row(*each) for each in timings.items()))
