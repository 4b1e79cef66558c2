"""Snowie's text form of a position: 40 fields between semicolons, all from the side on roll."""

import re

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position

from .gnubg_ids import board_from_counts, counts_by_side, is_crawford_game

SNOWIE = re.compile(r"(?<![\d;])((?:\d{1,5};){5}[^;]{0,200};[^;]{0,200};(?:-?\d{1,5};){20,}(?:\d\b)?)")

_FIELDS = 40
_NAMES_END = 7


def read_snowie(text: str) -> Position:
    """The position is not checked."""
    fields = text.removesuffix(";").split(";")
    if len(fields) != _FIELDS:
        raise InputError(f"a Snowie position has {_FIELDS} fields between semicolons; this one has {len(fields)}")
    length, jacoby, _, beavers, turn = map(int, fields[:5])
    crawford, own_score, opposing_score, cube, owner, opposing_bar, *points, own_bar, die_1, die_2 = map(
        int, fields[_NAMES_END:]
    )
    player = int(turn > 0)
    score = [opposing_score, own_score] if player else [own_score, opposing_score]
    return Position(
        board=board_from_counts(*counts_by_side(points, own_bar, opposing_bar)),
        dice=(max(die_1, die_2), min(die_1, die_2)) if die_1 or die_2 else None,
        player=player,
        cube=cube,
        cube_owner={1: player, -1: 1 - player}.get(owner),
        match_length=length,
        score=(score[0], score[1]),
        crawford=length > 0 and is_crawford_game(bool(crawford), length, score),
        jacoby=bool(jacoby) and not length,
        beavers=bool(beavers) or length > 0,
    )
