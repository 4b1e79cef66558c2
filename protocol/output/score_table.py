"""The best play or the cube action for one board at every match score."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position
from barpoint.engine.search.confidence import TOO_CLOSE
from barpoint.protocol.notation import write_play

CUBE_LEGEND = "D double, N no double, G too good; /T take, /P pass; - dead cube. 1-away is post-Crawford."


def at_every_score(position: Position, farthest: int) -> Iterator[Position]:
    in_match = replace(position, doubled=False, resignation=None, match_length=farthest, crawford=False, jacoby=False)
    for own in reversed(range(farthest)):
        for opposing in reversed(range(farthest)):
            yield replace(in_match, score=(opposing, own) if position.player else (own, opposing))


def score_table(hints: list[Hint], named: Collection[bytes] = ()) -> str:
    """Each play that leads to one of the `named` boards gets a table of what it loses."""
    plays = list(dict.fromkeys(_best_play(hint) for hint in hints if hint.position.dice))
    cells = [letter(plays.index(_best_play(hint))) if plays else cube_cell(hint) for hint in hints]
    unsure = [hint.confidence is not None and hint.confidence < TOO_CLOSE for hint in hints]
    key = [*(f"{letter(number)}: {play}" for number, play in enumerate(plays)), "1-away is post-Crawford."]
    lines = [
        "Rows: the side on roll. Columns: the points that the opponent needs.",
        *_grid(hints, [cell + "?" * doubt for cell, doubt in zip(cells, unsure, strict=True)], 5),
        *(key if plays else [CUBE_LEGEND]),
        *["? too close to call."] * any(unsure),
    ]
    for board, path in ((play.board, play.path) for play in hints[0].plays if play.board in named):
        losses = [f"{hint.loss_of(play):.3f}" for hint in hints for play in hint.plays if play.board == board]
        lines += ["", f"What {write_play(path)} loses:", *_grid(hints, losses, 7)]
    return "\n".join(lines)


def _grid(hints: list[Hint], cells: list[str], width: int) -> list[str]:
    aways = range(1, hints[0].position.match_length + 1)
    rows = [cells[first : first + len(aways)] for first in range(0, len(cells), len(aways))]
    body = [f"{away:2}-away" + "".join(cell.rjust(width) for cell in row) for away, row in enumerate(rows, 1)]
    return [" " * 7 + "".join(f"{away:{width}}" for away in aways), *body]


def letter(number: int) -> str:
    return chr(ord("A") + number)


def _best_play(hint: Hint) -> str:
    return write_play(hint.plays[0].path) if hint.plays else "no legal play"


def cube_cell(hint: Hint) -> str:
    cube = hint.cube
    if cube is None:
        return "-"
    return f"{'D' if cube.double else 'G' if cube.too_good else 'N'}/{'T' if cube.take else 'P'}"
