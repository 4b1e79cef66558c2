"""Hints as JSON."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Floats
from barpoint.engine.hints import CubeAction, Hint, PlayLists, Probabilities
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.gnubg_ids import match_id, position_ids
from barpoint.protocol.notation import write_play, write_plays

from .hint_text import cube_verdict, resignation_answer

_DECIMALS = 5
_ZERO = f"{0:.{_DECIMALS}f}"
_BLANK_PROBABILITIES = "{" + ", ".join(f'"{name}": {_ZERO}' for name in Probabilities._fields) + "}"
_PROBABILITY_OFFSETS = [at for at in range(len(_BLANK_PROBABILITIES)) if _BLANK_PROBABILITIES.startswith(_ZERO, at)]


def hint_object(hint: Hint, named: Collection[bytes] = ()) -> dict[str, Any]:
    """The plays that lead to the `named` boards get their `loss`."""
    [fields] = _hint_objects([hint])
    for play, listed in zip(hint.plays, fields.get("plays", ()), strict=False):
        if play.board in named:
            listed["loss"] = round(hint.loss_of(play), _DECIMALS)
    return fields


def hint_lines(hints: Sequence[Hint], lines: Iterable[int]) -> list[str]:
    return [json.dumps({"line": line} | fields) for line, fields in zip(lines, _hint_objects(hints), strict=True)]


def error_line(message: str, line: int) -> str:
    return json.dumps({"line": line, "error": message})


def cube_object(cube: CubeAction, redouble: bool) -> dict[str, Any]:
    return {
        "no_double": round(cube.no_double, _DECIMALS),
        "double_take": round(cube.double_take, _DECIMALS),
        "double_pass": cube.double_pass,
        "double": cube.double,
        "take": cube.take,
        "beaver": cube.beaver,
        "too_good": cube.too_good,
        "action": cube_verdict(cube, redouble),
    }


def play_lines(lists: PlayLists, ids: Sequence[str], cubeful: bool, effort: str, lines: Sequence[int]) -> list[str]:
    """As `hint_lines`, but formatted directly, as json.dumps would take almost as long as a 0-ply search.

    Every string here is of our own making and needs no escapes.
    """
    moves, plies = write_plays(lists.paths), lists.plies.tolist()
    equities = list(map(f"%.{_DECIMALS}f".__mod__, lists.equities.tolist()))
    chances = _probability_texts(lists.probabilities)
    plays = [
        f'{{"move": "{move}", "position": "{result}", "equity": {equity}, "plies": {depth}, "probabilities": {odds}}}'
        for move, result, equity, depth, odds in zip(
            moves, position_ids(lists.boards), equities, plies, chances, strict=True
        )
    ]
    flag = json.dumps(cubeful)
    return [
        f'{{"line": {line}, "id": "{asked}", "decision": "play", "plies": {plies[best]}, "effort": "{effort}", '
        f'"cubeful": {flag}, "equity": {equities[best]}, "probabilities": {chances[best]}, '
        f'"plays": [{", ".join(plays[best:end]) if moves[best] else ""}]}}'
        for line, asked, (best, end) in zip(lines, ids, pairwise(lists.starts), strict=True)
    ]


def _hint_objects(hints: Sequence[Hint]) -> list[dict[str, Any]]:
    hints = [replace(hint, plays=(), cube=None) if hint.resignation else hint for hint in hints]
    boards = stack_boards(board for hint in hints for board in (hint.position.board, *(p.board for p in hint.plays)))
    ids = iter(position_ids(boards))
    return [_hint_object(hint, ids) for hint in hints]


def _hint_object(hint: Hint, ids: Iterator[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": f"{next(ids)}:{match_id(hint.position)}",
        "decision": hint.decision.value,
        "plies": hint.plies,
        "effort": hint.effort,
        "cubeful": hint.cubeful,
        "equity": round(hint.equity, _DECIMALS),
        "probabilities": _probability_object(hint.probabilities),
    }
    if hint.confidence is not None and not hint.resignation:
        fields["confidence"] = round(hint.confidence, _DECIMALS)
    if (answer := hint.resignation) and hint.position.resignation:
        fields["resignation"] = {
            "size": hint.position.resignation.size,
            "accepted": round(answer.accepted, _DECIMALS),
            "rejected": round(answer.rejected, _DECIMALS),
            "accept": answer.accept,
            "action": resignation_answer(answer).capitalize(),
        }
    elif hint.cube:
        fields["cube"] = cube_object(hint.cube, hint.position.cube_owner is not None)
    elif hint.position.dice:
        fields["plays"] = [
            {
                "move": write_play(play.path),
                "position": next(ids),
                "equity": round(play.equity, _DECIMALS),
                "plies": play.plies,
                "probabilities": _probability_object(play.probabilities),
            }
            for play in hint.plays
        ]
    return fields


def _probability_object(probabilities: Probabilities) -> dict[str, float]:
    return {name: round(value, _DECIMALS) for name, value in zip(Probabilities._fields, probabilities, strict=True)}


def _probability_texts(probabilities: Floats) -> list[str]:
    """Every such object has the same length, so their numbers are copied in by whole columns."""
    text = np.tile(np.frombuffer(f"{_BLANK_PROBABILITIES}\n".encode(), np.uint8), (len(probabilities), 1))
    steps = np.rint(probabilities.astype(float) * 10**_DECIMALS).astype(np.intp)
    for offset, column in zip(_PROBABILITY_OFFSETS, steps.T, strict=True):
        text[:, offset : offset + len(_ZERO)].view(f"V{len(_ZERO)}")[:, 0] = _written_fractions().take(column)
    return str(text.data, "ascii").split("\n")[:-1]


@cache
def _written_fractions() -> NDArray[np.void]:
    """The text of 0.00000 to 1.00000."""
    digits = np.indices((2, *[10] * _DECIMALS), np.uint8).reshape(_DECIMALS + 1, -1).T + np.uint8(ord("0"))
    return np.ascontiguousarray(np.insert(digits, 1, ord("."), axis=1)).view(f"V{len(_ZERO)}").ravel()
