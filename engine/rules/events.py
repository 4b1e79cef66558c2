"""What can happen in a game. Each function gives the event that follows from a position, or refuses an illegal act."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from barpoint.engine.errors import InputError

from .action import Action
from .board import CHECKERS, OPPONENT_OFF, flip, points_won
from .dice import Dice
from .position import Act, Position, Resignation, stack_boards

if TYPE_CHECKING:
    from barpoint.engine.opinions import Opinion
    from barpoint.engine.verdict import Verdict

_REFUSALS = {
    Act.PLAY: "the dice have not been rolled",
    Act.ROLL: "the dice cannot be rolled now",
    Act.DOUBLE: "the cube cannot be turned now",
    Act.TAKE: "no double has been offered",
    Act.PASS: "no double has been offered",
    Act.BEAVER: "no double has been offered",
    Act.RESIGN: "a resignation needs its size",
    Act.ACCEPT: "a resignation needs its size",
}


class SetUp(StrEnum):
    """What a file or a user can set, where play alone would not lead."""

    BOARD = "set board"
    TURN = "set turn"  # who is on roll, perhaps with dice
    CUBE_VALUE = "set cube value"
    CUBE_OWNER = "set cube owner"
    RESULT = "set result"  # as by a forfeit


class GameResult(NamedTuple):
    winner: int
    points: int
    margin: int = 0  # 1, 2 or 3 if the game was played to the end

    def added_to(self, score: tuple[int, int]) -> tuple[int, int]:
        first, second = score
        return (first, second + self.points) if self.winner else (first + self.points, second)


@dataclass(frozen=True, slots=True)
class Event:
    kind: Act | SetUp
    seat: int
    before: Position
    after: Position  # at the score with which the game began, even if it has ended
    action: Action | None = None  # for a play or a cube action, except the answer to a beaver, which is not judged
    result: GameResult | None = None  # if it ends the game
    comment: str = ""
    analysis: tuple["Verdict", ...] = ()  # a play's begins with the verdict on not doubling, if there was the chance
    opinions: tuple["Opinion", ...] = ()  # the analysis that came with a file


def require_legal(position: Position, act: Act) -> None:
    if act not in position.legal_acts:
        raise InputError("beavers are not allowed here" if act == Act.BEAVER and position.doubled else _REFUSALS[act])


def roll(position: Position, dice: Dice) -> Event:
    require_legal(position, Act.ROLL)
    return Event(Act.ROLL, position.player, position, replace(position, dice=(max(dice), min(dice))))


def play(position: Position, board: bytes, path: int = 0, rated: bool = True) -> Event:
    """`board` has the opponent on roll, and is not checked. A play that is not `rated` cannot be judged."""
    require_legal(position, Act.PLAY)
    after, result = replace(position, board=board, dice=None, player=1 - position.player), None
    if after.points[OPPONENT_OFF] == -CHECKERS:
        margin = int(points_won(flip(stack_boards([board])))[0])
        result = GameResult(position.player, position.cube * (margin if position.gammons_count else 1), margin)
    action = Action(position, Act.PLAY, board if rated else None, path)
    return Event(Act.PLAY, position.player, position, after, action, result)


def unplayed_roll(position: Position) -> Event:
    """A roll at which a file stops. It counts for the player's luck."""
    require_legal(position, Act.PLAY)
    return Event(Act.PLAY, position.player, position, position, Action(position, Act.PLAY))


def act_on_cube(position: Position, act: Act) -> Event:
    """Whoever was doubled first owns the cube, however many beavers follow."""
    require_legal(position, act)
    seat, result = position.decider, None
    if act == Act.DOUBLE:
        after = replace(position, doubled=True)
    elif act == Act.BEAVER:
        after = replace(position.with_cube_taken(), doubled=True, beavers_made=position.beavers_made + 1)
    elif act == Act.TAKE:
        after = position.with_cube_taken()
    else:
        after, result = replace(position, doubled=False, beavers_made=0), GameResult(1 - seat, position.cube)
    return Event(act, seat, position, after, None if position.beavers_made else Action(position, act), result)


def resign(position: Position, seat: int, size: int) -> Event:
    """A resignation that is accepted. Its position `before` has it on offer."""
    if not 1 <= size <= 3:
        raise InputError("a player resigns a single game, a gammon or a backgammon")
    offered = replace(position, resignation=Resignation(seat, size))
    return Event(Act.RESIGN, seat, offered, position, result=GameResult(1 - seat, size * position.cube))


def set_up(kind: SetUp, before: Position, after: Position) -> Event:
    return Event(kind, after.player, before, after)
