"""The rollouts that the page makes for the library. They yield their progress, and stop when the page stops reading."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from barpoint.analysis.library.database import Library
from barpoint.analysis.library.doubts import least_certain, worst
from barpoint.analysis.library.filters import Filters
from barpoint.analysis.library.rollout_job import LibraryRollout, result_at
from barpoint.analysis.library.rollouts import settings_of
from barpoint.analysis.opinion_hints import hint_of
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.notation import results_of
from barpoint.protocol.rollout_settings import (
    MOST_CANDIDATES,
    MOST_TRIALS,
    USUAL_CANDIDATES,
    USUAL_TRIALS,
    RolloutSettings,
)

from .reading import PageRequest

DECISIONS_AT_ONCE = 5


class RolloutRequest(PageRequest):
    """One position, or some of the decisions that pass the filters."""

    position: str | None = None
    plays: Annotated[list[str], Meta(max_length=MOST_CANDIDATES)] = field(default_factory=list)
    filters: Filters = Filters()
    by: Literal["loss", "doubt"] = "loss"


def roll_out(engine: Engine, library: Library, request: RolloutRequest) -> Iterator[dict[str, Any]]:
    settings, plays = RolloutSettings(), []
    if request.position is not None:
        positions = [position := read_position(request.position)]
        settings = _next_settings(library, position, plays := results_of(position, request.plays))
    elif request.by == "loss":
        positions = worst(library, request.filters, DECISIONS_AT_ONCE)
    else:
        positions = least_certain(library, engine, request.filters, DECISIONS_AT_ONCE)
    if not positions:
        raise InputError(f"there is no {'mistake' if request.by == 'loss' else 'decision in doubt'} to roll out")
    for done, position in enumerate(positions):
        place = f"{done + 1} of {len(positions)}: " if len(positions) > 1 else ""
        job = LibraryRollout(library, engine, position, settings, USUAL_CANDIDATES, plays)
        for report in job.run():
            share = (done + report.trials / report.settings.trials) / len(positions)
            yield {"done": share, "status": f"{place}{report.trials:,} trials"}
        yield {"done": (done + 1) / len(positions), "has_changed": True}


def _next_settings(library: Library, position: Position, plays: Sequence[bytes]) -> RolloutSettings:
    """A rollout that is there gains the plays that it lacks, or else as many trials again."""
    if not (result := result_at(library, position)) or not (found := hint_of(result, position)):
        return RolloutSettings()
    method, trials = settings_of(result)
    if set(plays) <= {play.board for play in found[0].plays}:
        return RolloutSettings(trials=min(max(2 * trials, USUAL_TRIALS), MOST_TRIALS), stop=False, **asdict(method))
    return RolloutSettings(trials=trials, **asdict(method))
