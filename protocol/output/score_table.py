"""The cube action for one board at every match score."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position

_LEGEND = "D double, N no double, G too good; /T take, /P pass; - dead cube. 1-away is post-Crawford."


def at_every_score(position: Position, farthest: int) -> Iterator[Position]:
    unrolled = replace(position, dice=None, doubled=False, match_length=farthest, crawford=False, jacoby=False)
    for own in reversed(range(farthest)):
        for opposing in reversed(range(farthest)):
            yield replace(unrolled, score=(opposing, own) if position.player else (own, opposing))


def score_table(hints: list[Hint]) -> str:
    rows = groupby(hints, lambda hint: hint.position.away(hint.position.player))
    body = [f"{away:2}-away" + "".join(f"{_cell(hint):>5}" for hint in row) for away, row in rows]
    heading = " " * 7 + "".join(f"{away:5}" for away in range(1, len(body) + 1))
    return "\n".join(["Rows: the side on roll. Columns: the points that the opponent needs.", heading, *body, _LEGEND])


def _cell(hint: Hint) -> str:
    cube = hint.cube
    if cube is None:
        return "-"
    return f"{'D' if cube.double else 'G' if cube.too_good else 'N'}/{'T' if cube.take else 'P'}"
