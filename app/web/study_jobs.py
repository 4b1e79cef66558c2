"""The study screen's longer work. Each job yields what is known so far, and stops when the page stops reading."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.subjects import Subject, with_candidates
from barpoint.engine.effort import at_plies, effort_named
from barpoint.engine.engine import Engine
from barpoint.engine.queries import USUAL_TOP, Listing, Query
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import results_of
from barpoint.protocol.rollout_settings import MOST_CANDIDATES, USUAL_CANDIDATES, RolloutSettings

from .answers import hint_view, rollout_view
from .figures import rolls_figure, scores_figure
from .reading import PageRequest

_ROLLOUT = RolloutSettings()
_ROLLOUTS_KEPT = 20
_MOST_FOR_FIGURES = at_plies(2)


class JobRequest(PageRequest):
    position: str
    effort: str
    job: Literal["search", "rollout", "scores", "rolls"] = "search"
    # To be rolled out. Without any, they are those that the search lists.
    plays: Annotated[list[str], Meta(max_length=MOST_CANDIDATES)] = field(default_factory=list)


class StudyJobs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # So that a rollout which is taken up again, or gains a play, does not repeat its trials.
        self._rollouts: dict[Position, Rollout] = {}

    def run(self, request: JobRequest) -> Iterator[dict[str, Any]]:
        position, effort = read_position(request.position), effort_named(request.effort)
        search = Query([position], Listing.of(effort, USUAL_TOP))
        if request.job == "search":
            for [hint], done in search.search(self._engine):
                if done < 1:
                    yield {"done": done, "partial": hint_view(hint) | {"detail": f"Part of the way to {effort.name}."}}
            yield {"done": 1, "answer": hint_view(hint)}
        elif request.job == "rollout":
            plays = results_of(position, request.plays) or [play.board for play in search.answer(self._engine)[0].plays]
            yield from self._roll_out(Subject(position, results=tuple(plays)))
        else:
            draw = scores_figure if request.job == "scores" else rolls_figure
            effort = min(effort, _MOST_FOR_FIGURES, key=lambda each: each.cost)
            yield {"done": 1, "figure": draw(self._engine, position, effort) | {"effort": effort.name}}

    def _roll_out(self, subject: Subject) -> Iterator[dict[str, Any]]:
        rollout = Rollout(with_candidates(self._engine, [subject], USUAL_CANDIDATES, False)[0], _ROLLOUT)
        if earlier := self._rollouts.pop(subject.position, None):
            rollout.take_trials_of(earlier)
        self._rollouts = dict([*self._rollouts.items(), (subject.position, rollout)][-_ROLLOUTS_KEPT:])
        for report in rollout.run(self._engine):
            yield _update(report)
        # There has been no report if every trial was known.
        yield _update(rollout.report())


def _update(report: RolloutReport) -> dict[str, Any]:
    return {"done": report.trials / _ROLLOUT.trials} | ({"rollout": rollout_view(report)} if report.trials else {})
