"""Plays many games in lockstep. The runner owns the rules, dice and score, and checks every play."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from barpoint.bench.players.players import Player
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.rules.game import Act, Action, Game
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.protocol.ids.gnubg_ids import gnubg_id

_AT_ONCE = 256


@dataclass(frozen=True)
class Conditions:
    contests: int  # money games, or matches
    seed: int
    cubeful: bool = False
    length: int = 0


@dataclass
class Contest:
    """One money game or one match. Contests 2n and 2n + 1 have the same dice, with the seats swapped."""

    number: int
    games: list[Game] = field(default_factory=list)
    luck: float = 0.0  # the first player's, as a value: points, or twice the match winning chance
    failure: str | None = None
    dice: random.Random = field(default_factory=random.Random, repr=False)

    @property
    def pair(self) -> int:
        return self.number // 2

    @property
    def seat(self) -> int:
        """The first player's."""
        return self.number % 2

    @property
    def game(self) -> Game:
        return self.games[-1]


class Runner:
    def __init__(self, players: tuple[Player, Player], conditions: Conditions, luck_judge: Engine | None) -> None:
        self._players = players
        self._conditions = conditions
        self._luck_judge = luck_judge

    def play(self, at_once: int = _AT_ONCE) -> Iterator[Contest]:
        """Yields contests as they end, won or abandoned."""
        started = 0
        active: list[Contest] = []
        while active or started < self._conditions.contests:
            while len(active) < at_once and started < self._conditions.contests:
                active.append(Contest(started))
                rules = Position(match_length=self._conditions.length, jacoby=False, beavers=False)
                self._start_game(active[-1], Game(rules if self._conditions.cubeful else replace(rules, cube_limit=1)))
                started += 1
            self._settle_cubes(active)
            self._make_plays([contest for contest in active if not contest.failure and not contest.game.over])
            for contest in active:
                if self._conditions.length and contest.game.over and (following := contest.game.next_game()):
                    self._start_game(contest, following)
            yield from (contest for contest in active if contest.failure or contest.game.over)
            active = [contest for contest in active if not contest.failure and not contest.game.over]

    def _start_game(self, contest: Contest, game: Game) -> None:
        contest.dice.seed(f"{self._conditions.seed} {contest.pair} {len(contest.games)}")
        contest.games.append(game)
        first, second = contest.dice.sample(range(1, 7), 2)
        game.open_with(int(second > first), (first, second))

    def _settle_cubes(self, active: list[Contest]) -> None:
        if not self._conditions.cubeful:
            return
        for decision in (Decision.DOUBLE, Decision.TAKE):
            deciding = [c for c in active if not c.failure and c.game.position.decision == decision]
            for contest, choice in self._ask(deciding):
                if choice.act != Act.ROLL:
                    contest.game.act_on_cube(choice.act)

    def _make_plays(self, moving: list[Contest]) -> None:
        if not moving:
            return
        for contest in moving:
            if not contest.game.position.dice:
                contest.game.roll((contest.dice.randint(1, 6), contest.dice.randint(1, 6)))
        self._count_luck(moving)
        positions = [contest.game.position for contest in moving]
        results = legal_results_of_each([p.board for p in positions], [p.dice for p in positions])
        legal = dict(zip((contest.number for contest in moving), results, strict=True))
        for contest in moving:
            if len(legal[contest.number]) == 1:
                contest.game.play(*next(iter(legal[contest.number].items())))
        for contest, choice in self._ask([c for c in moving if len(legal[c.number]) > 1]):
            if choice.board is not None and choice.board in legal[contest.number]:
                contest.game.play(choice.board, legal[contest.number][choice.board])
            else:
                side = "first" if contest.game.position.player == contest.seat else "second"
                contest.failure = f"the {side} player made an illegal play at {gnubg_id(contest.game.position)}"

    def _count_luck(self, moving: list[Contest]) -> None:
        if self._luck_judge is None:
            return
        positions = [contest.game.position for contest in moving]
        openings = [not contest.game.actions for contest in moving]
        lucks = self._luck_judge.luck(positions, openings, cubeless=not self._conditions.cubeful)
        for contest, position, luck in zip(moving, positions, lucks.tolist(), strict=True):
            contest.luck += luck if position.player == contest.seat else -luck

    def _ask(self, deciding: list[Contest]) -> list[tuple[Contest, Action]]:
        answered = []
        for side, player in enumerate(self._players):
            own = [contest for contest in deciding if contest.game.position.decider == contest.seat ^ side]
            choices = player.choose([contest.game.position for contest in own]) if own else []
            for contest, choice in zip(own, choices, strict=True):
                if isinstance(choice, BarpointError):
                    contest.failure = str(choice)
                else:
                    answered.append((contest, choice))
        return answered


def completed(contests: Sequence[Contest]) -> list[Contest]:
    """Those that were not abandoned, in the order in which they began."""
    return sorted((contest for contest in contests if not contest.failure), key=lambda contest: contest.number)
