"""The study screen's longer work. Each job yields what is known so far, and stops when the page stops reading."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from barpoint.analysis.rollouts.rollout import roll_out
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.engine.effort import at_plies, effort_named
from barpoint.engine.engine import Engine
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import results_of
from barpoint.protocol.rollout_settings import MOST_CANDIDATES, RolloutSettings

from .answers import hint_view, rollout_view
from .figures import rolls_figure, scores_figure
from .reading import PageRequest

_ROLLOUT = RolloutSettings()
_MOST_FOR_FIGURES = at_plies(2)


class JobRequest(PageRequest):
    position: str
    effort: str
    job: Literal["search", "rollout", "scores", "rolls"] = "search"
    # To be rolled out. Without any, they are those that the search lists.
    plays: Annotated[list[str], Meta(max_length=MOST_CANDIDATES)] = field(default_factory=list)


def run_job(engine: Engine, request: JobRequest) -> Iterator[dict[str, Any]]:
    position, effort = read_position(request.position), effort_named(request.effort)
    search = Query([position], Listing.of(effort, USUAL_TOP))
    if request.job == "search":
        for [hint], done in search.search(engine):
            if done < 1:
                yield {"done": done, "partial": hint_view(hint) | {"detail": f"Part of the way to {effort.name}."}}
        yield {"done": 1, "answer": hint_view(hint)}
    elif request.job == "rollout":
        plays = results_of(position, request.plays) or [play.board for play in search.answer(engine)[0].plays]
        for report in roll_out(engine, Subject(position, results=tuple(plays)), _ROLLOUT):
            yield {"done": report.trials / _ROLLOUT.trials} | (
                {"rollout": rollout_view(report)} if report.trials else {}
            )
    else:
        draw = scores_figure if request.job == "scores" else rolls_figure
        effort = min(effort, _MOST_FOR_FIGURES, key=lambda each: each.cost)
        yield {"done": 1, "figure": draw(engine, position, effort) | {"effort": effort.name}}
