"""Plays many games in lockstep. The runner owns the rules, dice and score, and checks every play."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from barpoint.bench.players.failures import MOST_FAILURES_IN_A_ROW, Failure, Fault
from barpoint.bench.players.players import Player
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.cup import DiceCup
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import LARGEST_CUBE, Decision, Position
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.engine.rules.variation import Variation, has_opening_roll, variation_starting_at
from barpoint.protocol.ids.gnubg_ids import gnubg_id

_AT_ONCE = 256


@dataclass(frozen=True)
class Conditions:
    contests: int  # money games, or matches
    seed: int
    cubeful: bool = False
    length: int = 0
    starts: Sequence[Position] = ()  # the pairs of contests take them in turn

    @property
    def rules(self) -> Position:
        limit = LARGEST_CUBE if self.cubeful else 1
        return Position(match_length=self.length, jacoby=False, beavers=False, cube_limit=limit)

    def start_of(self, pair: int) -> Position:
        """Under these rules. A start keeps its cube if there is one in play, and its score in a match."""
        if not self.starts:
            return self.rules
        given = self.starts[pair % len(self.starts)]
        start = replace(self.rules, board=given.board, player=given.player, dice=given.dice)
        if self.cubeful:
            start = replace(start, cube=given.cube, cube_owner=given.cube_owner)
        if self.length and given.match_length:
            start = replace(start, score=given.score, crawford=given.crawford)
        return start

    def variation_of(self, pair: int) -> Variation:
        """A match that starts from Nackgammon's position is Nackgammon throughout."""
        return variation_starting_at(self.start_of(pair).board) or Variation.BACKGAMMON


class Forfeit(NamedTuple):
    side: int  # 0 for the first player
    failure: Failure
    cube: int  # that the game was being played for


@dataclass
class Contest:
    """One money game or one match. Contests 2n and 2n + 1 have the same dice, with the seats swapped."""

    number: int
    games: list[GameRecord] = field(default_factory=list)
    luck: float = 0.0  # the first player's, as a value: points, or twice the match winning chance
    forfeit: Forfeit | None = None  # if it was abandoned

    @property
    def pair(self) -> int:
        return self.number // 2

    @property
    def seat(self) -> int:
        """The first player's."""
        return self.number % 2

    @property
    def game(self) -> GameRecord:
        return self.games[-1]

    @property
    def has_ended(self) -> bool:
        return self.forfeit is not None or self.game.over


class Runner:
    def __init__(
        self,
        players: tuple[Player, Player],
        conditions: Conditions,
        luck_judge: Engine | None,
        played: Collection[int] = (),
    ) -> None:
        """`played` has the numbers of contests to leave out."""
        self._players = players
        self._conditions = conditions
        self._luck_judge = luck_judge
        self._played = played
        self._cups: dict[int, DiceCup] = {}
        self._failures_in_a_row = [0, 0]
        self._fatal_failure: Failure | None = None

    def play(self, at_once: int = _AT_ONCE) -> Iterator[Contest]:
        """Yields contests as they end, won or abandoned."""
        waiting = (number for number in range(self._conditions.contests) if number not in self._played)
        active: list[Contest] = []
        while active := active + list(map(self._start_contest, islice(waiting, at_once - len(active)))):
            self._settle_cubes(active)
            self._make_plays([contest for contest in active if not contest.has_ended])
            for contest in active:
                if self._conditions.length and contest.game.over and (following := contest.game.next_game()):
                    self._start_game(contest, following)
                if contest.has_ended:
                    del self._cups[contest.number]
                    yield contest
            if self._fatal_failure:
                raise BarpointError(
                    f"stopped after {MOST_FAILURES_IN_A_ROW} failures in a row. The last: {self._fatal_failure}"
                )
            active = [contest for contest in active if not contest.has_ended]

    def _start_contest(self, number: int) -> Contest:
        contest = Contest(number)
        start, variation = self._conditions.start_of(contest.pair), self._conditions.variation_of(contest.pair)
        self._start_game(contest, GameRecord(start, variation=variation))
        return contest

    def _start_game(self, contest: Contest, game: GameRecord) -> None:
        cup = self._cups[contest.number] = DiceCup(f"{self._conditions.seed} {contest.pair} {len(contest.games)}")
        contest.games.append(game)
        if has_opening_roll(game.start):
            game.open_with(*cup.opening())

    def _settle_cubes(self, active: list[Contest]) -> None:
        if self._conditions.cubeful:
            for decision in (Decision.DOUBLE, Decision.TAKE):
                self._ask([c for c in active if not c.has_ended and c.game.position.decision == decision], {})

    def _make_plays(self, moving: list[Contest]) -> None:
        if not moving or self._fatal_failure:
            return
        for contest in moving:
            if not contest.game.position.dice:
                contest.game.roll(self._cups[contest.number].roll())
        self._count_luck(moving)
        positions = [contest.game.position for contest in moving]
        results = legal_results_of_each([p.board for p in positions], [p.dice for p in positions])
        legal = dict(zip((contest.number for contest in moving), results, strict=True))
        for contest in moving:
            if len(legal[contest.number]) == 1:
                contest.game.play(*next(iter(legal[contest.number].items())))
        self._ask([contest for contest in moving if len(legal[contest.number]) > 1], legal)

    def _count_luck(self, moving: list[Contest]) -> None:
        # A roll that came with the starting position was not thrown.
        moving = [contest for contest in moving if contest.game.has_actions or not contest.game.start.dice]
        if self._luck_judge is None or not moving:
            return
        positions = [contest.game.position for contest in moving]
        openings = [not contest.game.has_actions and has_opening_roll(contest.game.start) for contest in moving]
        lucks = self._luck_judge.luck(positions, openings, cubeless=not self._conditions.cubeful)
        for contest, position, luck in zip(moving, positions, lucks.tolist(), strict=True):
            contest.luck += luck if position.player == contest.seat else -luck

    def _ask(self, deciding: list[Contest], legal: Mapping[int, Mapping[bytes, int]]) -> None:
        by_side = [[c for c in deciding if c.game.position.decider == c.seat ^ side] for side in (0, 1)]
        for side, own in enumerate(by_side):
            if not own or self._fatal_failure:
                continue
            for contest, choice in zip(own, self._players[side].choose([c.game.position for c in own]), strict=True):
                failure = choice if isinstance(choice, Failure) else _apply(contest, side, choice, legal)
                self._failures_in_a_row[side] = self._failures_in_a_row[side] + 1 if failure else 0
                if failure:
                    contest.forfeit = Forfeit(side, failure, contest.game.position.cube)
                if self._failures_in_a_row[side] >= MOST_FAILURES_IN_A_ROW:
                    self._fatal_failure = failure
                    return


def _apply(contest: Contest, side: int, choice: Action, legal: Mapping[int, Mapping[bytes, int]]) -> Failure | None:
    try:
        contest.game.apply(choice, legal.get(contest.number))
    except InputError:
        who, where = ("first", "second")[side], gnubg_id(contest.game.position)
        return Failure(Fault.ILLEGAL, f"the {who} player made an illegal {choice.act} at {where}")
    return None


def completed(contests: Sequence[Contest]) -> list[Contest]:
    """The contests that were not abandoned, in the order in which they began."""
    return sorted((contest for contest in contests if not contest.forfeit), key=lambda contest: contest.number)
