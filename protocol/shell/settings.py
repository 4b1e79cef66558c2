"""Commands that choose how the shell evaluates and prints."""

import random
import re
from dataclasses import replace

from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import MAX_PLIES
from barpoint.engine.search.ranking import KEEP_ALL, Filter

from .keywords import read_number, read_switch
from .state import Commands, State

commands = Commands()

_CHEQUER, _CUBE = "set evaluation chequerplay", "set evaluation cubedecision"
_NO_EFFECT = """analysis annotation appearance browser cache calibration clockwise colours commandwindow confirm
    delay display dockpanels export fullscreen gamelist geometry gotofirstgame gui import sgf aliases lang matchinfo
    message panels panelwidth priority ratingoffset record rollout sound styledgamelist theorywindow toolbar tutor
    vsync3d warning autosave"""


@commands.add(
    "",
    *(f"set {name}" for name in _NO_EFFECT.split()),
    *(f"set automatic {name}" for name in ("bearoff", "game", "move", "roll")),
    *(f"{kind} {name}" for kind in (_CHEQUER, _CUBE) for name in ("evaluation deterministic", "rollout")),
    "set output errorratefactor",
)
def _accept(state: State, command: str, words: list[str]) -> str:
    return ""


# Accepted only with the value that barpoint has built in, given as a pattern.
_FIXED = {
    f"{_CHEQUER} type": r"e\w*",
    f"{_CUBE} type": r"e\w*",
    f"{_CHEQUER} evaluation noise": r"0+\.?0*|\.0+",
    f"{_CUBE} evaluation noise": r"0+\.?0*|\.0+",
    "set evaluation sameasanalysis": "off|no|false",
    "set automatic crawford": "on|yes|true",
    "set automatic doubles": "0",
    "set variation": r"s\w*",
    "set matchequitytable": r".*kazaross-xg2\.xml\"?",
    "set met": r".*kazaross-xg2\.xml\"?",
    "set rng": r"(?!man|f)\w+.*",
}


@commands.add("", *_FIXED)
def _accept_built_in(state: State, command: str, words: list[str]) -> str:
    if not re.fullmatch(_FIXED[command], " ".join(words), re.IGNORECASE):
        raise InputError(f"barpoint does not support `{' '.join([command, *words])}'.")
    return ""


@commands.add("Set the search depth", f"{_CHEQUER} evaluation plies", f"{_CUBE} evaluation plies")
def _set_plies(state: State, command: str, words: list[str]) -> str:
    plies = read_number(words, range(MAX_PLIES + 1), "a number of plies")
    if command.startswith(_CUBE):
        state.cube_plies = plies
        return f"`eval' and `hint' cube decisions will use {plies} ply evaluation."
    state.plies = plies
    return f"`eval' and `hint' chequerplay will use {plies} ply evaluation."


@commands.add("Rank plays with or without the cube", f"{_CHEQUER} evaluation cubeful", f"{_CUBE} evaluation cubeful")
def _set_cubeful(state: State, command: str, words: list[str]) -> str:
    cubeful = read_switch(words, command)
    # As in gnubg, cube analysis stays cubeful whatever this says.
    if command.startswith(_CHEQUER):
        state.cubeful = cubeful
    subject = "chequerplay" if command.startswith(_CHEQUER) else "cube decisions"
    return f"`eval' and `hint' {subject} will use {'cubeful' if cubeful else 'cubeless'} evaluation."


@commands.add("Search every reply, or the likely ones", f"{_CHEQUER} evaluation prune", f"{_CUBE} evaluation prune")
def _set_prune(state: State, command: str, words: list[str]) -> str:
    prune = read_switch(words, command)
    setattr(state, "prune" if command.startswith(_CHEQUER) else "cube_prune", prune)
    return f"`eval' and `hint' will {'' if prune else 'not '}use pruning."


@commands.add("Choose the plays that are searched deeper", "set evaluation movefilter")
def _set_move_filter(state: State, command: str, words: list[str]) -> str:
    usage = r"([1-4]) ([0-3]) (-1|[0-9]{1,9})(?: ([0-9]{1,9}) ([0-9]*\.?[0-9]+))?"
    if not (found := re.fullmatch(usage, " ".join(words))):
        raise InputError("You must specify the depth, the stage, the plays always kept, the extra plays and a margin.")
    depth, stage, always, extra = (int(number or 0) for number in found.groups()[:4])
    chosen = KEEP_ALL if always < 0 else Filter(always + extra, float(found[5] or 0), max(always, 1))
    state.move_filters = state.move_filters | {(depth, stage): chosen}
    return ""


@commands.add("Play with or without the cube", "set cube use")
def _set_cube_use(state: State, command: str, words: list[str]) -> str:
    state.cube_in_use = read_switch(words, command)
    if state.position and not state.cube_in_use:
        state.load(replace(state.position, cube=1, cube_owner=None, doubled=False))
    return f"Use of the doubling cube is {'permitted' if state.cube_in_use else 'disabled'}."


@commands.add("Choose an output form", *(f"set output {name}" for name in ("mwc", "matchpc", "winpc", "rawboard")))
def _set_output(state: State, command: str, words: list[str]) -> str:
    name, switch = command.split()[-1], read_switch(words, command)
    state.layout = replace(state.layout, **{name: switch})
    return f"Output setting {name} is {'on' if switch else 'off'}."


@commands.add("Set the digits after the decimal point", "set output digits")
def _set_digits(state: State, command: str, words: list[str]) -> str:
    state.layout = replace(state.layout, digits=read_number(words, range(7), "a number of digits"))
    return f"Probabilities and equities will be shown with {state.layout.digits} digits after the decimal separator"


@commands.add("Name a player; both are always human", "set player")
def _set_player(state: State, command: str, words: list[str]) -> str:
    seats = (0, 1) if words[:1] == ["both"] else (state.seat(words),)
    setting = " ".join(words[1:2]).lower()
    if setting and "name".startswith(setting) and words[2:]:
        first, second = (" ".join(words[2:]) if seat in seats else state.names[seat] for seat in (0, 1))
        state.names = first, second
        return f"Player {seats[0]} is now known as `{state.names[seats[0]]}'."
    # A player's own strength has no bearing on hints.
    if not setting or not any(
        name.startswith(setting) for name in ("human", "chequerplay", "cubedecision", "movefilter")
    ):
        raise InputError(f"barpoint does not support `set player {' '.join(words[:2])}'.")
    return ""


@commands.add("Name both players", "set defaultnames")
def _set_names(state: State, command: str, words: list[str]) -> str:
    if len(words) != 2:
        raise InputError("You must specify two player names.")
    state.names = words[0], words[1]
    return f"Players will be known as `{words[0]}' and `{words[1]}'."


@commands.add("Set the prompt", "set prompt")
def _set_prompt(state: State, command: str, words: list[str]) -> str:
    state.prompt = " ".join(words).strip("\"'") or None
    return f"The prompt has been set to `{state.prompt or ''}'."


@commands.add("Seed the dice", "set seed")
def _set_seed(state: State, command: str, words: list[str]) -> str:
    seed = read_number(words, range(10**18), "a seed")
    state.dice = random.Random(seed)
    return f"Seed set to {seed}."


@commands.add("Set the threads that search uses", "set threads")
def _set_threads(state: State, command: str, words: list[str]) -> str:
    state.engine = Engine(state.engine.weights, read_number(words, range(1, 257), "a number of threads"))
    return f"The number of threads has been set to {state.engine.threads}."
