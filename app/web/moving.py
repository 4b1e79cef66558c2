"""A play that a person makes on the board, a checker at a time. Moves are written `SOURCE/TARGET`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from barpoint.app.reports.board_svg import board_svg
from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.partial_play import PartialPlay
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import turned


def partial_play(position: Position, moves: Sequence[str]) -> PartialPlay:
    if not position.dice:
        raise InputError("the dice have not been rolled")
    partial = PartialPlay.begin(position.board, position.dice)
    for move in moves:
        onward = {f"{source}/{target}": step for (source, target), step in partial.moves().items()}
        if move not in onward:
            raise InputError(f"{move[:10]} is not a legal move here")
        partial = onward[move]
    return partial


def finished_play(position: Position, moves: Sequence[str]) -> Action:
    partial = partial_play(position, moves)
    if not partial.complete:
        raise InputError("the play is not complete")
    return Action(position, Act.PLAY, turned(partial.board), partial.legal[turned(partial.board)])


def moving_view(position: Position, moves: Sequence[str]) -> dict[str, Any]:
    partial = partial_play(position, moves)
    moved = replace(position, board=partial.board)
    roll = "{}{}".format(*position.dice or ())
    if not partial.complete:
        status = f"You have {roll} to play. Click or drag a checker."
    else:
        status = "Confirm your play, or undo it." if partial.hops else f"You cannot play {roll}."
    return {
        "board": board_svg(position, position.player, moved=moved, dice_used=partial.dice_used, clickable=True),
        "status": status,
        "seat": position.player,
        "moves": list(partial.moves()),
        "buttons": ([["play", "Done"]] if partial.complete else []) + ([["undo", "Undo"]] if partial.hops else []),
    }
