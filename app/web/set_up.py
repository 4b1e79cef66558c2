"""Setting up a position by hand. The draft is an XGID, which need not be a possible position yet."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta

from barpoint.app.reports.board_svg import board_svg
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, OPPONENT_BAR, OPPONENT_OFF, START, Boards, make_board
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.xgid import read_xgid, xgid

from .reading import PageRequest

_TOP_BAR = 26
_SEATS = {"black": 0, "white": 1}


class SetUpRequest(PageRequest):
    draft: str
    tool: Literal["look", "clear", "start", "white", "black", "remove"] = "look"
    point: Annotated[int, Meta(ge=0, le=_TOP_BAR)] = 0  # as the board numbers its spots; 0 is the tray


def set_up(request: SetUpRequest) -> dict[str, Any]:
    position = read_xgid(request.draft.removeprefix("XGID="))
    draft = replace(position, board=_edited(position, request).tobytes())
    return {"draft": xgid(draft), "board": board_svg(draft, draft.player, clickable=True)}


def _edited(position: Position, request: SetUpRequest) -> Boards:
    if request.tool in ("clear", "start"):
        return START if request.tool == "start" else make_board({}, {})
    board = position.points.copy()
    if request.tool == "look" or not request.point:
        return board
    if request.tool == "remove":
        _lift(board, request.point % _TOP_BAR)
        return board
    is_bottom = _SEATS[request.tool] == position.player
    sign, tray, bar = (1, OFF, BAR) if is_bottom else (-1, OPPONENT_OFF, OPPONENT_BAR)
    if not board[tray]:
        raise InputError(f"all {CHECKERS} {request.tool} checkers are on the board; remove one first")
    column = bar if request.point >= BAR else request.point
    while board[column] * sign < 0:
        _lift(board, column)
    board[column] += sign
    board[tray] -= sign
    return board


def _lift(board: Boards, column: int) -> None:
    if board[column]:
        sign, tray = (1, OFF) if board[column] > 0 else (-1, OPPONENT_OFF)
        board[column] -= sign
        board[tray] += sign
