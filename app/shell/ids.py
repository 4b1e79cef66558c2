"""Commands that load IDs. As in gnubg, each is a series of set-up commands, which goes on if one of them fails."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import START
from barpoint.engine.rules.position import LARGEST_CUBE, LONGEST_MATCH, Position
from barpoint.protocol.ids.gnubg_ids import (
    MATCH_ID_LENGTH,
    POSITION_ID_LENGTH,
    MatchFields,
    match_id,
    position_id,
    read_match_fields,
)
from barpoint.protocol.ids.id_line import tidy
from barpoint.protocol.ids.xgid import board_letters, read_xgid

from . import setup
from .commands import Call, Commands
from .refusals import Complaint, Refusal
from .session import Session
from .state import MatchState, Phase

commands = Commands()

_BASE64 = re.compile(r"[A-Za-z0-9+/]+")
_XGID = re.compile(r"(?<![-A-Za-z])([-A-Za-z]{26})((?::-?\w+){9})", re.ASCII)
_SWAP_QUESTION = (
    "This position has player on roll appearing on top. \nSwap players so the player on roll appears on the bottom?"
)


@commands.add("Set the position from a GNUBG ID, either half of one, or an XGID", "set gnubgid", "set xgid")
def _set_ids(session: Session, call: Call) -> None:
    text = tidy(call.text)
    if found := _XGID.search(text):
        _load_xgid(session, *found.groups())
        return
    runs = _BASE64.findall(text)
    board, match = (next((run for run in runs if len(run) == n), "") for n in (POSITION_ID_LENGTH, MATCH_ID_LENGTH))
    if text.count(":") > 3 or not (board or match):
        raise Complaint("No valid IDs found" if call.keyword == "gnubgid" else f"Not a valid XGID '{text}'")
    for damaged in (run for run in runs if len(run) > 8 and run not in (board, match) and not (board and match)):
        session.say(f"Warning: `{damaged}' is left out, as it has the length of neither ID.")
    with session.terminal.reporting():
        if match:
            _load_match_id(session, match)
        elif not session.cursor.games:
            _begin_record(session, session.state.position)
    with session.terminal.reporting():
        if board:
            setup.set_board(session, [board])
    session.say(f"Setting GNUbg ID {board}:{match}")


def _load_xgid(session: Session, letters: str, fields: str) -> None:
    try:
        position = read_xgid(board_letters(START) + fields)
        replace(position, doubled=False, crawford=False, cube_limit=LARGEST_CUBE).check()
    except InputError as error:
        raise Complaint(f"Not a valid XGID '{letters}{fields}' ({error})") from error
    if not position.match_length:
        session.settings.beavers = 3 * position.beavers
    says_crawford = position.match_length > 0 and fields.split(":")[-3] == "1"
    _load_fields(session, read_match_fields(match_id(replace(position, crawford=says_crawford))))
    with session.terminal.reporting():
        try:
            board = read_xgid(letters + fields).board
        except InputError as error:
            raise Refusal(f"Illegal position. ({error})") from error
        setup.set_board(session, [position_id(board)])
    if position.player == 0 and session.confirms(_SWAP_QUESTION):
        setup.swap_players(session)


@commands.add("Set the dice, cube and score from a Match ID", "set matchid")
def _set_match_id(session: Session, call: Call) -> None:
    if not call.words:
        raise Refusal("You must specify a match ID (see `help set matchid').")
    _load_match_id(session, call.word[:MATCH_ID_LENGTH].ljust(MATCH_ID_LENGTH, "A"))


def _load_match_id(session: Session, text: str) -> None:
    illegal = Refusal(f"Illegal match ID '{text}'")
    try:
        fields = read_match_fields(text)
    except InputError as error:
        raise illegal from error
    length = fields.length
    fits = max(fields.score_0, fields.score_1) <= length <= LONGEST_MATCH if length else not fields.crawford
    if not fits or max(fields.die_1, fields.die_2) > 6:
        raise illegal
    _load_fields(session, fields)


def _load_fields(session: Session, fields: MatchFields) -> None:
    """Starts a new record. The Position ID is kept, so another player on roll gets the other side's checkers."""
    if fields.doubled:
        session.say("SetMatchID cannot handle positions where a double has been offered.")
        session.say("Stepping back to the offering of the cube.")
        fields = fields._replace(player=1 - fields.decider, decider=1 - fields.decider)
    kept_board = session.state.position.board if session.state.phase == Phase.PLAYING else None
    length, score = fields.length, (fields.score_0, fields.score_1)
    crawford = bool(fields.crawford) and length > 1 and length - 1 in score
    rules = Position(player=fields.player, match_length=length, score=score, crawford=crawford)
    _begin_record(session, replace(rules, board=session.settings.variation.board, jacoby=not fields.no_jacoby))
    session.state = replace(
        session.state, phase=Phase(fields.state), turn=fields.decider, resignation=fields.resignation
    )
    reporting = session.terminal.reporting
    with reporting():
        if fields.die_1:
            setup.set_dice(session, f"{fields.die_1} {fields.die_2}")
    if fields.owner < 2:
        setup.give_cube(session, fields.owner)
    with reporting():
        if fields.cube:
            setup.set_cube_value(session, 1 << fields.cube)
    with reporting():
        if kept_board:
            setup.set_board(session, [position_id(kept_board)])
    session.show_board()


def _begin_record(session: Session, position: Position) -> None:
    session.clear_match()
    session.state = MatchState.of(replace(position, cube_limit=session.settings.cube_limit))
    session.cursor.begin_game(session.position, session.variation, replacing=False)
