"""Commands that set the checkers, dice, turn and cube of the game in progress."""

import re
from dataclasses import replace
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules import events
from barpoint.engine.rules.board import BAR, CHECKERS, OFF, OPPONENT_OFF
from barpoint.engine.rules.events import SetUp
from barpoint.engine.rules.position import LARGEST_CUBE, Position
from barpoint.protocol.ids.gnubg_ids import POSITION_ID_LENGTH, board_from_counts, counts_by_side, read_position_id

from .commands import INTEGER, Call, Commands
from .refusals import Refusal
from .session import BOTH, Session
from .state import Phase
from .turns import record_roll

commands = Commands()

_CUBE_VALUES = [1 << power for power in range(LARGEST_CUBE.bit_length())]


def read_board(session: Session, words: list[str]) -> bytes:
    """A board from a Position ID, or `simple` and 26 numbers. As in gnubg, a side may have no checkers left."""
    first, *rest = words
    try:
        if first == "simple":
            cells = [int(word) for word in rest[: BAR + 1] if INTEGER.fullmatch(word)]
            if len(cells) <= BAR:
                raise Refusal(f"`simple' must be followed by 26 integers; found only {len(cells)}")
            board = board_from_counts(*counts_by_side(cells[1:BAR], cells[0], cells[BAR]))
        else:
            # gnubg reads past the end of a short ID as zeros, and leaves the rest of a long one, such as a Match ID.
            board = read_position_id(first[:POSITION_ID_LENGTH].ljust(POSITION_ID_LENGTH, "A"))
        position = Position(board)
        if CHECKERS not in (position.points[OFF], -position.points[OPPONENT_OFF]):
            position.check()
    except Refusal:
        raise
    except InputError as error:
        raise Refusal(f"Illegal position. ({error})") from error
    if first != "simple" and len(first) < POSITION_ID_LENGTH:
        session.say(f"Warning: a Position ID has {POSITION_ID_LENGTH} characters, and `{first}' has {len(first)}.")
    return board


@commands.add("Set the checkers from a Position ID, or `simple' and 26 numbers", "set board")
def _set_board(session: Session, call: Call) -> None:
    set_board(session, call.words)


def set_board(session: Session, words: list[str]) -> None:
    session.playing("There must be a game in progress to set the board.")
    if not words:
        raise Refusal("You must specify a position (see `help set board').")
    _set_up(session, SetUp.BOARD, board=read_board(session, words))
    session.show_board()


@commands.add("Set the dice", "set dice")
def _set_dice(session: Session, call: Call) -> None:
    set_dice(session, call.text)


def set_dice(session: Session, text: str) -> None:
    state = session.playing("There must be a game in progress to set the dice.")
    if not (found := re.match(r"([1-6])[-,\s]*([1-6])(?!\S)", text)):
        raise Refusal("You must specify two numbers from 1 to 6 for the dice.")
    record_roll(session, state.position.player, (int(found[1]), int(found[2])))
    session.say(f"The dice have been set to {found[1]} and {found[2]}.")


@commands.add("Put a player on roll", "set turn")
def _set_turn(session: Session, call: Call) -> str:
    state = session.playing("There must be a game in progress to set a player on roll.")
    if state.resignation:
        raise Refusal("Please resolve the resignation first.")
    if not call.words:
        raise Refusal("Which player do you want to set on roll?")
    if (seat := session.seat_named(call.word)) is None:
        raise Refusal(f"Unknown player `{call.word}' (see `help set turn').")
    if seat == BOTH:
        raise Refusal("You can't set both players on roll.")
    # gnubg turns the board by who was to act, so with a double pending the sides change checkers.
    board = replace(state.position, player=state.turn).seen_by(seat).tobytes()
    after = state.changed(board=board, player=seat, dice=None, doubled=False)
    session.state, session.turn_has_ended = replace(after, turn=seat), False
    return f"`{session.names[seat]}' is now on roll."


def _require_cube(session: Session) -> None:
    state = session.playing("There must be a game in progress to set the cube.")
    if state.position.crawford:
        raise Refusal("The cube is disabled during the Crawford game.")
    if not state.cube_in_use:
        raise Refusal("The cube is disabled (see `help set cube use').")


@commands.add("Set the cube's value", "set cube value")
def _set_cube_value(session: Session, call: Call) -> None:
    set_cube_value(session, int(call.word) if INTEGER.fullmatch(call.word) else 0)


def set_cube_value(session: Session, value: int) -> None:
    _require_cube(session)
    if value not in _CUBE_VALUES:
        raise Refusal("You must specify a legal cube value (see `help set cube value').")
    _set_up(session, SetUp.CUBE_VALUE, cube=value, doubled=False)
    session.say(f"The cube has been set to {value}.")


@commands.add("Give the cube to a player, or to neither", "set cube owner", "set cube center", "set cube centre")
def _set_cube_owner(session: Session, call: Call) -> str:
    _require_cube(session)
    if (owner := session.seat_named(call.word) if call.keyword == "owner" else BOTH) is None:
        raise Refusal("You must specify which player owns the cube (see `help set cube owner').")
    give_cube(session, None if owner == BOTH else owner)
    return "The cube has been centred." if owner == BOTH else f"{session.names[owner]} now owns the cube."


def give_cube(session: Session, owner: int | None) -> None:
    _set_up(session, SetUp.CUBE_OWNER, cube_owner=owner, doubled=False)


def _set_up(session: Session, kind: SetUp, **changes: Any) -> None:
    after = replace(session.state, position=session.position).changed(**changes).position
    session.record(events.set_up(kind, session.position, after))


@commands.add("Play with or without the cube", "set cube use")
def _set_cube_use(session: Session, call: Call) -> str:
    used = call.switch()
    limit = session.settings.cube_limit = LARGEST_CUBE if used else 1
    state = session.state = session.state.changed(cube_limit=limit)
    if state.phase == Phase.PLAYING and not used:
        session.state = state.changed(cube=1, cube_owner=None, doubled=False)
    return f"Use of the doubling cube is {'permitted' if used else 'disabled'}."


@commands.add("Exchange the players' seats", "swap players")
def _swap_players(session: Session, call: Call) -> None:
    swap_players(session)


def swap_players(session: Session) -> None:
    """Each player keeps their name, checkers, score and cube. Which seat is the computer's does not change."""
    session.names, session.state = session.names[::-1], session.state.mirrored()
    session.cursor.games = [game.mirrored() for game in session.cursor.games]
    if any(event.opinions for game in session.cursor.games for event in game.events):
        session.use_stored_analysis()
    session.details = replace(session.details, ratings=session.details.ratings[::-1])
    if session.state.position.match_length:
        session.state = session.state.changed(jacoby=False)
    session.show_board()
