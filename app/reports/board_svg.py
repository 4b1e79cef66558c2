"""The board as SVG, for the HTML report, the web page and `show`. Colours are in board.css."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from barpoint.engine.rules.board import BAR, OFF, OPPONENT_BAR, OPPONENT_OFF
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.notation import read_steps, write_play
from barpoint.protocol.output.diagram import pip_counts
from barpoint.protocol.output.hint_text import describe_stakes
from barpoint.protocol.saving import begins_with

from .templating import render

is_diagram_file = begins_with(rb'<svg class="board" xmlns=[^>]*aria-label="Backgammon board')

_HEIGHT = 600
_EDGE = 26
_LEFT = 64
_POINT_WIDTH = 50
_BAR_X = _LEFT + 6.5 * _POINT_WIDTH
_TRAY_X = _LEFT + 13 * _POINT_WIDTH + 34
_CHECKER = 47
_STACK, _BAR_STACK = 5, 4
_PIPS = {1: [(0, 0)], 2: [(-1, 1), (1, -1)], 4: [(-1, 1), (1, -1), (-1, -1), (1, 1)]}
_PIPS |= {3: _PIPS[2] + _PIPS[1], 5: _PIPS[4] + _PIPS[1], 6: [*_PIPS[4], (-1, 0), (1, 0)]}


class _Checker(NamedTuple):
    x: float
    y: float
    seat: int
    label: int  # the size of a stack too tall to draw, else 0


@dataclass(frozen=True)
class Arrows:
    """A play, drawn as it is written: an arrow for each checker, which stops on its way only to hit."""

    path: int
    style: str = "best"  # or "played"


def board_svg(
    position: Position,
    viewer: int,
    arrows: Sequence[Arrows] = (),
    *,
    moved: Position | None = None,
    dice_used: Sequence[int] = (),
    clickable: bool = False,
    numbered_for: int | None = None,
    caption: Sequence[str] = (),
) -> Markup:
    """`viewer` sits at the bottom. Arrows are plays of `position`; the checkers are those of `moved`, if given.

    Points have the viewer's numbers, unless `numbered_for` names the other seat. With a caption, of two lines, the
    SVG is a file that stands alone.
    """
    shown = moved or position
    cells = shown.seen_by(viewer).tolist()
    pips = pip_counts(shown)[:: 1 if shown.player == viewer else -1]
    dice = list(position.dice or ())
    dice *= 2 if dice_used and dice[0] == dice[1] else 1
    holder = position.decider if position.doubled else shown.cube_owner
    return render(
        "board.svg",
        points=[(point, *_place(point)) for point in range(1, BAR)],
        numbered_from_top=numbered_for == 1 - viewer,
        bar_x=_BAR_X,
        tray_x=_TRAY_X,
        checkers=list(_checkers(cells, viewer)),
        trays=[(viewer, cells[OFF], False), (1 - viewer, -cells[OPPONENT_OFF], True)],
        pips=pips,
        dice=[(_PIPS[die], dice[: at + 1].count(die) <= list(dice_used).count(die)) for at, die in enumerate(dice)],
        dice_x=_BAR_X + (175 if position.player == viewer else -175),
        roller=position.player,
        cube=None if shown.crawford or shown.cube_limit == 1 else shown.cube * (1 + position.doubled),
        cube_x=_BAR_X + (175 if holder == viewer else -175) if position.doubled else 32,
        cube_y=300 if holder is None or position.doubled else 545 if holder == viewer else 55,
        arrows=[(each.style, shape) for each in arrows for shape in _arrow_shapes(position, viewer, each)],
        clickable=clickable,
        caption=caption,
    )


def diagram_file(position: Position, paths: Sequence[int] = ()) -> str:
    """The arrows of the first of the plays are blue, and those of a second orange."""
    if position.resignation:
        question = "A resignation is on offer"
    elif position.dice:
        question = "{}{} to play".format(*position.dice)
    else:
        question = "Take or pass? For the doubler" if position.doubled else "On roll"
    caption = [f"{question}: {describe_stakes(position)}", xgid(position)]
    arrows = [Arrows(path, style) for path, style in zip(paths, ("best", "played"), strict=False)]
    return str(board_svg(position, position.decider, arrows[::-1], caption=caption))


def _place(point: int) -> tuple[float, bool]:
    """The centre line of one of the viewer's points, and whether it hangs from the top."""
    column = point - 13 if point > 12 else 12 - point
    return _LEFT + (column + (column > 5) + 0.5) * _POINT_WIDTH, point > 12


def _spot(column: int, height: int) -> tuple[float, float]:
    """Where the checker with `height` others under it sits, on a point or a bar of the viewer's board."""
    if column in (BAR, OPPONENT_BAR):
        return _BAR_X, _HEIGHT / 2 + (50 + min(height, _BAR_STACK - 1) * _CHECKER) * (1 if column == BAR else -1)
    x, top = _place(column)
    from_edge = _EDGE + (min(height, _STACK - 1) + 0.5) * _CHECKER
    return x, from_edge if top else _HEIGHT - from_edge


def _drawn(column: int, count: int) -> int:
    return min(count, _BAR_STACK if column in (BAR, OPPONENT_BAR) else _STACK)


def _checkers(cells: list[int], viewer: int) -> Iterator[_Checker]:
    for column, signed in enumerate(cells[: BAR + 1]):
        count = abs(signed)
        drawn = _drawn(column, count)
        for height in range(drawn):
            label = count if count > drawn == height + 1 else 0
            yield _Checker(*_spot(column, height), viewer if signed > 0 else 1 - viewer, label)


def _arrow_shapes(position: Position, viewer: int, arrows: Arrows) -> Iterator[str]:
    # Checkers leave from those that can be seen, so that several from one tall stack each get an arrow.
    stacks = [_drawn(point, max(count, 0)) for point, count in enumerate(position.points.tolist())]
    own = position.player == viewer
    for source, target in read_steps(write_play(arrows.path)):
        stacks[source] -= 1
        start = _spot(source if own else BAR - source, stacks[source])
        if target:
            end = _spot(target if own else BAR - target, stacks[target])
            stacks[target] = _drawn(target, stacks[target] + 1)
        else:
            end = _TRAY_X, start[1]
        # The two plays of a diagram often share a hop, so each keeps to its own side of the line.
        yield _arrow(start, end, sideways=7 if arrows.style == "played" else -2)


def _arrow(start: tuple[float, float], end: tuple[float, float], sideways: float) -> str:
    length = math.dist(start, end)
    along = complex(end[0] - start[0], end[1] - start[1]) / length
    half = [(0, 3.5), (length - 22, 3.5), (length - 22, 11)]
    outline = [*half, (length - 2, 0), *((x, -y) for x, y in reversed(half))]
    corners = (complex(*start) + along * complex(x, y + sideways) for x, y in outline)
    return " ".join(f"{corner.real:.0f},{corner.imag:.0f}" for corner in corners)
