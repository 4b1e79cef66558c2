"""gnubg's settings that barpoint does not have. None is accepted in silence."""

import re

from .commands import Call, Commands
from .refusals import Unsupported
from .session import Session

commands = Commands()

_ON, _OFF, _ZERO = "on|yes|true", "off|no|false", r"0+\.?0*|\.0+"
# Those of gnubg's windows, sounds and memory, which have no bearing on what a script sees.
_POINTLESS = """annotation appearance browser cache calibration colours commandwindow delay dockpanels fullscreen
    gamelist geometry gui import sgf message panels panelwidth priority sound styledgamelist theorywindow toolbar
    vsync3d warning"""
_POINTLESS_COMMANDS = [*_POINTLESS.split(), "analysis window", "export folder", "export png", "rollout logfile"]
# The values that barpoint has built in, as patterns. Any other is refused.
_BUILT_IN = {
    "analysis cube": _ON,
    "analysis luckanalysis": rf"pl\w* 0|c\w* ({_ON})|n\w* ({_ZERO})|(pr|d)\w* \w+",
    "analysis moves": _ON,
    "analysis player": rf"\S+ a\w* ({_ON})",
    "analysis threshold": r"d\w* 0?\.030*|b\w* 0?\.060*|veryb\w* 0?\.120*|(un)?l\w* 0?\.30*|very(un)?l\w* 0?\.60*",
    "automatic crawford": _ON,
    "automatic doubles": "0",
    "autosave": rf"\w+ ({_OFF})",
    "cheat": rf"e\w* ({_OFF})",
    "clockwise": _OFF,
    "export cube": rf"(pr\w*|d\w* \w+) ({_ON})|pa\w* e\w* ({_OFF})",
    "export moves display": rf"\w+ ({_ON})",
    "export moves parameters": rf"e\w* ({_OFF})",
    "export moves probabilities": _ON,
    "export show": r"b\w* 1|p\w* b\w*",
    "invert": rf"\w+ ({_OFF})",
    "lang": r"en([-_.].*)?|c(\..*)?|posix|system",
    "matchequitytable": r".*kazaross-xg2\.xml",
    "met": r".*kazaross-xg2\.xml",
    "output errorratefactor": r"1000\.?0*",
    "ratingoffset": "2050",
    "record": _ON,
    "tutor": rf"\w+ ({_OFF})",
    **{
        f"rollout {kind} {name}": values
        for kind in ("chequerplay", "cubedecision")
        for name, values in {"cubeful": _ON, "deterministic": r"\w+", "noise": _ZERO, "prune": _ON}.items()
    },
    "rollout cube-equal-chequer": _OFF,
    "rollout initial": _OFF,
    "rollout jsd": rf"s\w* ({_OFF})",
    "rollout later": rf"e\w* ({_OFF})",
    "rollout log": _OFF,
    "rollout players-are-same": _ON,
    "rollout quasirandom": _ON,
    "rollout rotate": _ON,
    "rollout truncation chequerplay": r"pl\w* 0",
    "rollout truncation cubedecision": r"pl\w* 0",
}


@commands.add("", *(f"set {name}" for name in _POINTLESS_COMMANDS))
def _pass_over(session: Session, call: Call) -> str:
    return f"`{call.command}' has no effect in barpoint."


@commands.add("", *(f"set {name}" for name in _BUILT_IN))
def _accept_built_in(session: Session, call: Call) -> str:
    if not re.fullmatch(_BUILT_IN[call.command.removeprefix("set ")], " ".join(call.words), re.IGNORECASE):
        raise Unsupported(call.command, call.text)
    return f"barpoint always works as with `{call.command} {call.text}'."
