"""Commands that analyse the recorded games."""

from collections.abc import Mapping
from dataclasses import replace

from barpoint.analysis.opinion_hints import joined, rollouts_among
from barpoint.analysis.review import questions_of, review_match, review_steps, with_rollouts
from barpoint.analysis.review_plan import ReviewPlan
from barpoint.analysis.sameness import rollout_form
from barpoint.engine.opinions import OWN_ENGINE, Opinion
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.verdict import Verdict

from .commands import Call, Commands
from .refusals import Complaint
from .session import Session
from .statistics_text import statistics_table

commands = Commands()

_SCOPES = ("game", "match", "session")


def add_rollouts(session: Session, game: GameRecord, position: Position, rollouts: Mapping[Position, Opinion]) -> None:
    """Gives them to the moves that were made from that board, which are analysed first if need be."""
    for at, event in enumerate(game.events):
        if not event.action or event.before.board != position.board:
            continue
        known = rollouts_among(event.opinions, event.before, even_cubeless=True) | dict(rollouts)
        plays = known.get(rollout_form(event.before)) if event.before.dice else None
        cube = known.get(rollout_form(replace(event.before, dice=None)))
        if plays or cube:
            others = (each for each in event.opinions if each.engine != OWN_ENGINE)
            game.set_opinions(at + 1, (joined(plays, cube), *others))
            _analyse_event(session, game, at)


@commands.add("Judge every decision and roll", *(f"analyse {scope}" for scope in _SCOPES))
def _analyse(session: Session, call: Call) -> None:
    for game in session.recorded_games(call.keyword == "game"):
        verdicts = review_match(session.engine, session.match_of([game]), _plan(session), plays_kept=None)
        game.store_analysis(_as_wanted(session, verdicts))


@commands.add("Judge the move that comes next in the record", "analyse move")
def _analyse_move(session: Session, call: Call) -> None:
    [game], at = session.recorded_games(only_current=True), session.cursor.steps_taken
    if not (event := session.cursor.next_event):
        raise Complaint("Please use `hint' on unfinished moves")
    if event.kind == Act.TAKE:
        raise Complaint("Please use 'analyse move' on the double decision")
    for each in range(at, min(at + 1 + (event.kind == Act.DOUBLE), len(game.events))):
        _analyse_event(session, game, each)


@commands.add("Forget the analysis", *(f"analyse clear {scope}" for scope in (*_SCOPES, "move")))
def _clear(session: Session, call: Call) -> None:
    session.rollouts.clear()
    for game in session.recorded_games(call.keyword in ("game", "move")):
        for at, event in enumerate(game.events):
            if call.keyword != "move" or at == session.cursor.steps_taken:
                game.events[at] = replace(event, analysis=(), opinions=())


@commands.add("Show each player's errors and luck", *(f"show statistics {scope}" for scope in _SCOPES))
def _show_statistics(session: Session, call: Call) -> str:
    return statistics_table(session.recorded_games(call.keyword == "game"), session.names)


def _analyse_event(session: Session, game: GameRecord, at: int) -> None:
    event, questions = game.events[at], [each for each in questions_of(session.match_of([game])) if each.event == at]
    steps = review_steps(session.engine, questions, _plan(session), plays_kept=None) if questions else ()
    rollouts = rollouts_among(event.opinions, event.before, even_cubeless=True)
    verdicts = with_rollouts([verdict for step in steps for verdict in step], rollouts)
    game.events[at] = replace(event, analysis=tuple(_as_wanted(session, verdicts)))


def _plan(session: Session) -> ReviewPlan:
    searches = session.settings.analysis
    return ReviewPlan(searches.chequerplay.effort, cube=searches.cubedecision.effort)


def _as_wanted(session: Session, verdicts: list[Verdict]) -> list[Verdict]:
    return verdicts if session.settings.analyses_luck else [replace(verdict, luck=None) for verdict in verdicts]
