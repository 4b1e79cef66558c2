"""The page's quiz sheets. Each is a generator that pauses with empty text after a problem, and ends with the sheet."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from barpoint.analysis import quiz as quizzes
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.quiz import MOST_PROBLEMS, USUAL_PROBLEMS, QuizProblem
from barpoint.app.reports.quiz import Recount, quiz_page
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import import_bytes
from barpoint.protocol.matchfiles.replay import Replayed

from .analyst import Analyst
from .reading import read_filters, read_link


class _Count(Struct):
    top: Annotated[int, Meta(ge=1, le=MOST_PROBLEMS)] | None = None


def library_quiz(engine: Engine, analyst: Analyst, query: Mapping[str, str]) -> Iterator[str]:
    """Of the worst mistakes that pass the link's filters, of those of one match, or of reference positions."""
    library, filters = analyst.library, read_filters(query)
    usual = MOST_PROBLEMS if filters.is_of_references or filters.match is not None else USUAL_PROBLEMS
    top = read_link(query, _Count).top or usual
    if filters.is_of_references:
        numbers = quizzes.quiz_references(library, filters)
        available, problems = len(numbers), quizzes.reference_problems(analyst.references, numbers[:top])
    else:
        worst = quizzes.quiz_mistakes(library, filters)
        available, problems = len(worst), quizzes.mistake_problems(engine, library, worst[:top])
    quizzes.check_count(min(available, top))
    others = {name: value for name, value in query.items() if name != "top"}
    yield from _sheet(problems, [], Recount(others, min(available, MOST_PROBLEMS)))


def list_quiz(engine: Engine, effort: Effort, name: str, content: bytes) -> Iterator[str]:
    positions, remarks = [], []
    for found in import_bytes(content):
        if isinstance(found, Replayed):
            raise InputError("the file is a match; add it to the library, and its review has a quiz")
        positions += quizzes.quiz_positions(name, found, Filters())
        remarks += [f"Line {line}: {message}" for line, message in found.problems]
    quizzes.check_count(len(positions))
    yield from _sheet(quizzes.position_problems(engine, effort, positions), remarks)


def _sheet(problems: Iterator[QuizProblem], remarks: list[str], recount: Recount | None = None) -> Iterator[str]:
    answered = []
    for problem in problems:
        answered.append(problem)
        yield ""
    yield quiz_page(answered, remarks=remarks, recount=recount)
