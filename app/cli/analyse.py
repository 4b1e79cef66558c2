"""`barpoint analyse`."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import click

from barpoint.app.reports.plain import printable
from barpoint.engine.errors import InputError
from barpoint.engine.workers.pool import INLINE, open_pool
from barpoint.protocol.files import read_text
from barpoint.protocol.importing import PositionList, import_text
from barpoint.protocol.matchfiles.replay import Replayed

from . import options

# By plies: with fewer decisions than this, starting worker processes takes longer than the work.
_WORTH_A_POOL = (10_000, 1500, 200, 10)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@options.plies_option
@click.option("--mistakes", type=click.IntRange(0), default=5, help="How many of each player's worst to print.")
@click.option("--csv", "csv_file", type=options.OutputFile(), help="Write a row for each decision to this file.")
@click.option("--html", "html_file", type=options.OutputFile(), help="Write a self-contained page to this file.")
@options.workers_option
@options.cluster_option
@options.weights_option
@options.json_option
def analyse(
    files: tuple[Path, ...],
    plies: int,
    mistakes: int,
    csv_file: Path | None,
    html_file: Path | None,
    workers: int | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
) -> None:
    """Find the mistakes in matches (.mat, .txt, .sgf), or answer lists of positions (text or CSV)."""
    outputs = [path.resolve() for path in (csv_file, html_file) if path]
    if len(set(outputs)) < len(outputs) or any(path.resolve() in outputs for path in files):
        raise click.UsageError("--csv and --html each need a file of their own, which is not one being analysed")
    refused: list[Path] = []
    imported = [(path, content) for path in files for content in _import(path, refused, as_json)]
    if not imported:
        sys.exit(1)

    from barpoint.analysis.review import count_decisions
    from barpoint.analysis.reviewed import Report, review
    from barpoint.app.reports import html, spreadsheet, terminal
    from barpoint.app.reports.records import report_object

    engine = options.load_engine(weights)
    total = sum(count_decisions(c.match) if isinstance(c, Replayed) else len(c.positions) for _, c in imported)
    is_small = total < _WORTH_A_POOL[plies] and not (workers or cluster)
    reports: list[Report] = []
    try:
        with (
            nullcontext(INLINE) if is_small else open_pool(workers, cluster) as pool,
            options.progress_bar(total, "decisions") as bar,
        ):
            for path, content in imported:
                reports.append(report := review(str(path), content, engine.weights, plies, pool, bar.update))
                bar.write(json.dumps(report_object(report)) if as_json else terminal.summary(report, mistakes))
    finally:
        if not as_json and (totals := terminal.totals(reports)):
            click.echo(totals)
        if csv_file and reports:
            spreadsheet.write_csv(reports, csv_file)
        if html_file and reports:
            html_file.write_text(html.page(reports), encoding="utf-8", errors="replace")
    sys.exit(1 if refused else 0)


def _import(path: Path, refused: list[Path], as_json: bool) -> Iterator[Replayed | PositionList]:
    try:
        contents = import_text(read_text(path))
    except InputError as error:
        refused.append(path)
        click.echo(printable(f"Error: {error}" if str(path) in str(error) else f"Error: {path}: {error}"), err=True)
        if as_json:
            click.echo(json.dumps({"file": str(path), "error": str(error)}))
        return
    for content in contents:
        for line, message in content.problems:
            click.echo(printable(f"{path}:{line}: {message}"), err=True)
        if isinstance(content, PositionList) and content.problems:
            refused.append(path)
        yield content
