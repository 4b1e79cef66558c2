"""OpenGammon's OGID. White is seat 1, and moves from place 0, its bar, towards place 25, which is Black's."""

import re

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, CHECKERS
from barpoint.engine.rules.position import LARGEST_CUBE, Position

from .gnubg_ids import board_from_counts, is_crawford_game

OGID = re.compile(r"(?i:OGID) *[=:] *([\w:?]+)|(?<!\w)(\w{1,20}:\w{1,20}:[BWND?]\d[OTPN](?::[\w:]*|\b))", re.ASCII)

# A checker is a digit in base 36, and `q` one that has been borne off. It may end after the cube, or after the turn.
_FIELDS = re.compile(
    r"(?P<white>[0-9a-oq]*):(?P<black>[1-9a-q]*):(?P<owner>[BWND?])(?P<turns>[0-6])(?P<action>[OTPN])"
    r"(?::(?P<dice>[1-6]{2})?:(?P<acted>[WB])(?::(?P<state>[A-Z]*)(?::(?P<rest>.*))?)?)?"
)
_SCORE_FIELDS = re.compile(
    r"(?P<white>\d{0,5})(?::(?P<black>\d{0,5})(?::(?:(?P<length>\d{1,5})(?P<mark>[LC]|G\d{0,5})?)?"
    r"(?::\d{0,5}(?::(?P<checkers>\d{0,5}))?)?)?)?"
)
_SEATS = {"B": 0, "W": 1}
_ENDED, _RESIGNED = ("P", "G", "M", "F", "FF"), ("RG", "RM")


def read_ogid(text: str) -> Position:
    """The position is not checked. Money play gets the rules of a bare Position ID."""
    if not (fields := _FIELDS.fullmatch(text)):
        raise InputError("this is not a valid OGID: its checkers, cube, dice or turn are damaged")
    if not (standing := _SCORE_FIELDS.fullmatch(fields["rest"] or "")):
        raise InputError("the OGID's score or match length is damaged")
    if (checkers := int(standing["checkers"] or CHECKERS)) != CHECKERS:
        raise InputError(f"the OGID is of a game with {checkers} checkers a side, not {CHECKERS}")
    if fields["state"] in _ENDED or fields["action"] == "P":
        raise InputError("the OGID says that the game is over")
    if fields["state"] in _RESIGNED:
        raise InputError("the OGID is of a resignation, and does not say of how much")

    doubled = fields["action"] == "O" or (fields["state"], fields["action"], fields["dice"]) == ("D", "N", None)
    # It names the player who has just acted, except before the first roll, when White is to begin.
    is_unopened = fields["state"] in (None, "IW") and not fields["dice"]
    next_to_act = 1 if is_unopened else 1 - _SEATS[fields["acted"]]
    player = 1 - next_to_act if doubled else next_to_act
    points = [int(place, 36) for place in fields["black"]], [BAR - int(place, 36) for place in fields["white"]]
    own, opposing = ([points[seat].count(point) for point in range(1, BAR + 1)] for seat in (player, 1 - player))
    dice = sorted(map(int, fields["dice"] or ""))
    cube, is_dead, length = 1 << int(fields["turns"]), fields["owner"] == "D", int(standing["length"] or 0)
    score = [int(standing["black"] or 0), int(standing["white"] or 0)]
    return Position(
        board=board_from_counts(own, opposing),
        dice=(dice[1], dice[0]) if dice and not doubled else None,
        player=player,
        cube=cube,
        cube_owner=_SEATS.get(fields["owner"]),
        doubled=doubled,
        match_length=length,
        score=(score[0], score[1]),
        crawford=is_crawford_game(standing["mark"] == "C", length, score),
        jacoby=not length and not is_dead,
        cube_limit=cube if is_dead else LARGEST_CUBE,
    )
