"""Turns what a user calls a player, its SPEC, into one that is ready to play."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from barpoint.data import WEIGHTS
from barpoint.engine.effort import Effort, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.protocol.efforts import DEFAULT_EFFORT
from barpoint.protocol.user_evaluator import weights_of

from .external import ExternalPlayer
from .functions import named_evaluator
from .gnubg import GnubgPool, pool_size
from .levels import LEVELS, Level, level_named
from .players import EnginePlayer, GnubgPlayer, Player, RandomPlayer
from .ubgi import UbgiPlayer

SPECS = (
    "shipped, a weights file, gnubg, gnubg:LEVEL, random, python:MODULE:FUNCTION, ubgi:COMMAND or external:HOST:PORT"
)


@dataclass(frozen=True)
class Spec:
    kind: Literal["weights", "python", "gnubg", "random", "ubgi", "external"]
    target: str = ""  # the file, function, level, command or address

    @property
    def is_barpoint(self) -> bool:
        """Whether our own search makes its choices."""
        return self.kind in ("weights", "python")


def read_spec(text: str, level: str, weights: Path = WEIGHTS) -> Spec:
    """`level` is for a plain `gnubg`, and `weights` for `shipped`."""
    kind, _, target = (part.strip() for part in text.partition(":"))
    match kind.lower(), target:
        case "shipped" | "barpoint", "":
            return Spec("weights", str(weights))
        case "random", "":
            return Spec("random")
        case "gnubg", _:
            return Spec("gnubg", level_named(target or level))
        case "python", _:
            if not re.fullmatch(r".+:[\w.]+", target):
                raise InputError(f"a function is named as in python:my_module:evaluate, not {text[:80]!r}")
            return Spec("python", target)
        case "ubgi", _ if target:
            return Spec("ubgi", target)
        case "external", _:
            address = re.fullmatch(r"\S+:([0-9]{1,5})", target)
            if not address or not 0 < int(address[1]) < 1 << 16:
                raise InputError(f"a socket is named as in external:127.0.0.1:4000, not {text[:80]!r}")
            return Spec("external", target)
    if not Path(text).is_file():
        raise InputError(f"there is no file {text[:200]!r}; a player is {SPECS}")
    return Spec("weights", text)


@dataclass(frozen=True)
class Seated:
    player: Player
    name: str
    effort: Effort | None = None  # if it is ours to choose
    pool: GnubgPool | None = None
    cost: float = 0.001  # of a decision, roughly, in seconds


@dataclass(frozen=True)
class Seating:
    """What is the same for everyone who sits down. Closing the `stack` ends their processes and connections."""

    stack: ExitStack
    cubeful: bool
    threads: int
    timeout: float
    most_at_once: int

    def seat(self, spec: Spec, effort: Effort | None, seed: int = 0) -> Seated:
        """Without an `effort`, weights get the usual one and a UBGI engine keeps its own."""
        if spec.kind == "random":
            return Seated(RandomPlayer(seed), "random")
        if spec.kind == "weights":
            path = Path(spec.target)
            engine = Engine(path, self.threads, quick_start=True)
            return self.seat_engine(engine, "barpoint" if path == WEIGHTS else path.stem, effort)
        if spec.kind == "python":
            # One thread, since nothing says that the function may be called by several at once.
            return self.seat_engine(Engine(weights_of(named_evaluator(spec.target))), spec.target, effort)
        if spec.kind == "gnubg":
            return self.seat_gnubg(LEVELS[spec.target], f"gnubg {spec.target}")
        return self._seat_outsider(spec, effort)

    def seat_engine(self, engine: Engine, name: str, effort: Effort | None) -> Seated:
        effort = effort or DEFAULT_EFFORT
        return Seated(EnginePlayer(engine, effort, not self.cubeful), name, effort, cost=effort.cost)

    def seat_gnubg(self, level: Level, name: str) -> Seated:
        size, setup = min(self.most_at_once, pool_size(level.plies)), level.commands(self.cubeful)
        pool = self.stack.enter_context(GnubgPool(size, [*setup, "set beavers 0"], self.timeout))
        return Seated(GnubgPlayer(pool), name, pool=pool, cost=at_plies(level.plies).cost)

    def _seat_outsider(self, spec: Spec, effort: Effort | None) -> Seated:
        player: UbgiPlayer | ExternalPlayer
        if spec.kind == "ubgi":
            plies = effort.plies if effort and effort == at_plies(effort.plies) else None
            player = UbgiPlayer(spec.target, plies, self.cubeful, self.timeout)
        else:
            host, _, port = spec.target.rpartition(":")
            player = ExternalPlayer(host.strip("[]"), int(port), self.timeout)
        self.stack.callback(player.stop)
        player.start()
        depth_was_set = isinstance(player, UbgiPlayer) and player.plies is not None
        # It answers one position at a time, so many games at once would only put off the first results.
        return Seated(player, player.name, effort if depth_was_set else None, cost=0.04)
