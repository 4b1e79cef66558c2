"""Answers the pipe's lines where some of them are requests."""

import json
from collections.abc import Iterator

from barpoint.protocol.pipe.answers import HintPipe, Numbered
from barpoint.protocol.pipe.requests import Asked, Defaults, Refused, read_request_line

from .answering import answer

_BATCH_SECONDS = 0.5


def answer_mixed_lines(defaults: Defaults, pipe: HintPipe, lines: list[Numbered]) -> Iterator[tuple[list[str], int]]:
    """Yields replies in order, a batch at a time, with how many of them are refusals."""
    plain: list[Numbered] = []
    requests: dict[int, Asked | Refused] = {}
    seconds = 0.0
    for number, line in lines:
        request = read_request_line(line, defaults) if line and line[0] == "{" else None
        cost = request.seconds if isinstance(request, Asked) else pipe.seconds_a_line
        # Earlier replies do not wait for a slow request.
        if seconds and seconds + cost > _BATCH_SECONDS:
            yield _batch(pipe, plain, requests)
            plain, requests, seconds = [], {}, 0.0
        if request:
            requests[number] = request
        else:
            plain.append((number, line))
        seconds += cost
    yield _batch(pipe, plain, requests)


def _batch(pipe: HintPipe, plain: list[Numbered], requests: dict[int, Asked | Refused]) -> tuple[list[str], int]:
    asked = {number: request for number, request in requests.items() if isinstance(request, Asked)}
    objects = {number: request.reply() for number, request in requests.items() if isinstance(request, Refused)}
    refused = len(objects)
    objects |= zip(asked, answer(pipe.engine, list(asked.values())), strict=True)
    replies = {number: json.dumps({"line": number} | fields) for number, fields in objects.items()}
    numbers = (number for number, _ in plain)
    for texts, count in pipe.plain_replies(plain):
        replies |= {next(numbers): text for text in texts}
        refused += count
    return [replies[number] for number in sorted(replies)], refused
