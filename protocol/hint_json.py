"""Hints as JSON."""

import json
from typing import Any

from barpoint.engine.hints import CubeAction, Hint, Probabilities

from .gnubg_ids import gnubg_id, position_id
from .hint_text import cube_verdict
from .notation import write_play

# Replies are formatted directly, as json.dumps would take longer than the 0-ply search itself. Every string
# in them is of our own making and needs no escapes.
_PROBABILITIES = "{" + ", ".join(f'"{name}": %.5f' for name in Probabilities._fields) + "}"
_PLAY = '{"move": "%s", "position": "%s", "equity": %.5f, "plies": %d, "probabilities": ' + _PROBABILITIES + "}"
_COMMON = '"id": "%s", "decision": "%s", "plies": %d, "cubeful": %s, "equity": %.5f, "probabilities": '
_FLAGS = ("false", "true")


def hint_line(hint: Hint, line: int) -> str:
    return f'{{"line": {line}, {_members(hint)}}}'


def hint_object(hint: Hint) -> dict[str, Any]:
    return json.loads(f"{{{_members(hint)}}}")


def error_line(message: str, line: int) -> str:
    return json.dumps({"line": line, "error": message})


def _members(hint: Hint) -> str:
    text = _COMMON % (gnubg_id(hint.position), hint.decision, hint.plies, _FLAGS[hint.cubeful], hint.equity)
    text += _PROBABILITIES % hint.probabilities
    if hint.cube:
        return f'{text}, "cube": {json.dumps(cube_object(hint.cube, hint.position.cube_owner is not None))}'
    if not hint.position.dice:
        return text
    plays = [
        _PLAY % (write_play(play.path), position_id(play.board), play.equity, play.plies, *play.probabilities)
        for play in hint.plays
    ]
    return f'{text}, "plays": [{", ".join(plays)}]'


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
