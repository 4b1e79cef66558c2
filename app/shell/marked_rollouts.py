"""`analyse rollout`, whose results take the place of the analysis of what was marked."""

from collections.abc import Collection

from barpoint.analysis.opinion_hints import opinion_of, rolled_out
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.analysis.rollouts.subjects import Subject, with_candidates
from barpoint.analysis.sameness import rollout_form
from barpoint.engine.rules.events import Event
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Decision, Position

from .commands import Call, Commands
from .marking import before_the_roll, cube_position, mark_plays, moves_of, rolled_position
from .match_text import GameText
from .refusals import Complaint
from .reviews import add_rollouts
from .rollouts import play_trials, settings_of
from .session import Session

commands = Commands()

# Only so many can be gone on with, so that a script's thousands do not fill the memory.
_ROLLOUTS_HELD = 100


@commands.add("Roll out the marked plays, and any with these numbers", "analyse rollout move")
def _roll_out_plays(session: Session, call: Call) -> None:
    position = rolled_position(session)
    if call.words:
        mark_plays(session, call.words)
    if not (marked := session.marked_plays.pop(position, None)):
        raise Complaint("No moves marked for rollout\n\n")
    _roll_out(session, session.cursor.game, session.cursor.next_event, position, marked)
    _show(session)


@commands.add("Roll out the cube action", "analyse rollout cube")
def _roll_out_cube(session: Session, call: Call) -> None:
    session.marked_cubes.discard(position := cube_position(session))
    _roll_out(session, session.cursor.game, session.cursor.next_event, position)
    _show(session)


@commands.add("Roll out all that is marked", "analyse rollout game", "analyse rollout match")
def _roll_out_marked(session: Session, call: Call) -> None:
    for game in session.recorded_games(call.keyword == "game"):
        for _, event, position in list(moves_of(session, game)):
            if marked := session.marked_plays.get(position):
                _roll_out(session, game, event, position, marked)
            if not position.doubled and before_the_roll(position) in session.marked_cubes:
                _roll_out(session, game, event, before_the_roll(position))


def _roll_out(
    session: Session, game: GameRecord, event: Event | None, position: Position, plays: Collection[bytes] = ()
) -> None:
    """It goes on from any earlier trials that were played in the same way. Ctrl-C keeps what is known."""
    if not position.dice and position.decision != Decision.DOUBLE:
        raise Complaint("You cannot double.")
    settings, earlier = settings_of(session), session.rollouts.pop(position, None)
    cubeless = bool(position.dice) and not session.settings.rollout.cubeful
    if earlier and (earlier.settings.for_trials, earlier.report().hint.cubeful) != (settings.for_trials, not cubeless):
        earlier = None
    results = tuple(dict.fromkeys([*(earlier.subject.results if earlier else ()), *plays]))
    [subject] = with_candidates(session.engine, [Subject(position, results=results)], 1, cubeless)
    session.rollouts[position] = rollout = Rollout(subject, settings_of(session, earlier), cubeless)
    if len(session.rollouts) > _ROLLOUTS_HELD:
        del session.rollouts[next(iter(session.rollouts))]
    if earlier:
        rollout.take_trials_of(earlier)
    try:
        play_trials(session, rollout)
    finally:
        if (report := rollout.report()).results:
            result = opinion_of(report.hint)
            if event:
                add_rollouts(session, game, event.before, {rollout_form(position): result})
            else:
                session.unplayed = session.state, session.unplayed_rollouts | {rollout_form(position): result}
            if (given := session.last_hint) and given.hint.position == position:
                session.last_hint = given._replace(hint=rolled_out(given.hint, result))


def _show(session: Session) -> None:
    session.show_board()
    if event := session.cursor.next_event:
        session.say(GameText(session).analysis_of(event))
