"""Answers requests, as many of them together as have the same settings."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from barpoint.analysis.explanations.explaining import explain
from barpoint.analysis.explanations.output import explanation_object
from barpoint.analysis.rollouts.output import rollout_object
from barpoint.analysis.rollouts.rollout import roll_out
from barpoint.analysis.rollouts.subjects import Subject
from barpoint.analysis.study import study
from barpoint.analysis.study_json import study_object
from barpoint.engine.engine import Engine
from barpoint.engine.queries import Listing, search_together
from barpoint.engine.tables import RollTable
from barpoint.protocol.output.hint_json import hint_objects
from barpoint.protocol.output.legal_json import legal_objects
from barpoint.protocol.pipe.requests import Asked

Reply = dict[str, Any]

_STEP_SECONDS = 0.7


def answer(engine: Engine, requests: Sequence[Asked]) -> list[Reply]:
    return deque(answer_in_steps(engine, requests), maxlen=1).pop()


def answer_in_steps(engine: Engine, requests: Sequence[Asked]) -> Iterator[list[Reply]]:
    """Pauses now and then with an empty list, so that it can take turns or be given up. The replies come last."""
    replies: dict[int, Reply] = {}
    alike: dict[Listing, list[int]] = defaultdict(list)
    for row, asked in enumerate(requests):
        if asked.rollout:
            subject, listing = Subject(asked.query.positions[0], results=tuple(asked.query.named)), asked.query.listing
            for report in roll_out(engine, subject, asked.rollout, listing.top, listing.cubeless):
                replies[row] = rollout_object(report)
                yield []
        else:
            alike[asked.query.settings].append(row)
    for rows in alike.values():
        queries = [requests[row].query for row in rows]
        for progress in search_together(engine, queries, _STEP_SECONDS):
            hints = progress.hints
            yield []
        named = [query.named for query in queries for _ in query.positions]
        answers = zip(hints, hint_objects(hints, named), strict=True)
        for row, query in zip(rows, queries, strict=True):
            (hint, fields), *others = islice(answers, len(query.positions))
            asked, position = requests[row], hint.position
            if asked.explain:
                fields["explanation"] = explanation_object(explain(engine, hint, query.named))
                yield []
            if asked.legal:
                fields["legal"] = legal_objects(position)
            if asked.show:
                rolls = RollTable.search(engine, position, asked.show, query.listing.cubeless)
                fields["show"] = study_object(position, study(position), rolls)
                yield []
            replies[row] = {"scores": [fields, *(each for _, each in others)]} if others else dict(fields)
    yield [asked.echo | replies[row] for row, asked in enumerate(requests)]
