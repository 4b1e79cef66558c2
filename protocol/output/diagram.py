"""The board as gnubg draws it in a terminal. Player 0 is O, at the top; player 1 is X."""

from barpoint.engine.rules.board import BAR, OFF, OPPONENT_BAR, OPPONENT_OFF, flip, pips
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import match_id, position_id

from .words import plural

_HIGH_POINTS = " +13-14-15-16-17-18------19-20-21-22-23-24-+"
_LOW_POINTS = " +12-11-10--9--8--7-------6--5--4--3--2--1-+"
_HEIGHT = 5


def pip_counts(position: Position) -> tuple[int, int]:
    """The player on roll's, then the opponent's."""
    return int(pips(position.points)), int(pips(flip(position.points)))


def draw_board(
    position: Position, names: tuple[str, str], shown_id: str = "", note: tuple[int, str] | None = None
) -> str:
    """The Match ID, and the note beside one seat, are the position's own unless they are given."""
    cells = position.seen_by(1).tolist()
    noted_seat, text = note or (position.decider, _turn_note(position))
    notes = [[plural(position.score[seat], "point"), text if seat == noted_seat else ""] for seat in (0, 1)]
    top_edge, bottom_edge = (_HIGH_POINTS, _LOW_POINTS) if position.player else (_LOW_POINTS, _HIGH_POINTS)
    top = _half(cells, range(13, 25), OPPONENT_BAR, OPPONENT_OFF, notes[0])
    bottom = _half(cells, range(12, 0, -1), BAR, OFF, notes[1])
    holder = None if position.doubled else position.cube_owner
    owned = [f" (Cube: {position.cube})" if seat == holder else "" for seat in (0, 1)]
    lines = [
        f" GNU Backgammon  Position ID: {position_id(position.board)}",
        f"                 Match ID   : {shown_id or match_id(position)}",
        f"{top_edge}     O: {names[0]}{owned[0]}",
        *top,
        f"{'^v'[position.player]}|{'':18}|BAR|{'':18}|     {_middle_note(position)}",
        *reversed(bottom),
        f"{bottom_edge}     X: {names[1]}{owned[1]}",
    ]
    return "\n".join(line.rstrip() for line in lines)


def _half(cells: list[int], points: range, bar: int, tray: int, notes: list[str]) -> list[str]:
    """Rows from the edge inwards."""
    rows = []
    for height in range(_HEIGHT):
        marks = [f" {_mark(cells[point], height)} " for point in points]
        off = "XO"[cells[tray] < 0] * len(range(height, abs(cells[tray]), _HEIGHT))
        note = notes[height] if height < len(notes) else ""
        rows.append(f" |{''.join(marks[:6])}| {_mark(cells[bar], height)} |{''.join(marks[6:])}| {off:3} {note}")
    return rows


def _mark(checkers: int, height: int) -> str:
    if abs(checkers) <= height:
        return " "
    return f"{abs(checkers):X}" if height == _HEIGHT - 1 < abs(checkers) - 1 else "XO"[checkers < 0]


def _turn_note(position: Position) -> str:
    if position.resignation:
        return f"Offered {plural(position.resignation.size * position.cube, 'point')} by resignation"
    if position.doubled:
        return f"Cube offered at {2 * position.cube}"
    return "Rolled {}{}".format(*position.dice) if position.dice else "On roll"


def _middle_note(position: Position) -> str:
    if position.doubled:
        return ""
    notes = [f"{plural(position.match_length, 'point')} match"] if position.match_length else []
    if position.crawford:
        notes.append("(Crawford game)")
    elif position.cube_owner is None and position.match_length != 1:
        notes.append(f"(Cube: {position.cube})")
    return " ".join(notes)
