"""The Universal Backgammon Interface, v0.2, with v0.1's spellings too."""

from dataclasses import replace
from importlib.metadata import version
from typing import BinaryIO, TextIO

from barpoint.engine.cube.stakes import check_score_is_in_table
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import MAX_PLIES
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.pipe.lines import TOO_LONG, each_line

from .notation import write_hops

_RANGES = {"engine.ply": range(1, MAX_PLIES + 2), "engine.threads": range(1, 257), "engine.seed": range(1 << 64)}
_V01_KEYS = {"Variant": "game.variant", "Ply": "engine.ply", "Threads": "engine.threads", "Seed": "engine.seed"}


class _Refusal(Exception):
    """Its arguments are the error code and the detail."""


class UbgiSession:
    def __init__(self, engine: Engine, plies: int) -> None:
        self._engine = engine
        self._position: Position | None = None
        self._cubeless = True
        # UBGI counts the bare network as one ply.
        self._defaults = {
            "game.variant": "backgammon",
            "engine.ply": str(plies + 1),
            "engine.threads": str(engine.threads),
            "engine.seed": "0",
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
                raise _Refusal("bad_command", TOO_LONG)
            return self._run(line.split())
        except _Refusal as refusal:
            return [" ".join(["error", *refusal.args])]
        except InputError as error:
            return [f"error bad_value {error}"]

    def _run(self, words: list[str]) -> list[str]:
        match words:
            case []:
                pass
            case ["ubgi"]:
                names = [f"id name barpoint {version('barpoint')}", "id author The barpoint authors"]
                return [*names, "proto 0.2", *self._keys(), "ubgiok"]
            case ["isready"]:
                return ["readyok"]
            case ["keys"]:
                return self._keys()
            case ["newgame"]:
                self._position, self._cubeless = Position(), True
            case ["set", key, value] | ["setoption", "name", key, "value", value]:
                self._set(self._known(_V01_KEYS.get(key, key)), value)
            case ["get", key]:
                return [f"value {key} {self._values[self._known(key)]}"]
            case ["position", "gnubgid" | "xgid", text]:
                position = read_position(text)
                check_score_is_in_table(position)
                # A bare Position ID says nothing of a cube, and runners that send one play without it.
                self._position, self._cubeless = position, ":" not in text
            case ["dice", first, second]:
                dice = read_dice(f"{first} {second}")
                self._position = replace(self._current(), dice=dice, doubled=False)
            case ["go"] | ["go", "chequer"] | ["go", "role", "chequer"]:
                return [f"bestmove {self._best_move()}"]
            case ["go", "cube"] | ["go", "role", "cube"]:
                return [f"bestcube {self._best_cube()}"]
            case ["go", "turn"] | ["go", "role", "turn"]:
                return [f"bestturn cube={self._best_cube()} move={self._best_move()}"]
            case _:
                raise _Refusal("bad_command", ascii(" ".join(words)[:40]))
        return []

    def _keys(self) -> list[str]:
        kinds = {
            "game.variant": "enum backgammon {}",
            "engine.ply": f"int 1..{MAX_PLIES + 1} {{}} 1 is the bare network",
            "engine.threads": "int 1..256 {} !",
            "engine.seed": "int * {} ! the search uses no randomness",
        }
        return [f"key {key} {kind.format(self._defaults[key])}" for key, kind in kinds.items()]

    def _known(self, key: str) -> str:
        if key not in self._values:
            raise _Refusal("unsupported", f"key {key[:40]!a}")
        return key

    def _set(self, key: str, value: str) -> None:
        if key == "game.variant":
            if value != "backgammon":
                raise _Refusal("unsupported", f"variant {value[:40]!a}")
        elif not (value.isdecimal() and len(value) <= 20 and int(value) in _RANGES[key]):
            raise _Refusal("bad_value", f"{key} is from {_RANGES[key][0]} to {_RANGES[key][-1]}")
        if key == "engine.threads":
            self._engine = Engine(self._engine.weights, int(value))
        self._values[key] = value

    def _current(self) -> Position:
        if self._position is None:
            raise _Refusal("bad_state", "no position has been set")
        return self._position

    def _plies(self) -> int:
        return int(self._values["engine.ply"]) - 1

    def _best_move(self) -> str:
        position = self._current()
        if not position.dice:
            raise _Refusal("bad_state", "no dice have been set")
        [choice] = self._engine.choose([position], self._plies(), self._cubeless)
        return write_hops(choice.path, named_ends=True, mark_hits=False) or "pass"

    def _best_cube(self) -> str:
        cube = self._engine.hint(replace(self._current(), dice=None), self._plies()).cube
        return "double" if cube and cube.double else "nodouble"
