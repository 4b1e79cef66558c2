"""A whole automated match against one opponent: seats the players, plays, and collects the results."""

from collections.abc import Callable
from contextlib import ExitStack
from math import ceil
from typing import Any

import msgspec

from barpoint.bench.players.levels import LEVELS
from barpoint.bench.players.players import EnginePlayer
from barpoint.bench.players.seats import Seated, Seating
from barpoint.bench.players.ubgi import UbgiPlayer
from barpoint.bench.versions import versions
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.variation import Variation

from .progress import ProgressFile
from .results import Results, advantage, summarise
from .runner import Conditions, Contest, Runner
from .settings import MatchSettings
from .sprt import ERROR_RATE, MATCH_OUTLIER, MONEY_OUTLIER, Conclusion, Sprt

# Games in lockstep, and the time for a turn of them all. Fewer finish sooner, which an interrupted run is glad of.
_MOST_AT_ONCE, _MOST_IN_A_TEST, _TURN_SECONDS = 256, 64, 0.7


class AutomatedMatch:
    def __init__(
        self, settings: MatchSettings, opponent: int, threads: int, progress: ProgressFile | None, keep_actions: bool
    ) -> None:
        """`opponent` is a number in the settings' list. Whatever `progress` holds for it is not played again."""
        self.settings = settings
        self.sprt = (
            Sprt(settings.margin, MATCH_OUTLIER if settings.length else MONEY_OUTLIER) if settings.sprt else None
        )
        self._opponent, self._threads, self._progress, self._keep_actions = opponent, threads, progress, keep_actions
        self._specs = settings.specs()[0], settings.specs()[1 + opponent]
        self._conditions = Conditions(
            settings.games, settings.seed, settings.cube, settings.length, settings.starting_positions()
        )
        self._seated: list[Seated] = []
        self._ended: dict[int, Contest] = {}
        for contest in progress.contests(opponent, self._conditions, keep_actions) if progress else ():
            self._count(contest)

    @property
    def has_results(self) -> bool:
        return bool(self._seated and self._ended)

    @property
    def names(self) -> tuple[str, str]:
        first, second = (seated.name for seated in self._seated)
        if self.settings.weights:
            first = "barpoint"
        return (first, second) if first != second else (first, f"{second} (opponent)")

    @property
    def contests(self) -> list[Contest]:
        """The contests that have ended. A test's verdict leaves out the games that were still going on beside it."""
        tested = 2 * self.sprt.samples if self.sprt and self._is_decided else self.settings.games
        return [self._ended[number] for number in sorted(self._ended) if number < tested]

    @property
    def is_finished(self) -> bool:
        return self._is_decided or len(self._ended) >= self.settings.games

    def play(self, on_contest: Callable[[], object], may_go_on: bool = True) -> None:
        """Whatever stops it, `contests` keeps those that ended. Unless it `may_go_on`, it only seats the players."""
        settings = self.settings
        with ExitStack() as stack:
            table = Seating(stack, settings.cube, self._threads, settings.timeout, settings.games)
            efforts, seeds = settings.efforts(self._specs[1]), (settings.seed + 1, settings.seed)
            first, second = self._seated = list(map(table.seat, self._specs, efforts, seeds))
            if self.is_finished or not may_go_on:
                return
            for player in (first.player, second.player):
                if settings.cube and isinstance(player, UbgiPlayer):
                    player.check_cube()
            runner = Runner((first.player, second.player), self._conditions, self._luck_judge(), set(self._ended))
            at_once = ceil(_TURN_SECONDS / max(first.cost, second.cost))
            for contest in runner.play(min(at_once, _MOST_IN_A_TEST if self.sprt else _MOST_AT_ONCE)):
                if self._progress:
                    self._progress.add(self._opponent, contest)
                self._count(contest)
                on_contest()
                if self._is_decided:
                    return

    def results(self) -> Results:
        settings = self.settings
        return summarise(self.contests, settings.luck, self.names, settings.length > 0, bool(settings.starts))

    def to_text(self) -> str:
        settings = self.settings
        first, second = (
            f"{name} at {seated.effort.name}" if seated.effort else name
            for name, seated in zip(self.names, self._seated, strict=True)
        )
        kind = "cubeful money play" if settings.cube else "cubeless"
        kind = f"{settings.length}-point matches" if settings.length else kind
        if settings.starting_positions() == [Position(Variation.NACKGAMMON.board)]:
            kind += ", Nackgammon"
        elif starts := settings.starts:
            kind += f", from {starts[0]}" if len(starts) == 1 else f", from {len(starts):,} positions"
        lines = [f"{first} against {second}, {kind}, seed {settings.seed}", self.results().to_text()]
        if not self.is_finished:
            lines.append("Stopped early. These are the games that had ended, so short ones are over-represented.")
        return "\n".join(lines + ([self._verdict_text(self.sprt)] if self.sprt else []))

    def to_json(self) -> dict[str, Any]:
        pools = [seated.pool for seated in self._seated if seated.pool]
        return self.results().to_json() | {
            "names": self.names,
            **({"sprt": self.sprt.to_json()} if self.sprt else {}),
            "interrupted": not self.is_finished,
            "gnubg_restarts": sum(pool.restarts for pool in pools),
            "settings": self._settings_object(),
            "versions": versions(pools[0].version if pools else None),
        }

    @property
    def _is_decided(self) -> bool:
        return self.sprt is not None and self.sprt.verdict != Conclusion.UNDECIDED

    def _count(self, contest: Contest) -> None:
        if not self._keep_actions:
            for game in contest.games:
                del game.events[:-1]
        self._ended[contest.number] = contest
        # In the order in which they began: the pairs that end first are the short ones.
        while self.sprt and not self._is_decided:
            pair = [self._ended.get(2 * self.sprt.samples + seat) for seat in (0, 1)]
            if None in pair:
                break
            self.sprt.add(sum(advantage(each, self.settings.length > 0) for each in pair if each) / 2)

    def _luck_judge(self) -> Engine | None:
        if not self.settings.luck:
            return None
        first = self._seated[0].player
        return first.engine if isinstance(first, EnginePlayer) else Engine(None, self._threads, quick_start=True)

    def _verdict_text(self, sprt: Sprt) -> str:
        first, second = self.names
        margin = f"{sprt.margin:.1%} of matches won" if self.settings.length else f"{sprt.margin:g} points a game"
        verdict = {
            Conclusion.EVEN: f"{first} and {second} are even, to within {margin}",
            Conclusion.UNDECIDED: "none yet; more games are needed",
        }.get(sprt.verdict, f"{first} is {sprt.verdict} than {second}")
        return f"Verdict: {verdict} ({sprt.samples:,} pairs; error rates {ERROR_RATE:.0%})"

    def _settings_object(self) -> dict[str, Any]:
        settings = self.settings
        fields = {name: value for name, value in msgspec.structs.asdict(settings).items() if name != "opponents"}
        fields |= {"weights": settings.weights or "shipped", "opponent": settings.opponents[self._opponent]}
        fields |= {"threads": self._threads, "level": None}
        for side, spec, seated in zip(("", "opponent_"), self._specs, self._seated, strict=True):
            plies = seated.effort.plies if seated.effort else 0 if spec.kind == "random" else None
            if spec.kind == "gnubg":
                plies = LEVELS[spec.target].plies
                fields |= {"level": spec.target, "noise": LEVELS[spec.target].noise, "deterministic_noise": False}
            fields |= {f"{side}plies": plies, f"{side}effort": seated.effort and seated.effort.name}
        return fields
