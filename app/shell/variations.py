"""The commands that choose between backgammon and Nackgammon."""

from barpoint.engine.rules.variation import Variation

from .commands import Call, Commands
from .session import Session
from .state import Phase

commands = Commands()

_TITLES = {Variation.BACKGAMMON: "Standard backgammon", Variation.NACKGAMMON: "Nackgammon"}


@commands.add("Play this from the next match or session on", "set variation nackgammon", "set variation standard")
def _set_variation(session: Session, call: Call) -> str:
    session.settings.variation = Variation.NACKGAMMON if call.keyword == "nackgammon" else Variation.BACKGAMMON
    lines = [_describe(session)]
    if session.state.phase != Phase.NO_GAME:
        lines.append(f"The current match or session is being played as `{_TITLES[session.variation]}'.")
    return "\n".join([*lines, f"Please start a new match or session to play `{_TITLES[session.settings.variation]}'"])


@commands.add("Show which variation is played", "show variation")
def _show_variation(session: Session, call: Call) -> str:
    return _describe(session)


def _describe(session: Session) -> str:
    playing = "" if session.state.phase == Phase.NO_GAME else f"You are playing: {_TITLES[session.variation]}\n"
    return f"{playing}Default variation is: {_TITLES[session.settings.variation]}"
