"""gnubg's external interface: the replies of an external player, and of gnubg's own `external` server."""

import re
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

from barpoint.engine.cube.stakes import equity_of, match_winning_chance, payoffs, stake_of
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.evalcontext import SWITCHES, EvalContext
from barpoint.protocol.ids.fibs import read_board_line, read_evaluation_line
from barpoint.protocol.notation import write_hops

# Names may hold spaces, so the board ends at the first space after them.
_BOARD_REQUEST = re.compile(r"(evaluation\s+fibsboard\s+)?(board:[^:]*:[^:]*:\S*)(.*)", re.IGNORECASE)
_RULES = {"jacobyrule": "jacoby", "beavers": "beavers", "crawfordrule": "crawford_rule"}
_SEARCH_SWITCHES = {"cube": "cubeful", "prune": "prune", "deterministic": "deterministic"}
_BARE_NETWORK = EvalContext(plies=0, cubeful=False)


@dataclass(frozen=True)
class ExternalSettings:
    """A request's options replace these for that request."""

    plays: EvalContext = field(default_factory=EvalContext)
    cube: EvalContext = field(default_factory=EvalContext)
    jacoby: bool = True
    beavers: bool = False
    crawford_rule: bool = True
    resignation: int = 0

    def with_search(self, **changes: Any) -> "ExternalSettings":
        return replace(self, plays=replace(self.plays, **changes), cube=replace(self.cube, **changes))


def external_reply(engine: Engine, settings: ExternalSettings, request: str) -> str:
    """The reply, without the final newline."""
    try:
        if not (found := _BOARD_REQUEST.fullmatch(request)):
            return _answer_command(request)
        evaluation, line, words = found.groups()
        options = _read_options(
            words.lower().split(), replace(settings, cube=_BARE_NETWORK) if evaluation else settings
        )
        position = (read_evaluation_line if evaluation else read_board_line)(line, options.jacoby, options.beavers)
        if not options.crawford_rule:
            position = replace(position, crawford=False)
        return _evaluate(engine, position, options.cube) if evaluation else _decide(engine, position, options)
    except InputError as error:
        return f"Error: {error}"


def _answer_command(request: str) -> str:
    match request.lower().split():
        case []:
            raise InputError("no command given")
        case ["version"]:
            return f"Interface: 2\nRFBF: 0\nEngine: 1.00\nSoftware: barpoint {version('barpoint')}"
        case ["help"]:
            return "\tNo help information available"
        case ["set", "interface", "new" | "old" as kind]:
            return f"New interface {'ON' if kind == 'new' else 'OFF'}"
        case ["set", "debug", switch] if switch in SWITCHES:
            return f"Debug output {'ON' if SWITCHES[switch] else 'OFF'}"
        case ["set", "prompt", _, *_]:
            raise InputError("set option 'prompt' not supported")
    raise InputError(f"syntax error, unexpected {request[:40]!a}")


def _read_options(words: list[str], options: ExternalSettings) -> ExternalSettings:
    """Of two options that disagree, the later counts."""
    while words:
        match words:
            case [name, switch, *rest] if name in _RULES and switch in SWITCHES:
                rule: dict[str, Any] = {_RULES[name]: SWITCHES[switch]}
                options = replace(options, **rule)
            case [name, switch, *rest] if name in _SEARCH_SWITCHES and switch in SWITCHES:
                options = options.with_search(**{_SEARCH_SWITCHES[name]: SWITCHES[switch]})
            case ["prune" | "deterministic" | "cubeful" as name, *rest]:
                options = options.with_search(**{name: True})
            case ["cubeless", *rest]:
                options = options.with_search(cubeful=False)
            case ["plies", count, *rest] if re.fullmatch(r"\+?[0-9]{1,3}", count):
                options = options.with_search(plies=int(count), preset=None)
            case ["noise", amount, *rest] if re.fullmatch(r"[-+]?([0-9]{1,9}\.?[0-9]*|\.[0-9]+)", amount):
                # A whole number counts ten-thousandths.
                options = options.with_search(noise=max(float(amount), 0) / (1 if "." in amount else 10_000))
            case ["resignation", "0" | "1" | "2" | "3" as points, *rest]:
                options = replace(options, resignation=int(points))
            case _:
                raise InputError(f"syntax error, unexpected {words[0][:40]!a}")
        words = rest
    return options


def _evaluate(engine: Engine, position: Position, context: EvalContext) -> str:
    hint = context.hint(engine, position)
    worth = match_winning_chance(stake_of(position), hint.equity) if position.match_length else hint.equity
    return " ".join(f"{number:f}" for number in (*hint.probabilities, worth))


def _decide(engine: Engine, position: Position, options: ExternalSettings) -> str:
    if position.doubled and not position.may_double:
        # A beaver: whatever was worth doubling is worth playing on.
        return "take"
    context = options.plays if position.dice else options.cube
    if options.resignation and not position.doubled:
        stake = stake_of(position, not context.cubeful)
        resigned = equity_of(stake, payoffs(stake)[2 + options.resignation])
        return "accept" if resigned <= context.hint(engine, position, 1).equity + 1e-4 else "reject"
    action = context.action(engine, position)
    if action.act == Act.PLAY:
        # gnubg's server ends a play of fewer than four steps with a space.
        return write_hops(action.path) + (" " if 0 < len(hops_of(action.path)) < 4 else "")
    return "drop" if action.act == Act.PASS else action.act.value
