"""The problems of a quiz, each with its answer: a library's mistakes or reference positions, or those of a list."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import has_choice
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import read_written
from barpoint.protocol.lines import Problem
from barpoint.protocol.position_list import PositionList

from .explanations.explaining import explain, explain_verdict
from .explanations.explanation import Explanation
from .kinds import kind_of
from .library.answering import ReferenceAnalyser
from .library.database import Library
from .library.filters import Filters
from .library.matches import LibraryMatch, read_match
from .library.queries import Mistake, mistakes, references
from .stored_analysis import MatchNotes
from .wording import stored_summary

MOST_PROBLEMS = 500
# Four pages of diagrams.
USUAL_PROBLEMS = 24
PLAYS_SHOWN = 3
_MATCHES_HELD = 32


class QuizProblem(NamedTuple):
    hint: Hint
    explanation: Explanation
    source: str
    note: str
    verdict: Verdict | None = None  # on what was done in a match


class ListedPosition(NamedTuple):
    position: Position
    source: str
    note: str


def quiz_mistakes(library: Library, filters: Filters) -> list[Mistake]:
    """Each position once, the worst first."""
    by_position: dict[str, Mistake] = {}
    for mistake in mistakes(library, filters):
        if mistake.type != "resignation":
            by_position.setdefault(mistake.xgid, mistake)
    return list(by_position.values())


def mistake_problems(engine: Engine, library: Library, chosen: Sequence[Mistake]) -> Iterator[QuizProblem]:
    @lru_cache(_MATCHES_HELD)
    def match_with_notes(match_id: int) -> tuple[LibraryMatch, MatchNotes]:
        entry = read_match(library, match_id)
        return entry, MatchNotes(entry.match)

    for mistake in chosen:
        entry, notes = match_with_notes(mistake.match)
        if mistake.step >= len(entry.verdicts):
            raise InputError(f"match {entry.id} waits for a new analysis")
        verdict = entry.verdicts[mistake.step]
        source = f"{mistake.player} against {mistake.opponent}, game {mistake.game}, move {mistake.move}"
        explanation, note = explain_verdict(engine, verdict), notes.on(verdict).comment
        yield QuizProblem(verdict.hint, explanation, f"{source} ({entry.source})", note, verdict)


def quiz_references(library: Library, filters: Filters) -> list[int]:
    """The numbers of those that offer a choice; at most one more than the limit."""
    listed = (each.number for each in references(library, filters) if has_choice(read_written(each.xgid)))
    return list(islice(listed, MOST_PROBLEMS + 1))


def reference_problems(analyser: ReferenceAnalyser, numbers: Sequence[int]) -> Iterator[QuizProblem]:
    for answered in map(analyser.read, numbers):
        hint, notes = answered.verdict.hint, answered.notes
        lines = [notes.comment, *(stored_summary(each) for each in notes.hints if each.has_rollout)]
        source = ", ".join([f"P{answered.number}", *answered.reference.tags])
        yield QuizProblem(hint, explain(analyser.engine, hint), source, "\n".join(filter(None, lines)))


def quiz_positions(name: str, listed: PositionList, filters: Filters) -> list[ListedPosition]:
    """Those that offer a choice, and are of the type and kind that is wanted; at most one more than the limit."""
    found = []
    for line, position, (note, _) in listed.annotated_positions():
        if not has_choice(position):
            listed.problems.append(Problem(line, "this is left out, since it has no choice of plays or cube actions"))
        elif _fits(position, filters):
            found.append(ListedPosition(position, f"{name}, line {line}", note))
        if len(found) > MOST_PROBLEMS:
            break
    return found


def position_problems(
    engine: Engine, effort: Effort, positions: Sequence[ListedPosition], cubeless: bool = False
) -> Iterator[QuizProblem]:
    for position, source, note in positions:
        [hint] = Query([position], Listing.of(effort, PLAYS_SHOWN, cubeless)).answer(engine)
        yield QuizProblem(hint, explain(engine, hint), source, note)


def check_count(count: int) -> None:
    if count > MOST_PROBLEMS:
        raise InputError(f"a quiz has at most {MOST_PROBLEMS} positions, and there are more")
    if not count:
        raise InputError("there is no mistake and no position to make a quiz of")


def _fits(position: Position, filters: Filters) -> bool:
    is_of_type = filters.wanted_type in (None, "checker" if position.dice else "cube")
    return is_of_type and filters.kind in (None, kind_of(position.points))
