"""The steps of a game, whoever takes them. Whether one is allowed is for the caller to check."""

from dataclasses import replace

from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.game import Act, Action, Game
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.diagram import plural

from .layout import position_class
from .record import Kind
from .session import Session
from .table import RESULTS, Phase, Table


def open_game(session: Session, replacing: bool = False) -> None:
    """At the current score."""
    dice = _opening_roll(session)
    table, opener = session.table, int(dice[1] > dice[0])
    before, crawford = table.position, session.next_is_crawford
    if crawford is None:
        crawford = table.with_next_crawford().position.crawford
    rules = Position(
        match_length=before.match_length,
        score=before.score,
        crawford=crawford and session.has_crawford_rule,
        jacoby=before.jacoby and not before.match_length,
        cube_limit=before.cube_limit,
    )
    session.table = Table.of(rules, table.games_played)
    session.record.begin_game(session.table, replacing)
    _set_dice(session, opener, dice)


def _opening_roll(session: Session) -> Dice:
    while True:
        first, second = session.roll_dice(Position().board, None)
        session.announce(f"{session.names[0]} rolls {first}, {session.names[1]} rolls {second}.")
        if first != second:
            return first, second
        session.last_roll = None


def roll(session: Session) -> None:
    table = session.table
    _set_dice(session, table.turn, session.roll_dice(table.position.board, table.turn))


def _set_dice(session: Session, seat: int, dice: Dice) -> None:
    session.take_step(Kind.SET_DICE, seat, session.table.rolled(seat, (max(dice), min(dice))))
    if session.settings.display:
        session.show_board()


def roll_for_human(session: Session) -> None:
    """A blocked roll passes the turn by itself, and the settings may make other plays automatic."""
    session.question()
    roll(session)
    legal, settings = legal_plays(session), session.settings
    bears_off = settings.automatic_bearoff and position_class(session.table.position) == "Bearoff"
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
    first, second = session.table.dice
    if position_class(session.table.position) == "Contact":
        return None
    all_off = [0] * (4 if first == second else 2)
    plays = legal_plays(session).items()
    return next((play for play in plays if [hop.target for hop in hops_of(play[1])] == all_off), None)


def play_for(session: Session, board: bytes, path: int) -> None:
    """A play that the user did not type, and so is told of."""
    name = session.names[session.table.turn]
    session.announce(f"{name} moves {write_play(path)}." if path else f"{name} cannot move.")
    play(session, board, path)


def play(session: Session, board: bytes, path: int) -> None:
    game = Game(session.question())
    game.play(board, path)
    mover = game.start.player
    after = session.table.resumed(1 - mover, board=board, player=1 - mover, dice=None)
    if game.winner is not None:
        after = after.won(game.winner, game.points, Phase.OVER)
    _end_turn(session, Kind.MOVE, mover, after, game.actions[0])


def double(session: Session) -> None:
    table = session.table
    _act_on_cube(session, Kind.DOUBLE, Act.DOUBLE, table.resumed(1 - table.turn, doubled=True), "doubles")


def beaver(session: Session) -> None:
    news = f"accepts and immediately redoubles to {4 * session.table.position.cube}"
    _act_on_cube(session, Kind.DOUBLE, Act.BEAVER, session.table.beavered(), news)


def take(session: Session) -> None:
    doubler, cube = session.table.position.player, 2 * session.table.position.cube
    after = session.table.resumed(doubler, cube=cube, cube_owner=1 - doubler, doubled=False)
    _act_on_cube(session, Kind.TAKE, Act.TAKE, after, f"accepts the cube at {cube}")


def drop(session: Session) -> None:
    table, cube = session.table, session.table.position.cube
    after = table.resumed(table.turn, doubled=False).won(1 - table.turn, cube, Phase.DROPPED)
    _act_on_cube(session, Kind.DROP, Act.PASS, after, f"refuses the cube and gives up {plural(cube, 'point')}")


def _act_on_cube(session: Session, kind: Kind, act: Act, after: Table, news: str) -> None:
    table = session.table
    action = None if table.beavers else Action(session.question(), act)
    session.announce(f"{session.names[table.turn]} {news}.")
    _end_turn(session, kind, table.turn, after, action)
    if kind != Kind.DOUBLE:
        session.last_roll = None


def offer_resignation(session: Session, size: int) -> None:
    table = session.table
    session.announce(f"{session.names[table.turn]} offers to resign a {RESULTS[size]}.")
    session.table, session.turn_has_ended = replace(table, resignation=size, turn=1 - table.turn), True


def decline_resignation(session: Session) -> None:
    table = session.table
    session.announce(f"{session.names[table.turn]} declines the {RESULTS[table.resignation]}.")
    session.table = replace(table, resignation=0, declined=table.resignation, turn=1 - table.turn)
    session.turn_has_ended = True


def accept_resignation(session: Session) -> None:
    table = session.table
    session.announce(f"{session.names[table.turn]} accepts and wins a {RESULTS[table.resignation]}.")
    after = table.won(table.turn, table.position.cube * table.resignation, Phase.RESIGNED)
    _end_turn(session, Kind.RESIGN, 1 - table.turn, after)


def _end_turn(session: Session, kind: Kind, seat: int, after: Table, action: Action | None = None) -> None:
    session.take_step(kind, seat, after, action)
    session.turn_has_ended = True
