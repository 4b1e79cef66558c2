"""What happens without being asked for: the computer's turns, automatic rolls, and the next game."""

from dataclasses import replace

from barpoint.engine.hints import ResignationAnswer
from barpoint.engine.rules.position import Act, Decision, Resignation
from barpoint.protocol.evalcontext import EvalContext
from barpoint.protocol.output.words import GAME_SIZES, plural

from . import turns
from .layout import position_class
from .session import Session
from .state import Phase

_BARE_NETWORK = EvalContext(plies=0, cubeful=False)
# A smaller chance counts as none.
_NO_CHANCE = 1e-5


def carry_on(session: Session) -> None:
    """Plays on until a human has to act."""
    while session.turn_has_ended:
        session.turn_has_ended = False
        if session.state.phase > Phase.PLAYING:
            _finish_game(session)
        if session.state.phase != Phase.PLAYING:
            return
        state = session.state
        is_computer = state.turn in session.settings.computer_seats
        if session.settings.display or not is_computer:
            session.show_board()
        if is_computer:
            computer_turn(session)
        elif session.settings.automatic_roll and not state.resignation and state.position.decision == Decision.ROLL:
            turns.roll_for_human(session)


def _finish_game(session: Session) -> None:
    if not (result := session.cursor.game.result):
        return
    (winner, points, _), position = result, session.state.position
    size = GAME_SIZES.get(points // position.cube if position.gammons_count else 1)
    session.say(f"{session.names[winner]} wins a {size} and {plural(points, 'point')}.")
    session.state = session.state.with_next_crawford()
    session.next_is_crawford = session.state.position.crawford
    session.say(session.describe_score())
    if session.state.match_is_over:
        session.say(f"{session.names[winner]} has won the match.")
        session.show_board()
    elif session.settings.automatic_game:
        turns.open_game(session)
        if session.state.turn not in session.settings.computer_seats:
            session.show_board()


def computer_turn(session: Session) -> None:
    state = session.state
    if state.resignation:
        accepts = weigh_resignation(session, _BARE_NETWORK).accept
        (turns.accept_resignation if accepts else turns.decline_resignation)(session)
    elif state.position.doubled:
        _answer_double(session)
    elif (size := _certain_loss(session)) > state.declined:
        turns.offer_resignation(session, size)
    elif _wants_to_double(session):
        turns.act_on_cube(session, Act.DOUBLE)
    else:
        if not state.position.dice:
            turns.roll(session)
        play = session.settings.players[state.turn].chequerplay.action(session.engine, session.question())
        assert play.board
        turns.play_for(session, play.board, play.path)


def weigh_resignation(session: Session, context: EvalContext) -> ResignationAnswer:
    """Weighs the offer without the cube, as gnubg does."""
    offer = Resignation(1 - session.state.turn, session.state.resignation)
    position = replace(session.question(), doubled=False, beavers_made=0, resignation=offer)
    answer = replace(context, cubeful=False, noise=0).hint(session.engine, position, 1).resignation
    assert answer
    return answer


def _certain_loss(session: Session) -> int:
    """The size of a sure loss, or 0.

    Like gnubg, the computer resigns only a race, and only when nothing is left to play for.
    """
    position = replace(session.question(), dice=None)
    if position_class(position) == "Contact":
        return 0
    chances = _BARE_NETWORK.hint(session.engine, position).probabilities
    if chances.win > _NO_CHANCE:
        return 0
    if not position.gammons_count:
        return 1
    is_settled = all(min(chance, 1 - chance) < _NO_CHANCE for chance in chances)
    return round(1 + chances.lose_gammon + chances.lose_backgammon) if is_settled else 0


def _wants_to_double(session: Session) -> bool:
    return session.state.position.decision == Decision.DOUBLE and _cube_act(session) == Act.DOUBLE


def _answer_double(session: Session) -> None:
    # Whatever was worth doubling or beavering is worth playing on.
    turns.act_on_cube(session, Act.TAKE if session.state.position.beavers_made else _cube_act(session))


def _cube_act(session: Session) -> Act:
    context = replace(session.settings.players[session.state.turn].cubedecision, cubeful=True)
    return context.action(session.engine, session.question()).act
