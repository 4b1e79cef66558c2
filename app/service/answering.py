"""Answers requests, as many of them together as have the same settings."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any, TypeVar

from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.protocol.output.hint_json import hint_object, hint_objects
from barpoint.protocol.pipe.requests import Asked

from .rolling_out import roll_out, rollout_seconds

_Result = TypeVar("_Result")

Reply = dict[str, Any]
# Work that stops for a moment now and then, so that it can be interleaved or given up.
Steps = Generator[None, None, _Result]

_STEP_SECONDS = 0.7


def seconds_for(asked: Asked) -> float:
    """Of CPU time, roughly."""
    if asked.rollout:
        return rollout_seconds(asked, asked.rollout)
    return len(asked.positions) * asked.effort.cost * (1 + len(asked.named) / 2)


def finish(steps: Steps[_Result]) -> _Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def answer(engine: Engine, requests: Sequence[Asked]) -> Steps[list[Reply]]:
    replies: dict[int, Reply] = {}
    alike: dict[tuple[Effort, int, bool], list[int]] = defaultdict(list)
    for row, asked in enumerate(requests):
        if asked.rollout:
            replies[row] = yield from roll_out(engine, asked, asked.rollout)
        else:
            alike[asked.effort, asked.top, asked.cubeless].append(row)
    for rows in alike.values():
        replies |= zip(rows, (yield from _search(engine, [requests[row] for row in rows])), strict=True)
    return [asked.echo | replies[row] for row, asked in enumerate(requests)]


def _search(engine: Engine, requests: list[Asked]) -> Steps[list[Reply]]:
    effort, top, cubeless = requests[0].effort, requests[0].top, requests[0].cubeless
    positions = [position for asked in requests for position in asked.positions]
    named = [asked.named for asked in requests for _ in asked.positions]
    size = max(int(_STEP_SECONDS / effort.cost), 1)
    hints: list[Hint] = []
    for start in range(0, len(positions), size):
        part = slice(start, start + size)
        for progress in engine.search(positions[part], effort, top, cubeless, named[part]):
            hints[start:] = progress.hints
            yield
    objects = (
        hint_object(hint, plays) if plays else plain
        for hint, plays, plain in zip(hints, named, hint_objects(hints), strict=True)
    )
    return [
        next(objects) if len(asked.positions) == 1 else {"scores": [next(objects) for _ in asked.positions]}
        for asked in requests
    ]
