"""Commands that analyse the recorded games."""

from dataclasses import replace

from barpoint.analysis.review import review_match
from barpoint.analysis.review_plan import ReviewPlan

from .commands import Call, Commands
from .session import Session
from .statistics_text import statistics_table

commands = Commands()

_SCOPES = ("game", "match", "session")


@commands.add("Judge every decision and roll", *(f"analyse {scope}" for scope in _SCOPES))
def _analyse(session: Session, call: Call) -> None:
    searches = session.settings.analysis
    plan = ReviewPlan(searches.chequerplay.effort, cube=searches.cubedecision.effort)
    for game in session.recorded_games(call.keyword == "game"):
        verdicts = review_match(session.engine, session.match_of([game]), plan, plays_kept=None)
        game.store_analysis(verdicts if session.settings.analyses_luck else [replace(v, luck=None) for v in verdicts])


@commands.add("Forget the analysis", *(f"analyse clear {scope}" for scope in _SCOPES))
def _clear(session: Session, call: Call) -> None:
    for game in session.recorded_games(call.keyword == "game"):
        game.events = [replace(event, analysis=(), opinions=()) for event in game.events]


@commands.add("Show each player's errors and luck", *(f"show statistics {scope}" for scope in _SCOPES))
def _show_statistics(session: Session, call: Call) -> str:
    return statistics_table(session.recorded_games(call.keyword == "game"), session.names)
