"""Commands that analyse the recorded games."""

from dataclasses import replace

from barpoint.analysis.review import Question, Verdict, judge, questions_of, task_slices, worth_listing
from barpoint.protocol.evalcontext import EvalContext

from .commands import Call, Commands
from .matches import as_match, recorded_games
from .record import GameRecord, Kind
from .session import Session
from .statistics_text import statistics_table

commands = Commands()

_SCOPES = ("game", "match", "session")


@commands.add("Judge every decision and roll", *(f"analyse {scope}" for scope in _SCOPES))
def _analyse(session: Session, call: Call) -> None:
    searches = session.settings.analysis
    for game in recorded_games(session, call.keyword == "game"):
        questions = list(questions_of(as_match(session, [game])))
        rolled = [question for question in questions if question.action.position.dice]
        unrolled = [question for question in questions if not question.action.position.dice]
        judged = _judged(session, searches.chequerplay, rolled) | _judged(session, searches.cubedecision, unrolled)
        _attach(game, worth_listing([judged[question] for question in questions]))


def _judged(session: Session, context: EvalContext, questions: list[Question]) -> dict[Question, Verdict]:
    engine, effort = session.engine, context.effort
    positions = [question.action.position for question in questions]
    parts = task_slices(positions, effort)
    verdicts = [verdict for part in parts for verdict in judge(engine, effort, questions[part], plays_kept=None)]
    return dict(zip(questions, verdicts, strict=True))


def _attach(game: GameRecord, verdicts: list[Verdict]) -> None:
    """Each step gets the verdicts up to its own, so that they go when it does."""
    for at, step in enumerate(game.steps):
        if step.action or step.kind == Kind.RESIGN:
            count = next((n for n, verdict in enumerate(verdicts, 1) if verdict.action is step.action), len(verdicts))
            game.steps[at], verdicts = replace(step, verdicts=tuple(verdicts[:count])), verdicts[count:]


@commands.add("Forget the analysis", *(f"analyse clear {scope}" for scope in _SCOPES))
def _clear(session: Session, call: Call) -> None:
    for game in recorded_games(session, call.keyword == "game"):
        game.steps = [replace(step, verdicts=()) for step in game.steps]


@commands.add("Show each player's errors and luck", *(f"show statistics {scope}" for scope in _SCOPES))
def _show_statistics(session: Session, call: Call) -> str:
    return statistics_table(recorded_games(session, call.keyword == "game"), session.names)
