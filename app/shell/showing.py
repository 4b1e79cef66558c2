"""The `show` commands."""

from collections.abc import Callable

from barpoint.data import FARTHEST_AWAY, MATCH_EQUITY_TABLE
from barpoint.engine.equities import match_equities
from barpoint.protocol.gnubg_dice import SeededDice
from barpoint.protocol.output.diagram import draw_board, pip_counts
from barpoint.protocol.output.words import GAME_SIZES, plural

from .commands import Call, Commands
from .queries import state_in_question
from .scoring import describe_beavers, describe_default_length
from .searches import describe_searches
from .session import Session

commands = Commands()

GNUBG_VERSION = "1.07.001"


@commands.add("Draw the board", "show board", "show fullboard")
def _show_board(session: Session, call: Call) -> None:
    state = state_in_question(session, call)
    if call.words:
        session.say(draw_board(state.changed(player=1).position, session.names, state.match_id, (1, "")) + "\n")
    else:
        session.show_board()


@commands.add("Count the pips", "show pipcount")
def _show_pips(session: Session, call: Call) -> str:
    position = state_in_question(session, call).position
    (own, opposing), names = pip_counts(position), session.names
    return f"The pip counts are: {names[position.player]} {own}, {names[1 - position.player]} {opposing}."


@commands.add("Show the cube", "show cube")
def _show_cube(session: Session, call: Call) -> str:
    position = session.playing("There is no game in progress.").position
    if position.crawford:
        return "The cube is disabled during the Crawford game."
    if not session.state.cube_in_use:
        return "The doubling cube is disabled."
    owner = "centred" if position.cube_owner is None else f"owned by {session.names[position.cube_owner]}"
    return f"The cube is at {position.cube}, and is {owner}."


@commands.add("Show the dice", "show dice")
def _show_dice(session: Session, call: Call) -> str:
    state = session.playing("The dice will not be rolled until a game is started.")
    news = "has rolled {} and {}".format(*state.dice) if state.position.dice else "has not yet rolled the dice"
    return f"{session.names[state.position.player]} {news}."


@commands.add("Show who is on roll", "show turn")
def _show_turn(session: Session, call: Call) -> str:
    state = session.playing("No game is being played.")
    name = session.names[state.position.player]
    offer = f"\n{name} has offered to resign a {GAME_SIZES[state.resignation]}." if state.resignation else ""
    # "in" is gnubg's word.
    return f"{name} in on {'move' if state.position.dice else 'roll'}.{offer}"


@commands.add("Show whether this is the Crawford game", "show crawford", "show postcrawford")
def _show_crawford(session: Session, call: Call) -> str:
    state = session.state
    if not state.position.match_length:
        return "Crawford rule is not used in money sessions."
    if call.keyword == "postcrawford":
        return f"This is {'' if state.post_crawford else 'not '}post-Crawford play."
    return "This game is the Crawford game." if state.position.crawford else "This game is not the Crawford game"


@commands.add("Show whether the Jacoby rule is used", "show jacoby")
def _show_jacoby(session: Session, call: Call) -> str:
    position, rule = session.state.position, {True: "with the Jacoby rule.", False: "without the Jacoby rule."}
    this_session = "" if position.match_length else f"This money session is played {rule[position.jacoby]}\n"
    return f"{this_session}New money sessions are played {rule[session.settings.jacoby]}"


@commands.add("Show the players", "show player")
def _show_players(session: Session, call: Call) -> None:
    for seat, name in enumerate(session.names):
        searches = describe_searches(session.settings.players[seat])
        kind = f"gnubg:\n{searches}" if seat in session.settings.computer_seats else "human\n"
        session.say(f"Player {seat}:\n  Name: {name}\n  Type: {kind}")


@commands.add("Show the match equity table", "show matchequitytable", "show met")
def _show_match_equities(session: Session, call: Call) -> str:
    size = min(session.state.position.match_length or FARTHEST_AWAY, FARTHEST_AWAY)
    size = call.number(range(1, FARTHEST_AWAY + 1), "a match length") if call.words else size
    before_crawford, after_crawford = match_equities(size)
    sections = [f"Match equity table: Kazaross XG2 25 point MET\n({MATCH_EQUITY_TABLE})\n© 2011 Neil Kazaross"]
    sections += ["Pre-Crawford table:", _grid(before_crawford)]
    for seat, name in enumerate(session.names):
        sections += [f"Post-Crawford table for player {seat} ({name}):", _grid([after_crawford])]
    return "\n\n".join(sections) + "\n"


def _grid(rows: list[list[float]]) -> str:
    heading = " " * 10 + "".join(f" {away:3}-away " for away in range(1, len(rows[0]) + 1))
    lines = [f" {away:3}-away " + "".join(f" {100 * p:8.4f} " for p in row) for away, row in enumerate(rows, 1)]
    return "\n".join([heading, *lines])


def describe_version() -> str:
    # Slow to import, and seldom asked for.
    from importlib.metadata import version

    return f"barpoint {version('barpoint')}, standing in for GNU Backgammon {GNUBG_VERSION}"


def _describe_dice(session: Session) -> str:
    if isinstance(session.dice, SeededDice):
        return f"You are using the Mersenne Twister generator.\nThe current seed is {session.dice.seed}"
    return f"You are using the {session.dice.name} generator."


_FACTS: dict[str, Callable[[Session], str]] = {
    "analysis": lambda session: (
        "Analysis will be performed with the following evaluation parameters:\n"
        + describe_searches(session.settings.analysis)
    ),
    "beavers": describe_beavers,
    "evaluation": lambda session: f"`eval' and `hint' will use:\n{describe_searches(session.settings.hints)}",
    "matchlength": describe_default_length,
    "prompt": lambda session: f"The prompt is set to `{session.settings.prompt}'.",
    "rng": _describe_dice,
    "score": Session.describe_score,
    "seed": _describe_dice,
    "threads": lambda session: f"{plural(session.threads, 'calculation thread')}.",
    "version": lambda session: describe_version(),
}


@commands.add("Show this", *(f"show {name}" for name in _FACTS))
def _show_fact(session: Session, call: Call) -> str:
    return _FACTS[call.keyword](session)
