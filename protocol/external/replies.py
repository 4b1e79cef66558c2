"""gnubg's external interface: the replies of an external player, and of gnubg's own `external` server."""

import re
from dataclasses import dataclass, replace
from importlib.metadata import version

from barpoint.engine.cube.stakes import equity_of, match_winning_chance, payoffs, stake_of
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.notation import write_hops
from barpoint.protocol.shell.keywords import SWITCHES

from .fibs import read_board_line

# Names may hold spaces, so the board ends at the first space after them.
_BOARD_REQUEST = re.compile(r"(evaluation\s+fibsboard\s+)?(board:[^:]*:[^:]*:\S*)(.*)", re.IGNORECASE)
_SWITCHED_OPTIONS = {"jacobyrule": "jacoby", "beavers": "beavers", "crawfordrule": "crawford_rule", "cube": "cube"}


@dataclass(frozen=True)
class ExternalSettings:
    """A request's options replace these for that request."""

    plies: int = 2
    jacoby: bool = True
    beavers: bool = False
    cubeful: bool = True
    cube: bool = True
    crawford_rule: bool = True
    resignation: int = 0


def external_reply(engine: Engine, settings: ExternalSettings, request: str) -> str:
    """Without the final newline."""
    try:
        if board := _BOARD_REQUEST.fullmatch(request):
            defaults = replace(settings, plies=0, cubeful=False) if board[1] else settings
            options = _read_options(board[3].lower().split(), defaults)
            position = read_board_line(board[2], options.jacoby, options.beavers)
            if not options.crawford_rule:
                position = replace(position, crawford=False)
            return _evaluate(engine, position, options) if board[1] else _decide(engine, position, options)
        return _answer_command(request)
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
        case ["set", "debug", "on" | "off" as switch]:
            return f"Debug output {switch.upper()}"
    raise InputError(f"syntax error, unexpected {request[:40]!a}")


def _read_options(words: list[str], options: ExternalSettings) -> ExternalSettings:
    while words:
        match words:
            case ["prune" | "deterministic", *rest]:
                pass
            case ["cubeful" | "cubeless" as kind, *rest]:
                options = replace(options, cubeful=kind == "cubeful")
            case ["plies", count, *rest] if re.fullmatch("[0-9]{1,3}", count):
                options = replace(options, plies=int(count))
            case ["resignation", "0" | "1" | "2" | "3" as points, *rest]:
                options = replace(options, resignation=int(points))
            case ["noise", amount, *rest]:
                if not re.fullmatch(r"0*\.?0*", amount):
                    raise InputError("barpoint has no noise option")
            case [name, switch, *rest] if name in _SWITCHED_OPTIONS and switch in SWITCHES:
                options = replace(options, **{_SWITCHED_OPTIONS[name]: SWITCHES[switch]})
            case _:
                raise InputError(f"syntax error, unexpected {words[0][:40]!a}")
        words = rest
    return options


def _evaluate(engine: Engine, position: Position, options: ExternalSettings) -> str:
    position = replace(position, dice=None, doubled=False)
    hint = engine.hint(position, options.plies, cubeless=not (options.cubeful and options.cube))
    worth = match_winning_chance(stake_of(position), hint.equity) if position.match_length else hint.equity
    return " ".join(f"{number:f}" for number in (*hint.probabilities, worth))


def _decide(engine: Engine, position: Position, options: ExternalSettings) -> str:
    cubeless = not (options.cubeful and options.cube)
    if options.resignation:
        stake = stake_of(position, cubeless)
        resigned = equity_of(stake, payoffs(stake)[2 + options.resignation])
        playing_on = engine.hint(position, options.plies, 1, cubeless).equity
        return "accept" if resigned <= playing_on + 1e-4 else "reject"
    if position.doubled and not position.may_double:
        # A beaver: whatever was worth doubling is worth playing on.
        return "take"
    [hint] = engine.hints([position], options.plies, 1, cubeless, choice_only=True)
    if position.dice:
        # gnubg's server ends a play of fewer than four steps with a space.
        return write_hops(hint.plays[0].path) + " " * (len(hint.plays[0].hops) < 4) if hint.plays else ""
    if hint.cube and position.doubled:
        return "beaver" if hint.cube.beaver else "take" if hint.cube.take else "drop"
    return "double" if hint.cube and hint.cube.double else "roll"
