"""OpenGammon's OGID. White is seat 1."""

import re

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, CHECKERS, OPPONENT_BAR
from barpoint.engine.rules.position import LARGEST_CUBE, Position

from .gnubg_ids import board_from_counts, counts_by_side, is_crawford_game

OGID = re.compile(r"(?i:OGID) *[=:] *([\w:?]+)|(?<!\w)(\w{1,20}:\w{1,20}:[BWND?]\d[OTPN]:[\w:]*)", re.ASCII)

# The library would read a damaged score as 0, and a damaged length as money play.
_SCORE_FIELDS = re.compile(r"(\d{0,5}(:\d{0,5}(:(\d{1,5}([LC]|G\d{0,5})?)?(:\d{0,5}){0,2})?)?)?")
_ENDED = ("P", "G", "M", "F", "FF")


def read_ogid(text: str) -> Position:
    """The position is not checked. Money play gets the rules of a bare Position ID."""
    from gvformat import parse_ogid

    try:
        state = parse_ogid(text)
    except ValueError as error:
        raise InputError(f"this is not a valid OGID: {str(error)[:80]}") from error
    if not _SCORE_FIELDS.fullmatch(":".join(text.split(":")[6:])):
        raise InputError("the OGID's score or match length is damaged")
    if state.nrof_checkers != CHECKERS:
        raise InputError(f"the OGID is of a game with {state.nrof_checkers} checkers a side, not {CHECKERS}")
    if state.game_state in _ENDED or state.cube_action == "P":
        raise InputError("the OGID says that the game is over")
    if state.game_state in ("RG", "RM"):
        raise InputError("the OGID is of a resignation, and does not say of how much")
    # An OGID is seen by whoever acts next, and a position by the doubler.
    doubled = state.cube_action == "O"
    state = state.flipped() if doubled else state
    player, score = int(state.mover_is_white), [state.score_black, state.score_white]
    return Position(
        board=board_from_counts(*counts_by_side(state.board[1:BAR], state.board[BAR], state.board[OPPONENT_BAR])),
        dice=(max(state.die1, state.die2), min(state.die1, state.die2)) if state.die1 and not doubled else None,
        player=player,
        cube=state.cube_value,
        cube_owner={"player": player, "opponent": 1 - player}.get(state.cube_owner),
        doubled=doubled,
        match_length=state.match_length,
        score=(score[0], score[1]),
        crawford=is_crawford_game(state.crawford, state.match_length, score),
        jacoby=not state.match_length and state.cube_owner != "dead",
        cube_limit=state.cube_value if state.cube_owner == "dead" else LARGEST_CUBE,
    )
