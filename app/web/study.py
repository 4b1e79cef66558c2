"""Answers the study page."""

from typing import Any

from barpoint.analysis.wording import advice, dice_text
from barpoint.app.reports.board_svg import Arrows, board_svg
from barpoint.engine.effort import MAX_PLIES
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.overrides import Overrides, read_pair
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.output.hint_json import hint_object
from barpoint.protocol.output.hint_text import describe_stakes

from .fields import field, number_field, optional_field

_PLAYS_SHOWN = 8


def study(engine: Engine, request: Any) -> dict[str, Any]:
    position = read_position(field(request, "position", str))
    position = _read_changes(optional_field(request, "changes", dict) or {}, position).apply(position)
    hint = engine.hint(position, number_field(request, "plies", MAX_PLIES), _PLAYS_SHOWN)
    boards = [board_svg(position, position.player, [Arrows(play.hops)]) for play in hint.plays]
    return {
        "hint": hint_object(hint),
        "advice": advice(hint),
        "stakes": describe_stakes(position),
        "xgid": xgid(position),
        "boards": boards or [board_svg(position, position.player)],
        "settings": {
            "dice": dice_text(hint),
            "cube": position.cube,
            "owner": {None: "centre", position.player: "me"}.get(position.cube_owner, "opponent"),
            "length": position.match_length,
            "score": f"{position.score[position.player]}-{position.score[1 - position.player]}",
            "crawford": position.crawford,
            "jacoby": position.jacoby,
            "beavers": position.beavers,
        },
    }


def _read_changes(changes: dict[str, Any], position: Position) -> Overrides:
    dice, score = (optional_field(changes, name, str) for name in ("dice", "score"))
    cube, length = (optional_field(changes, name, int) for name in ("cube", "length"))
    crawford, jacoby, beavers = (optional_field(changes, name, bool) for name in ("crawford", "jacoby", "beavers"))
    owner = optional_field(changes, "owner", str)
    if cube and cube > 1 and position.cube_owner is None:
        owner = owner or "me"
    if crawford is None and (score or length is not None):
        # The page shows the Crawford box, so a new score need not be refused for want of it.
        crawford = False
    return Overrides(
        dice=read_dice(dice) if dice else None,
        no_dice=dice == "",
        cube=cube,
        owner=owner,
        length=length,
        score=read_pair(score) if score else None,
        crawford=crawford,
        jacoby=jacoby,
        beavers=beavers,
    )
