"""The study screen's longer work. Each job yields what is known so far, and stops when the page stops reading."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from barpoint.analysis.rollout import Rollout
from barpoint.analysis.subjects import Subject, with_candidates
from barpoint.engine.effort import Effort, at_plies, effort_named
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint, RankedPlay
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import TrialSettings
from barpoint.engine.workers.pool import INLINE
from barpoint.protocol.efforts import for_comparing
from barpoint.protocol.ids.pasted import read_position

from .answers import hint_view
from .figures import rolls_figure, scores_figure
from .reading import Request

_PLAYS_SHOWN, _PLAYS_ROLLED_OUT = 8, 3
_TRIALS = 1296
_MOST_FOR_FIGURES = at_plies(2)


class JobRequest(Request):
    position: str
    effort: str
    job: Literal["search", "rollout", "scores", "rolls"] = "search"


def run_job(engine: Engine, request: JobRequest) -> Iterator[dict[str, Any]]:
    position, effort = read_position(request.position), effort_named(request.effort)
    if request.job == "search":
        yield from _search(engine, position, effort)
    elif request.job == "rollout":
        yield from _roll_out(engine, position)
    else:
        draw = scores_figure if request.job == "scores" else rolls_figure
        yield {"done": 1, "figure": draw(engine, position, min(effort, _MOST_FOR_FIGURES, key=lambda each: each.cost))}


def _search(engine: Engine, position: Position, effort: Effort) -> Iterator[dict[str, Any]]:
    for [hint], done in engine.search([position], for_comparing(effort, _PLAYS_SHOWN), _PLAYS_SHOWN):
        if done < 1:
            yield {"done": done, "answer": hint_view(hint) | {"detail": f"Part of the way to {effort.name}."}}
    yield {"done": 1, "answer": hint_view(hint)}


def _roll_out(engine: Engine, position: Position) -> Iterator[dict[str, Any]]:
    if position.resignation:
        raise InputError("a resignation is on offer, which a rollout does not judge")
    [subject] = with_candidates(engine, [Subject(position)], _PLAYS_ROLLED_OUT, cubeless=False)
    rollout, hint, trials = Rollout(subject), engine.hint(position, 0, 1), 0
    for played in rollout.run(engine.weights, _TRIALS, TrialSettings(), INLINE):
        trials += played
        yield {"done": trials / _TRIALS, "answer": _rollout_view(rollout, hint, trials)}


def _rollout_view(rollout: Rollout, hint: Hint, trials: int) -> dict[str, Any]:
    ranked = rollout.ranked
    first, errors = ranked[0], [candidate.error for candidate in ranked]
    hint = replace(hint, equity=first.equity, probabilities=first.probabilities, cube=rollout.cube)
    if hint.plays:
        plays = (RankedPlay(each.path or 0, each.start.board, each.equity, 0, each.probabilities) for each in ranked)
        hint = hint.led_by(tuple(plays))
    elif hint.position.doubled:
        errors = errors[1:]
    shown = hint_view(hint)
    for row, error in zip(shown["choices"], errors, strict=False):
        row["basis"] = f"\u00b1{error:.3f}"
    ending = "; the answer is clear" * rollout.stopped_early
    return shown | {"detail": f"Rolled out {trials} times{ending}.", "note": "\u00b1 is one standard error."}
