"""The best play or the cube action for one board at every match score."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position
from barpoint.protocol.notation import write_play

_CUBE_LEGEND = "D double, N no double, G too good; /T take, /P pass; - dead cube. 1-away is post-Crawford."


def at_every_score(position: Position, farthest: int) -> Iterator[Position]:
    in_match = replace(position, doubled=False, resignation=None, match_length=farthest, crawford=False, jacoby=False)
    for own in reversed(range(farthest)):
        for opposing in reversed(range(farthest)):
            yield replace(in_match, score=(opposing, own) if position.player else (own, opposing))


def score_table(hints: list[Hint]) -> str:
    plays = list(dict.fromkeys(_best_play(hint) for hint in hints if hint.position.dice))

    def cell(hint: Hint) -> str:
        return _letter(plays.index(_best_play(hint))) if plays else _cube_cell(hint)

    rows = groupby(hints, lambda hint: hint.position.away(hint.position.player))
    body = [f"{away:2}-away" + "".join(f"{cell(hint):>5}" for hint in row) for away, row in rows]
    heading = " " * 7 + "".join(f"{away:5}" for away in range(1, len(body) + 1))
    key = [*(f"{_letter(number)}: {play}" for number, play in enumerate(plays)), "1-away is post-Crawford."]
    title = "Rows: the side on roll. Columns: the points that the opponent needs."
    return "\n".join([title, heading, *body, *(key if plays else [_CUBE_LEGEND])])


def _letter(number: int) -> str:
    return chr(ord("A") + number)


def _best_play(hint: Hint) -> str:
    return write_play(hint.plays[0].path) if hint.plays else "no legal play"


def _cube_cell(hint: Hint) -> str:
    cube = hint.cube
    if cube is None:
        return "-"
    return f"{'D' if cube.double else 'G' if cube.too_good else 'N'}/{'T' if cube.take else 'P'}"
