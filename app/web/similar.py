"""Positions like the one that a screen shows."""

from typing import Any

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.queries import Mistake
from barpoint.analysis.library.similar import Similar, similar
from barpoint.analysis.sameness import plain_form
from barpoint.analysis.wording import question_in
from barpoint.app.reports.board_svg import board_svg
from barpoint.engine.engine import Engine
from barpoint.protocol.ids.pasted import read_position

from .progress import with_known_players
from .reading import Index, PageRequest

_SHOWN = 6


class SimilarRequest(PageRequest):
    position: str
    player: str | None = None
    # The decision that is being shown, which is left out.
    match: Index | None = None
    step: Index | None = None


def similar_view(engine: Engine, library: Library, request: SimilarRequest) -> dict[str, Any]:
    def is_shown_already(each: Similar) -> bool:
        if isinstance(each.found, Mistake):
            return (each.found.match, each.found.step) == (request.match, request.step)
        return plain_form(each.position) == plain_form(position)

    position = read_position(request.position)
    filters, _ = with_known_players(library, Filters(player=request.player))
    found = similar(library, engine, position, filters, _SHOWN + 2)
    others = [each for each in found if not is_shown_already(each)]
    return {"player": filters.player, "found": list(map(_card, others[:_SHOWN]))}


def _card(similar: Similar) -> dict[str, Any]:
    position, found = similar.position, similar.found
    card = {"board": board_svg(position, position.decider), "question": question_in(position)}
    if isinstance(found, Mistake):
        story = f"{found.played} lost {found.loss:.3f} against {found.opponent}; best is {found.best}."
        return card | {
            "story": story,
            "mark": found.mark,
            "match": found.match,
            "step": found.step,
            "player": found.player,
        }
    name, best = ", ".join([f"P{found.number}", *found.tags.splitlines()]), found.best and f"; best is {found.best}."
    return card | {"story": name + (best or ""), "note": found.note, "position": found.xgid}
