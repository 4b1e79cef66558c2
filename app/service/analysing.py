"""Analyses an uploaded file, a step at a time."""

import json
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta

from barpoint.analysis.review import count_decisions, questions_of, review_steps
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.records import report_object
from barpoint.engine.effort import EFFORTS, MAX_PLIES
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.marks import MARKS
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.protocol.files import NothingFound
from barpoint.protocol.importing import Reading, TooManyMoves, import_matches

from .limits import Limits, TooMuch

MOST_DECISIONS = 20_000

# For measuring a roll's luck.
_LUCK_SECONDS = 0.001


class AnalysisOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    plies: Annotated[int, Meta(ge=0, le=MAX_PLIES)] | None = None
    effort: Annotated[str | None, Meta(description=f"In place of plies: {', '.join(EFFORTS)}.")] = None
    length: Annotated[int, Meta(ge=0, le=LONGEST_MATCH, description="Overrules the file; 0 is money.")] | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    cubeless: bool = False
    marks: Annotated[str | None, Meta(description=f"Whose thresholds mark a mistake: {', '.join(MARKS)}.")] = None


def analyse_in_steps(
    engine: Engine, name: str, content: bytes, options: AnalysisOptions, plan: ReviewPlan, limits: Limits
) -> Iterator[str]:
    """Pauses now and then with empty text. The reply comes last."""
    reading = Reading(None, options.length, options.jacoby, options.beavers, options.cubeless)
    try:
        matches = import_matches(content, reading, MOST_DECISIONS)
    except TooManyMoves as error:
        raise TooMuch(str(error)) from error
    except NothingFound as error:
        raise InputError(f"{error}; positions go to /v1/hint") from error
    decisions = sum(count_decisions(each.match) for each in matches)
    if decisions > MOST_DECISIONS:
        raise TooMuch(f"the file has {decisions:,} decisions, and the limit is {MOST_DECISIONS:,}")
    limits.check_work(decisions * (plan.cost + _LUCK_SECONDS))
    reports = [MatchReport.of(name, plan, replayed, []) for replayed in matches]
    for report in reports:
        for verdicts in review_steps(engine, list(questions_of(report.match)), plan):
            report.verdicts.extend(verdicts)
            yield ""
    yield json.dumps({"matches": list(map(report_object, reports))})
