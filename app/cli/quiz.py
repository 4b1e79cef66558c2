"""`barpoint quiz`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from barpoint.analysis import quiz as quizzes
from barpoint.analysis.library.adding import add_match
from barpoint.analysis.library.answering import ReferenceAnalyser
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.judging import LibraryAnalyser
from barpoint.analysis.library.matches import match_ids
from barpoint.analysis.library.queries import listing
from barpoint.analysis.quiz import MOST_PROBLEMS, USUAL_PROBLEMS, ListedPosition, QuizProblem
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.app.reports.quiz import USUAL_TITLE, is_quiz, quiz_page
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import Reading
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.output.words import plural, printable
from barpoint.protocol.saving import Output

from . import options
from .analyse import reading_options
from .console import Console
from .library_options import filters_without_length
from .library_output import warn_of_waiting
from .library_work import analyse_all
from .sources import Sources


@click.command()
@click.argument("paths", nargs=-1, type=options.ANY_PATH, metavar="[FILE_OR_FOLDER]...")
@click.option("--html", "html_file", type=options.text_file, required=True, metavar="FILE", help="The page to write.")
@click.option("--title", default=USUAL_TITLE, help="Its heading.")
@click.option(
    "--top",
    type=click.IntRange(0, MOST_PROBLEMS),
    help=f"How many positions; 0 is all.  [default: all, or {USUAL_PROBLEMS} of the library's mistakes]",
)
@options.force_option
@filters_without_length
@reading_options
@options.review_options
@options.workers_option
@options.weights_option
def quiz(
    paths: tuple[Path, ...],
    html_file: Path,
    title: str,
    top: int | None,
    force: bool,
    library: Library,
    filters: Filters,
    plan: ReviewPlan,
    workers: int | None,
    weights: Path | None,
    **said_of_files: Any,
) -> None:
    """Make a sheet to print: diagrams, and then their answers with explanations.

    It has the positions of lists and the mistakes of matches. Without any files it has the library's worst mistakes,
    and --length chooses among the matches; or with --tag, --search or --positions, its reference positions.
    """
    if paths and (filters.match or filters.is_of_references):
        raise click.UsageError("--match, --tag, --search and --positions choose from the library, not from files")
    console, reading = Console(has_files_to_write=True), Reading(length=filters.length, **said_of_files)
    sources = Sources(paths, reading, console, as_json=False)
    with options.refusals_as_usage():
        output = Output(html_file, is_quiz, force).check([*sources.files, library.path, *filter(None, [weights])])
    engine = options.load_engine(weights)

    with TemporaryDirectory() as folder:
        if paths:
            # In a library of their own, the files' matches get the same filters, and copies count once.
            library, filters = Library(Path(folder, "library.sqlite"), library.marks), replace(filters, length=None)
            if reading.cubeless:
                filters = replace(filters, type="checker")
            positions = _read(sources, library, filters, console)
            if not top and len(positions) > MOST_PROBLEMS:
                raise InputError(f"a quiz has at most {MOST_PROBLEMS} positions; --top takes the first so many")
            filters = filters if match_ids(library) else Filters()
            wanted = [match.id for match in listing(library, filters)]
            sources.any_refused |= analyse_all(LibraryAnalyser(library, engine, plan), wanted, workers) > 0
        else:
            positions, top = [], USUAL_PROBLEMS if top is None and not filters.is_of_references else top
            warn_of_waiting(library, filters)
        references = quizzes.quiz_references(library, filters) if filters.is_of_references else []
        mistakes = [] if filters.is_of_references else quizzes.quiz_mistakes(library, filters)
        available = len(positions) + len(references) + len(mistakes)
        quizzes.check_count(count := min(available, top or MOST_PROBLEMS))
        unanswered = chain(
            quizzes.position_problems(engine, plan.first, positions, reading.cubeless),
            quizzes.reference_problems(ReferenceAnalyser(library, engine, plan.first), references),
            quizzes.mistake_problems(engine, library, mistakes),
        )
        problems = _with_progress(islice(unanswered, count), count)
    output.write(quiz_page(problems, title))
    more = ", and there are more; see --top" if available > count else ""
    console.print(printable(f"Wrote {plural(count, 'position')} to {html_file}{more}") + "\n")
    sys.exit(1 if sources.any_refused else 0)


def _read(sources: Sources, library: Library, filters: Filters, console: Console) -> list[ListedPosition]:
    """Returns the positions of the lists, and adds the matches to the library."""
    positions = []
    for path, content in sources:
        if not isinstance(content, Replayed):
            positions += quizzes.quiz_positions(path.name, content, filters)
            sources.any_refused |= content.refused > 0
        elif any(game.actions for game in content.match.games):
            add_match(library, content.match, path.name)
        console.warn(*(f"{path}:{line}: {message}" for line, message in content.problems))
        console.warn(*(f"{path}: assumed {assumption}" for assumption in content.assumptions))
    if positions and replace(filters, type=None, kind=None) != Filters():
        console.warn("A list has no players, dates or mistakes, so only its type and kind of position are filtered")
    return positions


def _with_progress(problems: Iterable[QuizProblem], count: int) -> list[QuizProblem]:
    answered = []
    with options.progress_bar(count, "positions") as bar:
        for problem in problems:
            answered.append(problem)
            bar.update()
    return answered
