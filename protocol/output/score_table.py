"""The best play or the cube action for one board at every match score."""

from collections.abc import Collection, Sequence
from typing import TypeVar

from barpoint.engine.hints import TOO_CLOSE, Hint
from barpoint.engine.rules.position import Position
from barpoint.protocol.notation import write_play

CUBE_LEGEND = "D double, N no double, G too good; /T take, /P pass; - dead cube."
CRAWFORD = "Cr"

_Cell = TypeVar("_Cell")


def by_score(hints: Sequence[Hint], cells: Sequence[_Cell]) -> dict[str, list[_Cell | None]]:
    """Rows by their headings, which head the columns too. A score that cannot occur has None."""

    def heading(position: Position, seat: int) -> str:
        return CRAWFORD if position.crawford and position.away(seat) == 1 else str(position.away(seat))

    positions = [hint.position for hint in hints]
    found = {
        (heading(position, position.player), heading(position, 1 - position.player)): cell
        for position, cell in zip(positions, cells, strict=True)
    }
    headings = sorted({row for row, _ in found}, key=lambda text: 1.5 if text == CRAWFORD else int(text))
    return {row: [found.get((row, column)) for column in headings] for row in headings}


def one_away_legend(hints: Sequence[Hint]) -> str:
    has_crawford = any(hint.position.crawford for hint in hints)
    return f"1-away is post-Crawford{f', and {CRAWFORD} is 1-away in the Crawford game' if has_crawford else ''}."


def score_table(hints: list[Hint], named: Collection[bytes] = ()) -> str:
    """Each play that leads to one of the `named` boards gets a table of what it loses."""
    plays = list(dict.fromkeys(_best_play(hint) for hint in hints if hint.position.dice))
    cells = [letter(plays.index(_best_play(hint))) if plays else cube_cell(hint) for hint in hints]
    unsure = [hint.confidence is not None and hint.confidence < TOO_CLOSE for hint in hints]
    key = [*(f"{letter(number)}: {play}" for number, play in enumerate(plays)), one_away_legend(hints)]
    lines = [
        "Rows: the side on roll. Columns: the points that the opponent needs.",
        *_grid(hints, [f"{cell}?" if doubt else cell for cell, doubt in zip(cells, unsure, strict=True)], 5),
        *(key if plays else [f"{CUBE_LEGEND} {one_away_legend(hints)}"]),
        *(["? too close to call."] if any(unsure) else []),
    ]
    for board, path in ((play.board, play.path) for play in hints[0].plays if play.board in named):
        losses = [f"{hint.loss_of(play):.3f}" for hint in hints for play in hint.plays if play.board == board]
        lines += ["", f"What {write_play(path)} loses:", *_grid(hints, losses, 7)]
    return "\n".join(lines)


def _grid(hints: list[Hint], cells: list[str], width: int) -> list[str]:
    rows = by_score(hints, cells)
    lines = [" " * 7 + "".join(heading.rjust(width) for heading in rows)]
    for heading, row in rows.items():
        label = heading if heading == CRAWFORD else f"{heading}-away"
        lines.append(label.rjust(7) + "".join((cell or "").rjust(width) for cell in row))
    return lines


def letter(number: int) -> str:
    return chr(ord("A") + number)


def _best_play(hint: Hint) -> str:
    return write_play(hint.plays[0].path) if hint.plays else "no legal play"


def cube_cell(hint: Hint) -> str:
    cube = hint.cube
    if cube is None:
        return "-"
    return f"{'D' if cube.double else 'G' if cube.too_good else 'N'}/{'T' if cube.take else 'P'}"
