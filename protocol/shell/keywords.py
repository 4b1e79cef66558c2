"""gnubg's keywords. An abbreviation means the first keyword that it begins, so the order is gnubg's."""

import re

from barpoint.engine.errors import InputError
from barpoint.protocol.evalcontext import SWITCHES

# By the keywords before them.
_FOLLOWERS = {
    "": """accept agree analyse analysis analyze annotate end beaver calibrate clear cmark copy decline dicerolls
        double drop eq2mwc eval exit export external first help hint history invert import list load move mwc2eq
        new next pass play previous quit redouble reject relational resign roll rollout save set show swap take ?""",
    "new": "game match session",
    "set": """analysis annotation appearance automatic beavers board browser cache calibration cheat clockwise
        colours commandwindow confirm crawford cube cubeefficiency delay dice display dockpanels evaluation export
        fullscreen gamelist geometry gotofirstgame gui import sgf invert jacoby defaultnames aliases lang
        matchequitytable matchid gnubgid xgid matchinfo matchlength message met output panels panelwidth player
        postcrawford priority prompt ratingoffset record rng rollout score seed sound styledgamelist theorywindow
        threads toolbar turn tutor variation vsync3d warning autosave""",
    "set automatic": "bearoff crawford doubles game move roll",
    "set cube": "center centre owner use value",
    "set evaluation": "chequerplay cubedecision movefilter sameasanalysis",
    "set evaluation chequerplay": "type evaluation rollout",
    "set evaluation cubedecision": "type evaluation rollout",
    "set evaluation chequerplay evaluation": "cubeful deterministic noise plies prune",
    "set evaluation cubedecision evaluation": "cubeful deterministic noise plies prune",
    "set output": "matchpc mwc rawboard winpc digits errorratefactor",
    "show": """aliases analysis autosave automatic beavers bearoff board buildinfo browser calibration cheat
        clockwise commands confirm copying crawford credits cube cubeefficiency delay dice display engine
        evaluation fullboard gammonvalues export geometry isight jacoby 8912 keith kleinman lang manual
        marketwindow matchequitytable matchinfo matchlength matchresult met onesidedrollout output panels pipcount
        player postcrawford prompt ratingoffset rng rollout rolls score scoresheet seed sound statistics
        temperaturemap scoremap threads thorp turn version tutor variation warning warranty""",
}
_KEYWORDS = {command: followers.split() for command, followers in _FOLLOWERS.items()}
_ALIASES = {"n": "next", "p": "previous", "r": "roll"}


class UnknownKeyword(InputError):
    pass


def split_command(line: str) -> tuple[str, list[str]]:
    """The command with its keywords in full, and its arguments."""
    command, words = "", line.split()
    while command in _KEYWORDS:
        if not words:
            raise InputError(f"Incomplete command -- try `help {command}'.")
        word = words.pop(0)
        keywords = _KEYWORDS[command]
        word = word if command else _ALIASES.get(word, word)
        matches = [word.lower()] if word.lower() in keywords else [k for k in keywords if k.startswith(word.lower())]
        if not matches:
            raise UnknownKeyword(f"Unknown keyword `{word}'.")
        command = f"{command} {matches[0]}".strip()
    return command, words


def read_switch(words: list[str], command: str) -> bool:
    meanings = {value for name, value in SWITCHES.items() if words and name.startswith(words[0].lower())}
    if len(meanings) != 1:
        raise InputError(f"You must specify whether to {command} on or off.")
    return meanings.pop()


def read_numbers(words: list[str], counts: range, complaint: str) -> list[int]:
    if len(words) not in counts or not all(re.fullmatch(r"[-+]?[0-9]{1,18}", word) for word in words):
        raise InputError(complaint)
    return [int(word) for word in words]


def read_number(words: list[str], allowed: range, what: str) -> int:
    complaint = f"You must specify {what}, from {allowed[0]} to {allowed[-1]}."
    [number] = read_numbers(words[:1], range(1, 2), complaint)
    if number not in allowed:
        raise InputError(complaint)
    return number
