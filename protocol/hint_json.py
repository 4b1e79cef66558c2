"""Hints as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from barpoint.engine.hints import CubeAction, Hint, Probabilities

from .gnubg_ids import match_id, position_ids
from .hint_text import cube_verdict
from .notation import write_play

# Replies are formatted directly, as json.dumps would take longer than the 0-ply search itself. Every string
# in them is of our own making and needs no escapes.
_PROBABILITIES = "{" + ", ".join(f'"{name}": %.5f' for name in Probabilities._fields) + "}"
_PLAY = '{"move": "%s", "position": "%s", "equity": %.5f, "plies": %d, "probabilities": ' + _PROBABILITIES + "}"
_COMMON = '"id": "%s:%s", "decision": "%s", "plies": %d, "cubeful": %s, "equity": %.5f, "probabilities": '
_FLAGS = ("false", "true")


def hint_lines(hints: Sequence[Hint], lines: Iterable[int]) -> list[str]:
    return [f'{{"line": {line}, {members}}}' for line, members in zip(lines, _members_of_each(hints), strict=True)]


def hint_object(hint: Hint) -> dict[str, Any]:
    return json.loads(f"{{{_members_of_each([hint])[0]}}}")


def error_line(message: str, line: int) -> str:
    return json.dumps({"line": line, "error": message})


def _members_of_each(hints: Sequence[Hint]) -> list[str]:
    asked = position_ids(hint.position.board for hint in hints)
    plays = [play for hint in hints for play in hint.plays]
    written = iter(
        [
            _PLAY % (write_play(path), result, equity, plies, *probabilities)
            for (path, _, equity, plies, probabilities), result in zip(
                plays, position_ids([play.board for play in plays]), strict=True
            )
        ]
    )
    return [_members(hint, board, written) for hint, board in zip(hints, asked, strict=True)]


def _members(hint: Hint, position_id: str, plays: Iterator[str]) -> str:
    text = _COMMON % (
        position_id,
        match_id(hint.position),
        hint.decision,
        hint.plies,
        _FLAGS[hint.cubeful],
        hint.equity,
    )
    text += _PROBABILITIES % hint.probabilities
    if hint.cube:
        return f'{text}, "cube": {json.dumps(cube_object(hint.cube, hint.position.cube_owner is not None))}'
    if not hint.position.dice:
        return text
    return f'{text}, "plays": [{", ".join(islice(plays, len(hint.plays)))}]'


def cube_object(cube: CubeAction, redouble: bool) -> dict[str, Any]:
    return {
        "no_double": round(cube.no_double, 5),
        "double_take": round(cube.double_take, 5),
        "double_pass": cube.double_pass,
        "double": cube.double,
        "take": cube.take,
        "beaver": cube.beaver,
        "too_good": cube.too_good,
        "action": cube_verdict(cube, redouble),
    }
