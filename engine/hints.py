"""The engine's answers. Equities are for the player on roll, per unit of the cube, normalised in a match."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from barpoint.engine.cube.action import SAME
from barpoint.engine.cube.action import CubeAction as CubeAction
from barpoint.engine.cube.stakes import Stake
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import WIDTH, Boards
from barpoint.engine.rules.plays import Hop, Paths, hops_of
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.turn import turned

from .arrays import Floats, Ints

if TYPE_CHECKING:
    from .opinions import Estimate

_Record = TypeVar("_Record", bound=tuple[Any, ...])

# Below this confidence, text says that a choice is too close to call.
TOO_CLOSE = 0.8
# In place of an effort's name.
ROLLOUT = "rollout"


class Probabilities(NamedTuple):
    """Cubeless and cumulative: wins include gammons, and gammons include backgammons."""

    win: float
    win_gammon: float
    win_backgammon: float
    lose_gammon: float
    lose_backgammon: float

    @property
    def money_equity(self) -> float:
        return 2 * self.win - 1 + self.win_gammon + self.win_backgammon - self.lose_gammon - self.lose_backgammon

    def for_opponent(self) -> "Probabilities":
        return Probabilities(1 - self.win, self.lose_gammon, self.lose_backgammon, *self[1:3])


def _records(kind: type[_Record], *columns: Iterable[Any]) -> list[_Record]:
    """Named tuples from their fields' columns, several times faster than by calling `kind`."""
    return list(map(tuple.__new__, repeat(kind), zip(*columns, strict=True)))


def cumulative(chances: Floats) -> Floats:
    """Rows of outcomes as rows of the fields of `Probabilities`."""
    win, gammon, backgammon, _, lose_gammon, lose_backgammon = chances.T
    gammons = backgammon + gammon
    columns = [gammons + win, gammons, backgammon, lose_backgammon + lose_gammon, lose_backgammon]
    return np.array(columns).clip(0, 1).T


def to_probabilities(chances: Floats) -> list[Probabilities]:
    return _records(Probabilities, *cumulative(chances).T.tolist())


def from_probabilities(probabilities: Probabilities) -> list[float]:
    win, gammon, backgammon, lose_gammon, lose_backgammon = probabilities
    lose = 1 - win
    return [
        win - gammon,
        gammon - backgammon,
        backgammon,
        lose - lose_gammon,
        lose_gammon - lose_backgammon,
        lose_backgammon,
    ]


class RankedPlay(NamedTuple):
    path: int
    board: bytes  # after the play, with the opponent on roll
    equity: float
    plies: int
    probabilities: Probabilities

    @property
    def hops(self) -> list[Hop]:
        return hops_of(self.path)


class PlayLists(NamedTuple):
    """The best plays of many rolls, as the fields of `RankedPlay` in columns. A blocked roll has one, with path 0."""

    paths: Paths
    boards: Boards
    equities: Floats
    plies: Ints
    probabilities: Floats
    starts: list[int]  # the first row of each roll, then the row count

    def by_roll(self) -> list[tuple[RankedPlay, ...]]:
        plays = _records(
            RankedPlay,
            self.paths.tolist(),
            self.boards.view(f"V{WIDTH}").ravel().tolist(),
            self.equities.tolist(),
            self.plies.tolist(),
            _records(Probabilities, *self.probabilities.T.tolist()),
        )
        return [tuple(plays[start:end]) for start, end in pairwise(self.starts)]


@dataclass(frozen=True, slots=True)
class ResignationAnswer:
    """Unlike all other equities, these are for the player who is offered the resignation."""

    accepted: float
    rejected: float

    @property
    def accept(self) -> bool:
        return self.accepted >= self.rejected - SAME


class RolledOut(NamedTuple):
    by_rank: dict[int, "Estimate"]  # of a hint's plays, or of no double and double/take
    # A search errs alike in all of a roll's plays, so the others are compared as if the trials had moved them too.
    correction: float = 0.0

    @property
    def estimates(self) -> list["Estimate"]:
        return list(self.by_rank.values())


@dataclass(frozen=True, slots=True)
class Hint:
    position: Position
    decision: Decision
    plies: int
    cubeful: bool
    equity: float  # with best play from here
    probabilities: Probabilities
    plays: tuple[RankedPlay, ...] = ()  # best first; empty unless the dice can be played
    cube: CubeAction | None = None  # for a double or a take
    resignation: ResignationAnswer | None = None  # `plays` and `cube` then say how the game would go on
    effort: str = ""  # its name
    confidence: float | None = None  # that the first choice is the best; from the effort `deep` up
    rollout: RolledOut | None = None

    def rollout_of(self, rank: int) -> "Estimate | None":
        return self.rollout.by_rank.get(rank) if self.rollout else None

    def comparable_equity(self, play: RankedPlay) -> float:
        if self.rollout and self.plays.index(play) not in self.rollout.by_rank:
            return play.equity + self.rollout.correction
        return play.equity

    def loss_of(self, play: RankedPlay) -> float:
        return max(self.comparable_equity(self.plays[0]) - self.comparable_equity(play), 0.0)

    def best_action(self, may_beaver: bool = True) -> Action:
        """The best action in the game itself, once any resignation has been turned down."""
        position, cube = self.position, self.cube
        if self.plays:
            return Action(position, Act.PLAY, self.plays[0].board, self.plays[0].path)
        if position.dice:
            return Action(position, Act.PLAY, turned(position.board))
        if cube and position.doubled:
            return Action(position, Act.BEAVER if cube.beaver and may_beaver else Act.TAKE if cube.take else Act.PASS)
        return Action(position, Act.DOUBLE if cube and cube.double else Act.ROLL)

    def led_by(self, plays: tuple[RankedPlay, ...]) -> "Hint":
        first = plays[0]
        return replace(self, plays=plays, plies=first.plies, equity=first.equity, probabilities=first.probabilities)


def cube_action(stake: Stake, no_double: float, double_take: float) -> CubeAction:
    """The action from estimates of the two equities, held to what the rules make certain."""
    if stake.doubles_freely:
        # Waiting with a double that risks nothing cannot beat having it taken now.
        no_double = min(no_double, double_take)
    if stake.jacoby:
        no_double = min(no_double, 1.0)
    return CubeAction(no_double, double_take, beavers=stake.beavers)


def with_cube_equities(hint: Hint, stake: Stake, no_double: float, double_take: float) -> Hint:
    """A hint without dice, given these estimates."""
    cube = cube_action(stake, no_double, double_take)
    if hint.decision == Decision.ROLL:
        return replace(hint, equity=cube.no_double)
    return replace(hint, cube=cube, equity=cube.doubled if hint.position.doubled else cube.equity)
