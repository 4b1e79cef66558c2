"""`barpoint analyse`."""

import codecs
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from barpoint.analysis.review_plan import ReviewPlan
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.marks import Marks
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.engine.workers.pool import open_pool
from barpoint.protocol.importing import Content, Reading
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.saving import STANDARD_STREAM, Output, check_all, write_all

from . import options
from .console import Console

if TYPE_CHECKING:
    from barpoint.app.reports.writer import Writer

_STDOUT = (STANDARD_STREAM, Path("/dev/stdout"))


def _workbook_file(name: str) -> Path:
    if Path(name).suffix.lower() != ".xlsx":
        raise ValueError(f"Excel opens a workbook only if its name ends in .xlsx, which {name} does not")
    return Path(name)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise click.BadParameter(f"{name!r} is not an encoding, as utf-8, cp1251 and shift-jis are") from error
    return codecs.lookup(name).name


def reading_options(command: options.Command) -> options.Command:
    """Adds an option for each field of `Reading`."""
    added = [
        click.option(
            "--length", type=click.IntRange(0, LONGEST_MATCH), help="Overrule the match length; 0 is money play."
        ),
        click.option("--jacoby/--no-jacoby", default=None, help="Say whether money play had the Jacoby rule."),
        click.option("--beavers/--no-beavers", default=None, help="Say whether it had beavers."),
        click.option("--cubeless", is_flag=True, help="Say that there was no cube."),
        click.option("--encoding", type=_encoding, metavar="NAME", help="Of text files.  [default: detected]"),
    ]
    for option in reversed(added):
        command = option(command)
    return command


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.ANY_PATH, metavar="FILE_OR_FOLDER...")
@options.review_options
@options.marks_option
@click.option("--mistakes", type=click.IntRange(0), default=5, help="How many of each player's worst to print.")
@click.option(
    "--csv",
    "csv_file",
    type=options.text_file,
    metavar="FILE",
    help="Write a table back with its answers, or a row for each decision of a match.",
)
@click.option("--xlsx", "workbook_file", type=_workbook_file, metavar="FILE", help="The same, as an Excel workbook.")
@click.option(
    "--html", "html_file", type=options.text_file, metavar="FILE", help="Write a self-contained page to this file."
)
@click.option(
    "--sgf", "sgf_folder", type=options.ANY_PATH, metavar="FOLDER", help="Write each match, analysed, for gnubg."
)
@options.force_option
@reading_options
@options.workers_option
@options.cluster_option
@options.weights_option
@options.json_option
def analyse(
    paths: tuple[Path, ...],
    plan: ReviewPlan,
    marks: Marks,
    mistakes: int,
    csv_file: Path | None,
    workbook_file: Path | None,
    html_file: Path | None,
    sgf_folder: Path | None,
    force: bool,
    workers: int | None,
    cluster: str | None,
    weights: Path | None,
    as_json: bool,
    **said_of_files: Any,
) -> None:
    """Find the mistakes in matches (.xg, .mat, .txt, .sgf, .bgf, .gam), or answer lists and tables of positions.

    Positions may be in text, CSV, .xlsx, .xgp or .pos. As a file's name, - is stdin or stdout.
    """
    from barpoint.app.reports.html import HtmlReport, is_html_report
    from barpoint.app.reports.records import JsonLines
    from barpoint.app.reports.sgf_files import SgfFiles
    from barpoint.app.reports.spreadsheet import CsvReport, PrintedCsv, WorkbookReport, is_csv_report, is_workbook
    from barpoint.app.reports.terminal import Summaries

    from .analysis_run import AnalysisRun
    from .sources import Sources

    files = [path for path in (csv_file, workbook_file, html_file) if path]
    printed = [path for path in files if path in _STDOUT]
    if len(printed) + as_json > 1:
        raise click.UsageError("only one output can be printed; give the others a file")
    if sgf_folder == STANDARD_STREAM:
        raise click.UsageError("--sgf needs a folder, or a file for one match")
    console = Console(has_files_to_write=bool(sgf_folder) or len(files) > len(printed))
    reading = Reading(**said_of_files)
    sources = Sources(paths, reading, console, as_json)
    contents: Iterable[tuple[Path, Content]] = sources
    summaries = Summaries(console.print_aside if printed else console.print, mistakes, prints_hints=not files)
    writers: list[Writer] = [JsonLines(console.print) if as_json else summaries]
    engine, outputs = options.load_engine(weights), []
    if csv_file:
        outputs.append(Output(csv_file, is_csv_report, force))
        if csv_file == STANDARD_STREAM:
            writers.append(PrintedCsv(outputs[-1], console.print, is_one_file=len(sources.files) == 1))
        else:
            writers.append(CsvReport(outputs[-1]))
    if workbook_file:
        outputs.append(Output(workbook_file, is_workbook, force))
        writers.append(WorkbookReport(outputs[-1]))
    if html_file:
        outputs.append(Output(html_file, is_html_report, force))
        writers.append(HtmlReport(outputs[-1], engine, marks))
    inputs = [*sources.files, *filter(None, [weights])]
    with options.refusals_as_usage():
        check_all(outputs, inputs)
        if sgf_folder:
            # The matches decide which files are written, so they must all be read before the work starts.
            contents = list(sources)
            matches = [(path, content.match) for path, content in contents if isinstance(content, Replayed)]
            writers.append(sgf_files := SgfFiles(sgf_folder, matches, force))
            check_all(outputs + sgf_files.outputs, inputs)

    options.collect_seldom()
    run = AnalysisRun(engine, replace(plan, marks=marks), reading.cubeless, writers, console)
    try:
        with open_pool(workers, cluster, engine.weights) as pool:
            run.analyse(contents, len(sources.files), pool, always_use_pool=bool(workers or cluster))
    except BaseException:
        try:
            write_all(partial(writer.finish, False) for writer in writers)
        except BarpointError as error:
            console.warn(*str(error).splitlines())
        raise
    write_all(partial(writer.finish, True) for writer in writers)
    console.raise_any_failure()
    if not run.anything_analysed and not sources.any_refused:
        raise InputError("found no match and no position to analyse")
    sys.exit(1 if sources.any_refused or run.any_row_refused else 0)
