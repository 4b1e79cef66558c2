"""One player's match against one opponent: plays it, and collects the results."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import msgspec

from barpoint.bench.players.levels import LEVELS
from barpoint.bench.players.seats import Seated
from barpoint.bench.versions import versions
from barpoint.engine.engine import Engine
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.variation import Variation

from .progress import Place, ProgressFile
from .results import Results, advantage, summarise
from .runner import Conditions, Contest, Runner
from .settings import MatchSettings
from .sprt import Sprt

# Games in lockstep, and the time for a turn of them all. Fewer finish sooner, which an interrupted run is glad of.
_MOST_AT_ONCE, _MOST_IN_A_TEST, _TURN_SECONDS = 256, 64, 0.7


class AutomatedMatch:
    def __init__(
        self,
        settings: MatchSettings,
        seated: tuple[Seated, Seated],
        place: Place,
        threads: int,
        progress: ProgressFile | None,
        keep_actions: bool,
    ) -> None:
        self.settings = settings
        self.sprt: Sprt | None = None  # if this match has a test of its own
        self.scores: dict[int, float] = {}  # the player's advantage in each contest that has ended
        self._seated, self._place, self._threads = seated, place, threads
        self._progress, self._keep_actions = progress, keep_actions
        self._conditions = Conditions(
            settings.games, settings.seed, settings.cube, settings.length, settings.starting_positions()
        )
        self._wanted = settings.games
        self._ended: dict[int, Contest] = {}
        for contest in progress.contests(place, self._conditions, keep_actions) if progress else ():
            self._count(contest)

    @property
    def names(self) -> tuple[str, str]:
        first, second = (seated.name for seated in self._seated)
        return (first, second) if first != second else (first, f"{second} (opponent)")

    @property
    def contests(self) -> list[Contest]:
        """Those that have ended."""
        return [self._ended[number] for number in sorted(self._ended)]

    @property
    def is_finished(self) -> bool:
        return len(self._ended) >= self._wanted

    def pair_score(self, pair: int) -> float | None:
        """The mean of its two contests, once both have ended."""
        first, second = self.scores.get(2 * pair), self.scores.get(2 * pair + 1)
        return None if first is None or second is None else (first + second) / 2

    def end_at(self, contests: int) -> None:
        """A test's verdict leaves out the games that were going on beside it."""
        if contests == self._wanted:
            return
        self._ended = {number: contest for number, contest in self._ended.items() if number < contests}
        self.scores = {number: self.scores[number] for number in self._ended}
        self._wanted = contests

    def play(self, luck_judge: Engine | None) -> Iterator[None]:
        """Pauses after each contest."""
        first, second = self._seated
        runner = Runner((first.player, second.player), self._conditions, luck_judge, set(self._ended))
        at_once = ceil(_TURN_SECONDS / max(first.cost, second.cost))
        for contest in runner.play(min(at_once, _MOST_IN_A_TEST if self.settings.sprt else _MOST_AT_ONCE)):
            if self._progress:
                self._progress.add(self._place, contest)
            self._count(contest)
            yield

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
        return "\n".join(lines + ([self.sprt.to_text(self.names, settings.length > 0)] if self.sprt else []))

    def figures(self) -> dict[str, Any]:
        return self.results().to_json() | ({"sprt": self.sprt.to_json()} if self.sprt else {})

    def to_json(self) -> dict[str, Any]:
        pools = [seated.pool for seated in self._seated if seated.pool]
        return self.figures() | {
            "names": self.names,
            "interrupted": not self.is_finished,
            "gnubg_restarts": sum(pool.restarts for pool in pools),
            "settings": self._settings_object(),
            "versions": versions(pools[0].version if pools else None),
        }

    def _count(self, contest: Contest) -> None:
        if contest.number >= self._wanted:
            return
        if not self._keep_actions:
            for game in contest.games:
                del game.events[:-1]
        self._ended[contest.number] = contest
        self.scores[contest.number] = advantage(contest, self.settings.length > 0)

    def _settings_object(self) -> dict[str, Any]:
        settings, (player, opponent) = self.settings, self._place
        fields = msgspec.structs.asdict(settings)
        del fields["opponents"], fields["other_players"]
        fields |= {"player": settings.players[player], "opponent": settings.opponents[opponent]}
        fields |= {"weights": settings.weights or "shipped", "threads": self._threads, "level": None}
        specs = settings.player_specs()[player], settings.opponent_specs()[opponent]
        for side, spec, seated in zip(("", "opponent_"), specs, self._seated, strict=True):
            plies = seated.effort.plies if seated.effort else 0 if spec.kind == "random" else None
            if spec.kind == "gnubg":
                plies = LEVELS[spec.target].plies
                fields |= {"level": spec.target, "noise": LEVELS[spec.target].noise, "deterministic_noise": False}
            fields |= {f"{side}plies": plies, f"{side}effort": seated.effort and seated.effort.name}
        return fields
