"""The page's quiz sheets. Each is a generator that pauses with empty text after a problem, and ends with the sheet."""

from collections.abc import Iterator

from barpoint.analysis import quiz as quizzes
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.quiz import MOST_PROBLEMS, USUAL_PROBLEMS, QuizProblem
from barpoint.app.reports.quiz import quiz_page
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.importing import import_bytes
from barpoint.protocol.matchfiles.replay import Replayed

from .analyst import Analyst


def library_quiz(engine: Engine, analyst: Analyst, filters: Filters) -> Iterator[str]:
    """Of the worst mistakes that pass the filters, of all those of one match, or of reference positions."""
    library = analyst.library
    if filters.is_of_references:
        numbers = quizzes.quiz_references(library, filters)
        quizzes.check_count(len(numbers))
        yield from _sheet(quizzes.reference_problems(analyst.references, numbers), [])
        return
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
