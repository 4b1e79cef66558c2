"""Answers the drill screen."""

from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import field

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.drills import drill_queue, judge_answer, record_answer
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.matches import read_notes, read_verdict
from barpoint.analysis.wording import choice_made
from barpoint.app.reports.board_svg import board_svg
from barpoint.app.reports.choices import stakes_for
from barpoint.engine.engine import Engine
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.events import require_legal
from barpoint.engine.rules.position import Act, Position

from .analyst import Analyst
from .answers import notes_view, verdict_view
from .moving import finished_play, moving_view
from .progress import with_known_players
from .reading import Index, PageRequest


class CardRequest(PageRequest):
    match: Index
    step: Index
    moves: list[str] = field(default_factory=list)
    act: Literal["play", "roll", "double", "take", "pass", "beaver"] | None = None  # None gives up


def queue_view(analyst: Analyst, filters: Filters) -> dict[str, Any]:
    filters, form = with_known_players(analyst.library, filters)
    waiting, queue = analyst.waiting_view(filters), drill_queue(analyst.library, filters, datetime.now(UTC))
    return form | waiting | queue._asdict() | {"next_due": queue.next_due and queue.next_due.isoformat()}


def question_view(library: Library, request: CardRequest) -> dict[str, Any]:
    position = read_verdict(library, request.match, request.step).action.position
    stakes = {"stakes": stakes_for(position, position.decider)}
    if position.dice:
        return stakes | moving_view(position, request.moves)
    return stakes | {
        "board": board_svg(position, position.decider),
        "status": f"You are doubled to {2 * position.cube}." if position.doubled else "You are on roll. Do you double?",
        "moves": [],
        "buttons": list(_cube_choices(position).items()),
    }


def answer_view(engine: Engine, analyst: Analyst, request: CardRequest) -> dict[str, Any]:
    mistake = read_verdict(analyst.library, request.match, request.step)
    position, verdict = mistake.action.position, mistake
    if request.act == "play":
        verdict = judge_answer(engine, analyst.plan, mistake, finished_play(position, request.moves))
    elif request.act:
        require_legal(position, Act(request.act))
        verdict = judge_answer(engine, analyst.plan, mistake, Action(position, Act(request.act)))
    due = record_answer(analyst.library, verdict, datetime.now(UTC))
    other_weights = verdict.hint is mistake.hint and analyst.has_other_weights(request.match)
    notes = read_notes(analyst.library, request.match, mistake)
    return (
        verdict_view(verdict, mistake.seat, other_weights)
        | notes_view(notes)
        | {
            "result": "As it was played" if request.act is None else "Missed" if verdict.mark else "Right",
            "history": f"In the match: {choice_made(mistake)}, which lost {mistake.loss:.3f}.",
            "due": due.isoformat(),
        }
    )


def _cube_choices(position: Position) -> dict[str, str]:
    return {act.value: "No double" if act == Act.ROLL else act.capitalize() for act in position.legal_acts}
