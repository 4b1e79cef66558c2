"""The steps of a game, whoever takes them. The rules make each, and the shell says what happened."""

from dataclasses import replace

from barpoint.engine.rules import events
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.words import GAME_SIZES, plural

from .layout import position_class
from .session import Session
from .state import MatchState


def open_game(session: Session, replacing: bool = False) -> None:
    """Begins a game at the current score."""
    dice = _opening_roll(session)
    state, opener = session.state, int(dice[1] > dice[0])
    before, crawford = state.position, session.next_is_crawford
    if crawford is None:
        crawford = state.with_next_crawford().position.crawford
    rules = Position(
        session.variation.board,
        match_length=before.match_length,
        score=before.score,
        crawford=crawford and session.has_crawford_rule,
        jacoby=before.jacoby and not before.match_length,
        cube_limit=before.cube_limit,
    )
    session.state = MatchState.of(rules, state.games_played)
    session.cursor.begin_game(session.position, session.variation, replacing)
    _set_dice(session, opener, dice)


def _opening_roll(session: Session) -> Dice:
    while True:
        first, second = session.roll_dice(session.variation.board, None)
        session.announce(f"{session.names[0]} rolls {first}, {session.names[1]} rolls {second}.")
        if first != second:
            return first, second
        session.last_roll = None


def roll(session: Session) -> None:
    state = session.state
    _set_dice(session, state.turn, session.roll_dice(state.position.board, state.turn))


def _set_dice(session: Session, seat: int, dice: Dice) -> None:
    record_roll(session, seat, (max(dice), min(dice)))
    if session.settings.display:
        session.show_board()


def record_roll(session: Session, seat: int, dice: Dice) -> None:
    """Records these dice in place of any dice or double that there were."""
    session.record(events.roll(session.position.with_on_roll(seat), dice))
    session.state = replace(session.state, low_die_first=dice[0] < dice[1])


def roll_for_human(session: Session) -> None:
    """A blocked roll passes the turn by itself, and the settings may make other plays automatic."""
    session.question()
    roll(session)
    legal, settings = legal_plays(session), session.settings
    bears_off = settings.automatic_bearoff and position_class(session.state.position) == "Bearoff"
    if len(legal) == 1 and (0 in legal.values() or settings.automatic_move or bears_off):
        play_for(session, *legal.popitem())
    elif settings.automatic_bearoff and (full := full_bearoff(session)):
        play_for(session, *full)


def legal_plays(session: Session) -> dict[bytes, int]:
    position = session.question()
    assert position.dice
    return dict(legal_results(position.board, position.dice))


def full_bearoff(session: Session) -> tuple[bytes, int] | None:
    """The play, in a race, with which every die takes a checker off."""
    first, second = session.state.dice
    if position_class(session.state.position) == "Contact":
        return None
    all_off = [0] * (4 if first == second else 2)
    plays = legal_plays(session).items()
    return next((play for play in plays if [hop.target for hop in hops_of(play[1])] == all_off), None)


def play_for(session: Session, board: bytes, path: int) -> None:
    """A play that the user did not type, and so is told of."""
    name = session.names[session.state.turn]
    session.announce(f"{name} moves {write_play(path)}." if path else f"{name} cannot move.")
    play(session, board, path)


def play(session: Session, board: bytes, path: int) -> None:
    _end_turn(session, events.play(session.question(), board, path))


def act_on_cube(session: Session, act: Act) -> None:
    event, cube = events.act_on_cube(session.question(), act), session.state.position.cube
    news = {
        Act.DOUBLE: "doubles",
        Act.BEAVER: f"accepts and immediately redoubles to {4 * cube}",
        Act.TAKE: f"accepts the cube at {2 * cube}",
        Act.PASS: f"refuses the cube and gives up {plural(cube, 'point')}",
    }
    session.announce(f"{session.names[event.seat]} {news[act]}.")
    _end_turn(session, event)
    if act in (Act.TAKE, Act.PASS):
        session.last_roll = None


def offer_resignation(session: Session, size: int) -> None:
    state = session.state
    session.announce(f"{session.names[state.turn]} offers to resign a {GAME_SIZES[size]}.")
    session.state, session.turn_has_ended = replace(state, resignation=size, turn=1 - state.turn), True


def decline_resignation(session: Session) -> None:
    state = session.state
    session.announce(f"{session.names[state.turn]} declines the {GAME_SIZES[state.resignation]}.")
    session.state = replace(state, resignation=0, declined=state.resignation, turn=1 - state.turn)
    session.turn_has_ended = True


def accept_resignation(session: Session) -> None:
    state = session.state
    session.announce(f"{session.names[state.turn]} accepts and wins a {GAME_SIZES[state.resignation]}.")
    _end_turn(session, events.resign(session.position, 1 - state.turn, state.resignation))


def _end_turn(session: Session, event: Event) -> None:
    session.record(event)
    session.turn_has_ended = True
