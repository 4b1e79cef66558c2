"""Commands that ask the engine about the position."""

from dataclasses import replace

from barpoint.engine.effort import MAX_PLIES
from barpoint.engine.rules.position import Decision

from .automatic import weigh_resignation
from .commands import INTEGER, Call, Commands
from .read_ahead import positions_ahead
from .refusals import Complaint, Refusal
from .session import NO_POSITION, Session
from .setup import read_board
from .state import MatchState, Phase

commands = Commands()

_DEFAULT_PLAYS = 10


@commands.add("Give the best plays, the cube action, or the answer to a resignation", "hint")
def _hint(session: Session, call: Call) -> str:
    state, searches = session.playing("You must set up a board first."), session.settings.hints
    position, layout = state.asked_for_hint(beavers=False), session.settings.layout
    if state.resignation:
        return layout.resignation(
            replace(position, player=state.turn), weigh_resignation(session, searches.cubedecision)
        )
    upcoming = positions_ahead(session, call)
    if position.dice:
        count = int(call.word) if INTEGER.fullmatch(call.word) else 0
        hint = session.hint(searches.chequerplay, count if count > 0 else _DEFAULT_PLAYS, upcoming)
        return layout.plays(hint, searches.chequerplay) if hint.plays else "There are no legal moves."
    if state.position.beavers_made:
        raise Complaint("This decision is part of beaver/raccoon sequence and cannot be hinted")
    if position.decision == Decision.ROLL:
        raise Complaint("You cannot double.")
    # As in gnubg, cube analysis is cubeful whatever the settings say.
    hint = session.hint(replace(searches.cubedecision, cubeful=True), None, upcoming)
    assert hint.cube
    return layout.cube(hint, hint.cube, session.names)


@commands.add("Evaluate the position before the roll, ply by ply", "eval")
def _eval(session: Session, call: Call) -> str:
    state, context = state_in_question(session, call), session.settings.hints.cubedecision
    unrolled = state.changed(dice=None, doubled=False).asked_for_hint(session.settings.beavers > 0)
    # Of the depths that stand for efforts, only the one that is set.
    shallower = range(min(context.plies, MAX_PLIES + 1))
    depths = [replace(context, plies=plies, cubeful=True, noise=0) for plies in (*shallower, context.plies)]
    return session.settings.layout.evaluations(state.gnubg_id, [each.hint(session.engine, unrolled) for each in depths])


def state_in_question(session: Session, call: Call) -> MatchState:
    """The current one, with the checkers that the command names, if any."""
    if call.words:
        return session.state.changed(board=read_board(session, call.words))
    if session.state.phase == Phase.NO_GAME:
        raise Refusal(NO_POSITION)
    return session.state


@commands.add("Forget the last hint", "clear hint", "clear cache")
def _clear_hint(session: Session, call: Call) -> str:
    session.last_hint, session.unplayed = None, (None, {})
    return "Analysis used for `hint' has been cleared" if call.keyword == "hint" else "The cache has been cleared."
