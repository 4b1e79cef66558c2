"""Analyses an uploaded file, a step at a time."""

import json
from typing import Annotated

import msgspec
from msgspec import Meta

from barpoint.analysis.review import judge, questions_of, task_slices, worth_listing
from barpoint.analysis.reviewed import MatchReport
from barpoint.app.reports.records import report_object
from barpoint.engine.effort import EFFORTS, MAX_PLIES, Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.protocol.importing import Reading, import_bytes
from barpoint.protocol.matchfiles.replay import Replayed

from .answering import Steps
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


def analyse(
    engine: Engine, name: str, content: bytes, options: AnalysisOptions, effort: Effort, limits: Limits
) -> Steps[str]:
    """Gives the reply's text."""
    contents = import_bytes(content, Reading(None, options.length, options.jacoby, options.beavers, options.cubeless))
    matches = [(each, list(questions_of(each.match))) for each in contents if isinstance(each, Replayed)]
    if not matches:
        raise InputError("the file holds positions, not a match; send those to /v1/hint")
    decisions = sum(len(questions) for _, questions in matches)
    if decisions > MOST_DECISIONS:
        raise TooMuch(f"the file has {decisions:,} decisions, and the limit is {MOST_DECISIONS:,}")
    limits.check_work(decisions * (effort.cost + _LUCK_SECONDS))
    reports = []
    for replayed, questions in matches:
        verdicts = []
        for part in task_slices([question.action.position for question in questions], effort):
            yield
            verdicts += judge(engine, effort, questions[part])
        listed = worth_listing(verdicts)
        reports.append(MatchReport(name, effort, replayed.problems, replayed.match, listed, replayed.assumptions))
    return json.dumps({"matches": list(map(report_object, reports))})
