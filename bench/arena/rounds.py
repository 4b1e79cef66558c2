"""A round: each of the players against one opponent, side by side and with the same dice."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import combinations

from barpoint.bench.players.players import EnginePlayer
from barpoint.bench.players.seats import Seated
from barpoint.bench.players.ubgi import UbgiPlayer
from barpoint.engine.engine import Engine

from .automated_match import AutomatedMatch
from .differences import Comparison, all_differences
from .progress import Place, ProgressFile
from .settings import MatchSettings


def seat_players(stack: ExitStack, settings: MatchSettings, threads: int) -> list[Seated]:
    """Once for all rounds, since a training run may be overwriting their weights."""
    seating = settings.seating(stack, threads)
    players = [seating.seat(spec, settings.players_effort(), settings.seed + 1) for spec in settings.player_specs()]
    return [replace(players[0], name="barpoint")] if settings.weights else _told_apart(players, settings.players)


def seat_opponent(stack: ExitStack, settings: MatchSettings, number: int, threads: int) -> Seated:
    spec = settings.opponent_specs()[number]
    return settings.seating(stack, threads).seat(spec, settings.effort_of_opponent(spec), settings.seed)


def _told_apart(players: list[Seated], specs: Sequence[str]) -> list[Seated]:
    """Every training run calls its weights the same."""
    uses = Counter(player.name for player in players)
    names = [spec if uses[player.name] > 1 else player.name for player, spec in zip(players, specs, strict=True)]
    return [
        replace(player, name=f"{name} ({number})" if names.count(name) > 1 else name)
        for number, (player, name) in enumerate(zip(players, names, strict=True), 1)
    ]


class Round:
    def __init__(
        self,
        settings: MatchSettings,
        players: Sequence[Seated],
        opponent: Seated,
        threads: int,
        *,
        number: int = 0,
        progress: ProgressFile | None = None,
        keep_actions: bool = False,
    ) -> None:
        """Whatever `progress` holds for the round with this `number` is not played again."""
        self.settings, self.players, self.opponent, self._threads = settings, players, opponent, threads
        self.matches = [
            AutomatedMatch(settings, (player, opponent), Place(at, number), threads, progress, keep_actions)
            for at, player in enumerate(players)
        ]
        # With several players, what is tested is their differences.
        pairs = combinations(self.matches, 2) if len(players) > 1 else [self.matches]
        self.tests = [(settings.new_sprt(), pair) for pair in pairs] if settings.sprt else []
        if self.tests and len(players) == 1:
            self.matches[0].sprt = self.tests[0][0]
        self._update_tests()

    @property
    def contests_ended(self) -> int:
        return sum(len(match.contests) for match in self.matches)

    @property
    def is_finished(self) -> bool:
        return all(match.is_finished for match in self.matches)

    def play(self, on_contest: Callable[[], object] = lambda: None) -> None:
        """Whatever stops it, the matches keep the contests that ended."""
        if self.is_finished:
            return
        for seated in (*self.players, self.opponent):
            if self.settings.cube and isinstance(seated.player, UbgiPlayer):
                seated.player.check_cube()
        judge = self._luck_judge()
        steps = {match: match.play(judge) for match in self.matches}
        while unfinished := [match for match in self.matches if not match.is_finished]:
            next(steps[min(unfinished, key=lambda match: len(match.scores))])
            self._update_tests()
            on_contest()

    def _update_tests(self) -> None:
        for test, matches in self.tests:
            # In the order in which they began: the pairs that end first are the short ones.
            while not test.is_decided and None not in (means := [each.pair_score(test.samples) for each in matches]):
                first, *second = (mean or 0.0 for mean in means)
                test.add(first - sum(second))
        if self.tests and all(test.is_decided for test, _ in self.tests):
            for match in self.matches:
                match.end_at(2 * max(test.samples for test, _ in self.tests))

    def _luck_judge(self) -> Engine | None:
        """Several players need one judge, so that the same game gives them the same result."""
        if not self.settings.luck:
            return None
        first = self.players[0].player
        if len(self.players) == 1 and isinstance(first, EnginePlayer) and not first.engine.is_supplied:
            return first.engine
        return Engine(None, self._threads, quick_start=True)


def compare(rounds: Sequence[Round]) -> Comparison:
    """The players' differences over these rounds together. Each round has its own sequential tests."""
    first = rounds[0]
    names = [player.name for player in first.players]
    differences = all_differences(names, [[match.scores for match in each.matches] for each in rounds])
    if len(rounds) == 1 and first.tests:
        differences = [replace(each, sprt=test) for each, (test, _) in zip(differences, first.tests, strict=True)]
    opponents, settings = [each.opponent.name for each in rounds], first.settings
    return Comparison(
        differences, opponents, settings.length > 0, settings.luck, all(each.is_finished for each in rounds)
    )
