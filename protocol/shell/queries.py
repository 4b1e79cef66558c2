"""Commands that report on the position and change nothing."""

from dataclasses import replace
from importlib.metadata import version

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.output.diagram import pip_counts

from .setup import describe_score
from .state import Commands, State

commands = Commands()

_DEFAULT_PLAYS = 10


def _position(state: State) -> Position:
    if state.position is None:
        raise InputError("No position specified and no game in progress.")
    return state.position


@commands.add("Give the best plays, or the cube action", "hint")
def _hint(state: State, command: str, words: list[str]) -> str:
    if state.position is None:
        raise InputError("You must set up a board first.")
    if not state.position.dice:
        hint = state.cube_engine().hint(state.position, state.cube_plies)
        return state.layout.cube(hint, hint.cube) if hint.cube else "You cannot double."
    count = int(words[0][:9]) if words and words[0].isdecimal() else 0
    cubeless = not (state.cubeful and state.cube_in_use)
    hint = state.play_engine().hint(state.position, state.plies, count or _DEFAULT_PLAYS, cubeless)
    return state.layout.plays(hint, state.prune) if hint.plays else "There are no legal moves."


@commands.add("Evaluate the position before the roll, ply by ply", "eval")
def _eval(state: State, command: str, words: list[str]) -> str:
    if words:
        raise InputError("barpoint does not support `eval' with a position; use `set board' first.")
    position = _position(state)
    unrolled = replace(position, dice=None, doubled=False)
    by_ply = [state.cube_engine().hint(unrolled, plies) for plies in range(state.cube_plies + 1)]
    deepest = by_ply[-1]
    cube = state.layout.cube(deepest, deepest.cube) if deepest.cube else ""
    return state.layout.evaluations(position, by_ply) + cube


@commands.add("Draw the board", "show board", "show fullboard")
def _show_board(state: State, command: str, words: list[str]) -> str:
    _position(state)
    return state.board()


@commands.add("Count the pips", "show pipcount")
def _show_pips(state: State, command: str, words: list[str]) -> str:
    position = _position(state)
    own, opposing = pip_counts(position)
    return f"The pip counts are: {state.names[position.player]} {own}, {state.names[1 - position.player]} {opposing}."


@commands.add("Show the score", "show score")
def _show_score(state: State, command: str, words: list[str]) -> str:
    return describe_score(state)


@commands.add("Show the cube", "show cube")
def _show_cube(state: State, command: str, words: list[str]) -> str:
    position = state.current()
    owner = "centred" if position.cube_owner is None else f"owned by {state.names[position.cube_owner]}"
    return f"The cube is at {position.cube}, and is {owner}."


@commands.add("Show who is on roll, and the dice", "show dice", "show turn")
def _show_dice(state: State, command: str, words: list[str]) -> str:
    position = state.current()
    news = "has rolled {} and {}".format(*position.dice) if position.dice else "has not yet rolled the dice"
    return f"{state.names[position.player]} {news}."


@commands.add("Show the version", "show version")
def _show_version(state: State, command: str, words: list[str]) -> str:
    return f"barpoint {version('barpoint')}"
