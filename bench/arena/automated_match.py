"""A whole automated match: seats the players that its settings name, and collects the results."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from barpoint.bench.players.gnubg import GnubgPool, pool_size
from barpoint.bench.players.levels import LEVELS
from barpoint.bench.players.players import EnginePlayer, GnubgPlayer, Player, RandomPlayer
from barpoint.bench.versions import versions
from barpoint.engine.batches import positions_in
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError

from .results import Results, summarise
from .runner import Conditions, Contest, Runner

# Games in lockstep, and the time for a turn of them all. Fewer finish sooner, which an interrupted run is glad of.
_MOST_AT_ONCE, _TURN_SECONDS = 256, 0.7
_MOST_ABANDONED = 10


@dataclass(frozen=True)
class MatchSettings:
    games: int
    seed: int
    cube: bool
    length: int
    effort: Effort
    weights: Path | None
    opponent: str  # "gnubg", "random" or a weights file
    opponent_effort: Effort
    level: str
    luck: bool
    threads: int
    timeout: float


class AutomatedMatch:
    def __init__(self, settings: MatchSettings) -> None:
        self.settings = settings
        self.contests: list[Contest] = []
        self._engine = Engine(settings.weights, settings.threads)
        self._pool: GnubgPool | None = None

    @property
    def opponent_name(self) -> str:
        opponent = self.settings.opponent
        return f"gnubg {self.settings.level}" if opponent == "gnubg" else Path(opponent).stem

    @property
    def abandoned(self) -> int:
        return sum(bool(contest.failure) for contest in self.contests)

    def play(self, on_contest: Callable[[], object]) -> None:
        """Whatever stops it, `contests` keeps those that ended."""
        settings = self.settings
        with ExitStack() as stack:
            players = EnginePlayer(self._engine, settings.effort, not settings.cube), self._opponent(stack)
            conditions = Conditions(settings.games, settings.seed, settings.cube, settings.length)
            runner = Runner(players, conditions, self._engine if settings.luck else None)
            slower = max(settings.effort, settings.opponent_effort, key=lambda effort: effort.cost)
            for contest in runner.play(positions_in(_TURN_SECONDS, slower, _MOST_AT_ONCE)):
                self.contests.append(contest)
                on_contest()
                if contest.failure and self.abandoned >= _MOST_ABANDONED:
                    raise BarpointError(f"stopped after {_MOST_ABANDONED} abandoned games")

    def results(self) -> Results:
        return summarise(self.contests, self.settings.luck)

    def to_json(self) -> dict[str, Any]:
        settings = asdict(self.settings) | {"weights": str(self.settings.weights or "shipped"), "level": None}
        for side, effort in (("", self.settings.effort), ("opponent_", self.settings.opponent_effort)):
            settings |= {f"{side}plies": effort.plies, f"{side}effort": effort.name}
        if self._pool:
            level = self.settings.level
            settings |= {"level": level, "noise": LEVELS[level].noise, "deterministic_noise": False}
        return self.results().to_json() | {
            "interrupted": len(self.contests) < self.settings.games,
            "gnubg_restarts": self._pool.restarts if self._pool else 0,
            "settings": settings,
            "versions": versions(self._pool.version if self._pool else None),
        }

    def _opponent(self, stack: ExitStack) -> Player:
        settings = self.settings
        if settings.opponent == "random":
            return RandomPlayer(settings.seed)
        if settings.opponent != "gnubg":
            return EnginePlayer(
                Engine(settings.opponent, settings.threads), settings.opponent_effort, not settings.cube
            )
        level = LEVELS[settings.level]
        size = min(settings.games, pool_size(level.plies))
        self._pool = stack.enter_context(GnubgPool(size, level.commands(settings.cube), settings.timeout))
        return GnubgPlayer(self._pool)
