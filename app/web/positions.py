"""Answers the screen of reference positions, and what the other screens show of them."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta

from barpoint.analysis.library import queries
from barpoint.analysis.library.adding import Outcome
from barpoint.analysis.library.collecting import Offered, change_references, checked, collect, offered_by
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.reference_record import tags_in
from barpoint.analysis.library.references import NoSuchReference, reference_in, row_at
from barpoint.analysis.library.rollout_job import result_at
from barpoint.analysis.stored_analysis import Notes, notes_of, stored_hint
from barpoint.analysis.wording import advice, basis_text, question_in
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.app.reports.choices import stakes_for
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import has_choice
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.importing import import_text, with_positions_as_such
from barpoint.protocol.output.words import plural
from barpoint.protocol.position_list import PositionList

from .analyst import Analyst
from .answers import notes_view
from .notes import NoteChange
from .reading import Index, PageRequest

_CARDS_AT_ONCE = 12
_NEWS = {Outcome.ADDED: "added", Outcome.EXTENDED: "with more tags or notes", Outcome.KNOWN: "already there"}
_PROBLEMS_SHOWN = 20


class ListRequest(PageRequest):
    filters: Filters
    skipped: Annotated[int, Meta(ge=0, le=10**9)] = 0


class PasteRequest(PageRequest):
    text: str
    tags: str = ""


class KeepRequest(PageRequest):
    position: str
    source: Annotated[str, Meta(max_length=1000)] = ""
    note: str = ""


class ReferenceRequest(PageRequest):
    reference: Index


class TagsRequest(ReferenceRequest):
    tags: str
    before: str  # those that the page was showing


class ReferenceNoteRequest(NoteChange):
    reference: Index


def positions_view(analyst: Analyst, request: ListRequest) -> dict[str, Any]:
    library, cards = analyst.library, []
    analyst.wake()
    for listed in queries.references(library, request.filters, _CARDS_AT_ONCE, request.skipped):
        with suppress(NoSuchReference):
            cards.append(card_view(analyst, listed.number))
    count = queries.count_references(library, request.filters)
    return {"cards": cards, "count": count, "tags": list(queries.tag_counts(library).items())}


def card_view(analyst: Analyst, number: int) -> dict[str, Any]:
    answered = analyst.references.read(number)
    hint, reference = answered.verdict.hint, answered.reference
    position = hint.position
    return _with_own_rollout(analyst.library, position, answered.notes) | {
        "reference": number,
        "position": reference.xgid,
        "question": question_in(position),
        "stakes": stakes_for(position, position.decider),
        "board": board_svg(position, position.decider, [Arrows(play.path) for play in hint.plays[:1]]),
        "best": advice(hint),
        "method": basis_text(hint),
        "has_choice": has_choice(position),
        "is_rolled_out": hint.rollout is not None,
        "tags": ", ".join(reference.tags),
    }


def kept_view(library: Library, request: KeepRequest) -> dict[str, Any]:
    """Any rollout that the library has of it; and if it is a reference position, its tags, note and stored analysis."""
    position = read_position(request.position)
    with library.reading() as database:
        row = None if position.resignation else row_at(database, position)
    if not row:
        return _with_own_rollout(library, position, Notes())
    reference = reference_in(row)
    notes = notes_of(position, reference.note, reference.opinions)
    return _with_own_rollout(library, position, notes) | {"reference": row["number"], "tags": ", ".join(reference.tags)}


def keep_position(analyst: Analyst, request: KeepRequest) -> dict[str, Any]:
    list(collect(analyst.library, [checked(Offered(read_position(request.position), request.note))], request.source))
    analyst.wake()
    return kept_view(analyst.library, request)


def paste_positions(analyst: Analyst, request: PasteRequest) -> dict[str, Any]:
    contents = map(with_positions_as_such, import_text(request.text))
    if not (lists := [each for each in contents if isinstance(each, PositionList)]):
        raise InputError("this is a match; add its file to the library")
    return add_lists(analyst, lists, "pasted", tags_in(request.tags))


def add_lists(analyst: Analyst, lists: Iterable[PositionList], source: str, tags: list[str]) -> dict[str, Any]:
    outcomes, notes = Counter[Outcome](), []
    for listed in lists:
        for collected in collect(analyst.library, offered_by(listed, tags), source):
            outcomes.update(each.outcome for each in collected)
        notes += [f"Line {line}: {message}" for line, message in listed.problems]
        notes += [f"Assumed: {assumption}" for assumption in listed.assumptions]
    analyst.wake()
    if len(notes) > _PROBLEMS_SHOWN:
        notes[_PROBLEMS_SHOWN:] = [f"And {len(notes) - _PROBLEMS_SHOWN} more."]
    news = [f"{plural(count, 'position')} {_NEWS[outcome]}" for outcome, count in outcomes.items()]
    return {"outcome": ", ".join(news) or "no position added", "notes": notes}


def save_tags(library: Library, request: TagsRequest) -> dict[str, Any]:
    """Tags that were changed elsewhere meanwhile stay as they are."""
    typed, seen = tags_in(request.tags), tags_in(request.before)
    added, removed = ([tag for tag in one if tag not in other] for one, other in ((typed, seen), (seen, typed)))
    changed = change_references(library, [request.reference], lambda each: each.tagged(removed, False).tagged(added))
    return {"tags": ", ".join(changed[request.reference].tags)}


def save_reference_note(library: Library, request: ReferenceNoteRequest) -> dict[str, Any]:
    changed = change_references(library, [request.reference], lambda each: each.noted(request.applied_to(each.note)))
    return request.answer(changed[request.reference].note)


def _with_own_rollout(library: Library, position: Position, notes: Notes) -> dict[str, Any]:
    result = result_at(library, position)
    own = [found] if result and (found := stored_hint(result, position)) else []
    return notes_view(replace(notes, hints=[*own, *notes.hints]))
