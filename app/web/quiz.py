"""The page's quiz sheets. Each is a generator that pauses with empty text after a problem, and ends with the sheet."""

from collections.abc import Iterator, Mapping

import msgspec

from barpoint.analysis import quiz as quizzes
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.quiz import MOST_PROBLEMS, USUAL_PROBLEMS, QuizProblem
from barpoint.app.reports.quiz import quiz_page
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import import_bytes
from barpoint.protocol.matchfiles.replay import Replayed


def library_quiz(engine: Engine, library: Library, query: Mapping[str, str]) -> Iterator[str]:
    """Of the worst mistakes that pass the filters in the query, or of all those of one match."""
    try:
        filters = msgspec.convert(dict(query), Filters, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"its filters cannot be read: {error}") from error
    worst = quizzes.quiz_mistakes(library, filters)[: USUAL_PROBLEMS if filters.match is None else MOST_PROBLEMS]
    quizzes.check_count(len(worst))
    yield from _sheet(quizzes.mistake_problems(engine, library, worst), [])


def list_quiz(engine: Engine, effort: Effort, name: str, content: bytes) -> Iterator[str]:
    positions, remarks = [], []
    for found in import_bytes(content):
        if isinstance(found, Replayed):
            raise InputError("the file is a match; add it to the library, and its review has a quiz")
        positions += quizzes.quiz_positions(name, found, Filters())
        remarks += [f"Line {line}: {message}" for line, message in found.problems]
    quizzes.check_count(len(positions))
    yield from _sheet(quizzes.position_problems(engine, effort, positions), remarks)


def _sheet(problems: Iterator[QuizProblem], remarks: list[str]) -> Iterator[str]:
    answered = []
    for problem in problems:
        answered.append(problem)
        yield ""
    yield quiz_page(answered, remarks=remarks)
