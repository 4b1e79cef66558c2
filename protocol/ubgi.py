"""The Universal Backgammon Interface, v0.2, with v0.1's commands too."""

import math
import re
from dataclasses import replace
from importlib.metadata import version
from typing import Any, BinaryIO, TextIO

from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Act, Position, check_score_is_in_table
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.efforts import DIALECT_PLIES, depth_of, effort_at_depth
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.pipe.lines import TOO_LONG, each_line

from .notation import write_hops

_RANGES = {
    "engine.ply": range(1, len(DIALECT_PLIES) + 1),
    "engine.threads": range(1, 257),
    "engine.seed": range(1 << 64),
}
_CHOICES = {
    "game.variant": tuple(Variation),
    "engine.deterministic": ("true", "false"),
    "engine.evalmode": ("auto", "cubeless", "cubeful"),
}
# v0.1's names for the keys, in small letters.
_V01_KEYS = {key.partition(".")[2]: key for key in (*_RANGES, *_CHOICES)}
_SEATS = {"p0": 0, "0": 0, "p1": 1, "1": 1}
_OWNERS = _SEATS | dict.fromkeys(("center", "centre", "centered", "centred", "none", "-1"))
# v0.1's arguments, with or without their labels.
_SESSION = re.compile(r"(?:type )?(?:money|(?:match )?(?:length )?([0-9]{1,5}))?")
_RULE = re.compile(r"\b(jacoby|crawford|beaver)s? (on|off|true|false)\b")
_SCORE = re.compile(r"(?:p0 )?([0-9]{1,5}) (?:p1 )?([0-9]{1,5})")
_CUBE = re.compile(rf"(?:value )?([0-9]{{1,5}}) (?:owner )?({'|'.join(_OWNERS)})")
_GO = re.compile(r"(?:role )?(chequer|cube|turn)?")
_LIMIT = re.compile(r"\b(depth|movetime|nodes|trials) (\S+)")
# A search can take a few times as long as is usual for its effort.
_TIME_TO_SPARE = 3
_NODES_A_SECOND = 100_000


class _UbgiError(Exception):
    """An error reply, whose arguments are the code and the detail."""


class UbgiSession:
    def __init__(self, engine: Engine, effort: Effort) -> None:
        self._engine, self._effort = engine, effort
        self._position: Position | None = None
        self._cubeless = True
        # What v0.1's commands have said of the turn, cube and score, which a bare Position ID leaves out.
        self._declared = Position()
        self._cube_declared, self._has_crawford_rule = False, True
        # UBGI counts the bare network as one ply.
        self._defaults = {
            "game.variant": "backgammon",
            "engine.ply": str(depth_of(effort) + 1),
            "engine.threads": str(engine.threads),
            "engine.seed": "0",
            "engine.deterministic": "true",
            "engine.evalmode": "auto",
        }
        self._values = dict(self._defaults)

    def serve(self, source: BinaryIO, sink: TextIO) -> None:
        for line in each_line(source):
            if line == "quit":
                return
            sink.writelines(f"{reply}\n" for reply in self.replies(line))
            sink.flush()

    def replies(self, line: str | None) -> list[str]:
        try:
            if line is None:
                raise _UbgiError("bad_command", TOO_LONG)
            return self._run(line.split())
        except _UbgiError as refusal:
            return [" ".join(["error", *refusal.args])]
        except InputError as error:
            return [f"error bad_value {error}"]

    def _run(self, words: list[str]) -> list[str]:
        match words:
            case [] | ["stop"]:
                # A search has always ended by the time that the next line is read.
                pass
            case ["ubgi"]:
                names = [f"id name barpoint {version('barpoint')}", "id author The barpoint authors"]
                return [*names, "proto 0.2", *self._keys(), "ubgiok"]
            case ["isready"]:
                return ["readyok"]
            case ["keys"]:
                return self._keys()
            case ["newgame"]:
                self._declared = replace(self._declared, board=self._starting_board, cube=1, cube_owner=None)
                self._position, self._cubeless = self._declared, not self._cube_declared
            case ["newsession", *arguments]:
                self._new_session(" ".join(arguments))
            case ["setturn", seat] if seat in _SEATS:
                self._declare(player=_SEATS[seat])
            case ["setturn", *_]:
                raise _UbgiError("bad_value", "expected p0 or p1")
            case ["setscore", *arguments]:
                first, second = _parse(_SCORE, arguments, "two scores").groups()
                self._set_score((int(first), int(second)))
            case ["setcube", *arguments]:
                value, owner = _parse(_CUBE, arguments, "a value, then center, p0 or p1").groups()
                self._declare(cube=int(value), cube_owner=_OWNERS[owner], doubled=False)
                self._cube_declared, self._cubeless = True, False
            case ["set", key, value] | ["setoption", "name", key, "value", value]:
                self._set(self._known(_V01_KEYS.get(key.lower(), key)), value)
            case ["get", key]:
                return [f"value {key} {self._values[self._known(key)]}"]
            case ["position", "gnubgid" | "xgid", text]:
                self._load(text)
            case ["dice", first, second]:
                dice = read_dice(f"{first} {second}")
                self._position = replace(self._current(), dice=dice, doubled=False)
            case ["go", *arguments] if request := _GO.fullmatch(_LIMIT.sub("", " ".join(arguments)).strip()):
                return [self._go(request[1], dict(_LIMIT.findall(" ".join(arguments))))]
            case _:
                raise _UbgiError("bad_command", ascii(" ".join(words)[:40]))
        return []

    def _keys(self) -> list[str]:
        kinds = {
            "game.variant": "enum backgammon|nackgammon {}",
            "engine.ply": f"int 1..{len(DIALECT_PLIES)} {{}} 1 is the bare network, 5 is deep, and more is deepest",
            "engine.threads": "int 1..256 {} !",
            "engine.seed": "int * {} ! a search always repeats",
            "engine.deterministic": "bool {} ! a search always repeats",
            "engine.evalmode": "enum auto|cubeless|cubeful {} auto is cubeless for a bare Position ID",
        }
        return [f"key {key} {kind.format(self._defaults[key])}" for key, kind in kinds.items()]

    def _known(self, key: str) -> str:
        if key not in self._values:
            raise _UbgiError("unsupported", f"key {key[:40]!a}")
        return key

    def _set(self, key: str, value: str) -> None:
        if key in _RANGES:
            _number(key, value)
        elif key == "game.variant" and value.lower() not in _CHOICES[key]:
            raise _UbgiError("unsupported", f"variant {value[:40]!a}")
        elif (value := value.lower()) not in _CHOICES[key]:
            raise _UbgiError("bad_value", f"{key} is {' or '.join(_CHOICES[key])}")
        if key == "engine.ply":
            self._effort = _effort_at(value)
        if key == "engine.threads":
            self._engine = Engine(self._engine.weights, int(value), quick_start=True, is_awaited=True)
        self._values[key] = value

    @property
    def _starting_board(self) -> bytes:
        return Variation(self._values["game.variant"]).board

    def _current(self) -> Position:
        if self._position is None:
            raise _UbgiError("bad_state", "no position has been set")
        return self._position

    def _load(self, text: str) -> None:
        position, bare = read_position(text), ":" not in text
        self._position = _checked(replace(self._declared, board=position.board) if bare else position)
        # A bare Position ID says nothing of a cube, and runners that send only that play without it.
        self._cubeless = bare and not self._cube_declared

    def _new_session(self, text: str) -> None:
        length = int(_parse(_SESSION, _RULE.sub("", text).split(), "money, or match and a length")[1] or 0)
        rules = {name: switch in ("on", "true") for name, switch in _RULE.findall(text)}
        jacoby, beavers = rules.get("jacoby", True) and not length, rules.get("beaver", True)
        start = Position(self._starting_board, match_length=length, jacoby=jacoby, beavers=beavers)
        self._position = self._declared = _checked(start)
        self._has_crawford_rule = rules.get("crawford", True)
        self._cube_declared, self._cubeless = length > 0, length == 0

    def _set_score(self, score: tuple[int, int]) -> None:
        # Nothing marks the Crawford game, so it is taken to be the one in which a player first is 1-away.
        before, match_point = self._declared, self._declared.match_length - 1
        crawford = before.crawford if score == before.score else match_point not in before.score
        crawford = crawford and self._has_crawford_rule and score.count(match_point) == 1
        # The cube may still be the last game's.
        self._declare(score=score, crawford=crawford, **{"cube": 1, "cube_owner": None} if crawford else {})

    def _declare(self, **changes: Any) -> None:
        """Sets the rules for the position that is set, and for the bare Position IDs to come."""
        declared = _checked(replace(self._declared, **changes))
        self._position = self._position and _checked(replace(self._position, **changes))
        self._declared = declared

    @property
    def _plays_cubeless(self) -> bool:
        mode = self._values["engine.evalmode"]
        return self._cubeless if mode == "auto" else mode == "cubeless"

    def _go(self, role: str | None, limits: dict[str, str]) -> str:
        effort = _within(_effort_at(limits.pop("depth")) if "depth" in limits else self._effort, limits)
        if role == "cube":
            return f"bestcube {self._best_cube(effort)}"
        move = self._best_move(effort)
        return f"bestturn cube={self._best_cube(effort)} move={move}" if role == "turn" else f"bestmove {move}"

    def _best_move(self, effort: Effort) -> str:
        position = self._current()
        if not position.dice:
            raise _UbgiError("bad_state", "no dice have been set")
        [choice] = self._engine.choose([position], effort, self._plays_cubeless)
        return write_hops(choice.path, named_ends=True, mark_hits=False) or "pass"

    def _best_cube(self, effort: Effort) -> str:
        position = replace(self._current(), dice=None)
        has_no_cube = self._cubeless and self._values["engine.evalmode"] != "cubeful"
        act = Act.ROLL if has_no_cube else self._engine.choose([position], effort)[0].act
        return "nodouble" if act == Act.ROLL else act.value


def _parse(pattern: re.Pattern[str], arguments: list[str], expected: str) -> re.Match[str]:
    if not (found := pattern.fullmatch(" ".join(arguments))):
        raise _UbgiError("bad_value", f"expected {expected}")
    return found


def _number(key: str, value: str) -> int:
    if not (value.isdecimal() and len(value) <= 20 and int(value) in _RANGES[key]):
        raise _UbgiError("bad_value", f"{key} is from {_RANGES[key][0]} to {_RANGES[key][-1]}")
    return int(value)


def _effort_at(ply: str) -> Effort:
    return effort_at_depth(_number("engine.ply", ply) - 1)


def _within(effort: Effort, limits: dict[str, str]) -> Effort:
    """The effort, or the deepest lesser one that fits. It goes by usual costs, so that a search still repeats."""
    for name, value in limits.items():
        if not re.fullmatch("[0-9]{1,20}", value):
            raise _UbgiError("bad_value", f"{name} is a whole number")
    # 0 is no limit.
    movetime, nodes, trials = (int(limits.get(name, 0)) or math.inf for name in ("movetime", "nodes", "trials"))
    seconds = min(movetime / 1000 / _TIME_TO_SPARE, nodes / _NODES_A_SECOND)
    lesser = map(effort_at_depth, reversed(range(depth_of(effort))))
    fitting = (
        each for each in (effort, *lesser) if each.cost <= seconds and all(j.trials <= trials for j in each.judges)
    )
    return next(fitting, effort_at_depth(0))


def _checked(position: Position) -> Position:
    check_score_is_in_table(position.check())
    return position
