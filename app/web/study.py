"""The study screen's position: reads it, and applies the changes made in its form."""

from dataclasses import replace
from typing import Any

from msgspec import field

from barpoint.analysis.wording import dice_text
from barpoint.app.reports.board_svg import board_svg
from barpoint.data import FARTHEST_AWAY
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import LONGEST_MATCH, Position, check_score_is_in_table
from barpoint.engine.rules.turn import turned
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.ids.overrides import Overrides, read_pair
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.ids.xgid import xgid

from .answers import full_id
from .reading import PageRequest


class Changes(PageRequest):
    """What was changed in the form; None keeps what the position says."""

    dice: str | None = None
    cube: int | None = None
    owner: str | None = None
    length: float | None = None
    score: str | None = None
    crawford: bool | None = None
    jacoby: bool | None = None
    beavers: bool | None = None
    doubled: bool | None = None
    player: int | None = None


class PositionRequest(PageRequest):
    position: str
    changes: Changes = field(default_factory=Changes)


def position_view(request: PositionRequest) -> dict[str, Any]:
    position = read_position(request.position)
    if request.changes != Changes():
        position = _changed(position, request.changes)
    check_score_is_in_table(position)
    return {
        "id": full_id(position),
        "gnubg_id": gnubg_id(position),
        "xgid": xgid(position),
        "board": board_svg(position, position.player),
        "settings": {
            "player": position.player,
            "dice": dice_text(position),
            "cube": position.cube,
            "owner": {None: "centre", position.player: "me"}.get(position.cube_owner, "opponent"),
            "length": position.match_length,
            "score": f"{position.score[position.player]}-{position.score[1 - position.player]}",
            "crawford": position.crawford,
            "jacoby": position.jacoby,
            "beavers": position.beavers,
            "doubled": position.doubled,
        },
    }


def _changed(before: Position, changes: Changes) -> Position:
    position = replace(before, doubled=False, resignation=None)
    if changes.player == 1 - before.player:
        position = replace(position, board=turned(before.board), player=changes.player)
    needs_owner = (changes.cube or 1) > 1 and position.cube_owner is None
    position = Overrides(
        dice=read_dice(changes.dice) if changes.dice else None,
        no_dice=changes.dice == "" or bool(changes.doubled),
        cube=changes.cube,
        owner=changes.owner or ("me" if needs_owner else None),
        length=None if changes.length is None else _match_length(changes.length),
        score=None if changes.score is None else read_pair(changes.score or "0-0"),
        crawford=False,
        jacoby=changes.jacoby,
        beavers=changes.beavers,
    ).apply(position)
    position = replace(position, crawford=_is_crawford(before, position, changes.crawford))
    stays_doubled = before.doubled and not position.dice and position.may_double
    return replace(position, doubled=stays_doubled if changes.doubled is None else changes.doubled).check()


def _match_length(typed: float) -> int:
    if typed not in range(LONGEST_MATCH + 1):
        raise InputError(f"a match is a whole number of points up to {FARTHEST_AWAY}, or 0 for money; not {typed:g}")
    return int(typed)


def _is_crawford(before: Position, after: Position, asked: bool | None) -> bool:
    """Crawford stays as it was while a player is 1-away, and begins when one gets there."""

    def has_leader(position: Position) -> bool:
        return position.score.count(position.match_length - 1) == 1

    if asked is not None:
        return asked
    return has_leader(after) and (before.crawford if has_leader(before) else after.cube == 1)
