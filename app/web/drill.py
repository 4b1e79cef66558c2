"""Answers the drill screen."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import field

from barpoint.analysis.library.drills import drill_queue, judge_answer, record_answer
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import method_of, read_notes, read_verdict
from barpoint.analysis.library.queries import count_references, tag_counts
from barpoint.analysis.wording import choice_made
from barpoint.app.reports.board_svg import board_svg
from barpoint.app.reports.choices import stakes_for
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.events import require_legal
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.verdict import Verdict
from barpoint.protocol.ids.xgid import xgid

from .analyst import Analyst
from .answers import notes_view, verdict_view
from .moving import finished_play, moving_view
from .progress import with_known_players
from .reading import Index, PageRequest


class CardRequest(PageRequest):
    """A match's decision, or a reference position."""

    match: Index = 0
    step: Index = 0
    reference: Index | None = None
    position: str | None = None  # as it was first asked
    moves: list[str] = field(default_factory=list)
    act: Literal["play", "roll", "double", "take", "pass", "beaver"] | None = None  # None gives up


def queue_view(analyst: Analyst, filters: Filters) -> dict[str, Any]:
    library = analyst.library
    filters, form = with_known_players(library, filters)
    if has_references := count_references(library, Filters()) > 0:
        filters = replace(filters, references=filters.is_of_references or not form["players"])
    form |= {"tags": list(tag_counts(library)), "has_references": has_references, "references": filters.references}
    waiting, queue = analyst.waiting_view(filters), drill_queue(library, filters, datetime.now(UTC))
    return form | waiting | queue._asdict() | {"next_due": queue.next_due and queue.next_due.isoformat()}


def question_view(analyst: Analyst, request: CardRequest) -> dict[str, Any]:
    position = _stored_verdict(analyst, request).action.position
    stakes = {"stakes": stakes_for(position, position.decider), "position": xgid(position)}
    if position.dice:
        return stakes | moving_view(position, request.moves)
    return stakes | {
        "board": board_svg(position, position.decider),
        "status": f"You are doubled to {2 * position.cube}." if position.doubled else "You are on roll. Do you double?",
        "moves": [],
        "buttons": list(_cube_choices(position).items()),
    }


def answer_view(engine: Engine, analyst: Analyst, request: CardRequest) -> dict[str, Any]:
    library, stored = analyst.library, _stored_verdict(analyst, request)
    position, verdict = stored.action.position, stored
    if request.act == "play":
        verdict = judge_answer(library, engine, analyst.plan, stored, finished_play(position, request.moves))
    elif request.act:
        require_legal(position, Act(request.act))
        verdict = judge_answer(library, engine, analyst.plan, stored, Action(position, Act(request.act)))
    due = record_answer(library, verdict, datetime.now(UTC), gave_up=request.act is None)
    if request.reference is None:
        notes, weights = read_notes(library, request.match, stored), method_of(library, request.match)[0]
        unanswered, history = "As it was played", f"In the match: {choice_made(stored)}, which lost {stored.loss:.3f}."
    else:
        answered = analyst.references.read(request.reference)
        notes, weights = answered.notes, answered.weights
        unanswered, history = "The answer", ", ".join([f"P{request.reference}", *answered.reference.tags]) + "."
    other_weights = verdict.hint is stored.hint and weights != engine.weights.fingerprint
    result = unanswered if request.act is None else "Missed" if verdict.mark else "Right"
    shown = verdict_view(verdict, stored.seat, other_weights) | notes_view(notes)
    return shown | {"result": result, "history": history, "due": due.isoformat()}


def _stored_verdict(analyst: Analyst, request: CardRequest) -> Verdict:
    if request.reference is None:
        verdict = read_verdict(analyst.library, request.match, request.step)
    else:
        verdict = analyst.references.read(request.reference).verdict
    if request.position not in (None, xgid(verdict.action.position)):
        raise InputError("the library has changed since this was asked")
    return verdict


def _cube_choices(position: Position) -> dict[str, str]:
    return {act.value: "No double" if act == Act.ROLL else act.capitalize() for act in position.legal_acts}
