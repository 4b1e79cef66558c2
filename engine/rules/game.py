"""The rules of a game and a match as a state machine, which keeps the record of what was done."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from barpoint.engine.errors import InputError

from .board import CHECKERS, OPPONENT_OFF, flip, points_won
from .dice import Dice
from .position import Position, Resignation, stack_boards
from .turn import legal_results


class Act(StrEnum):
    PLAY = "play"
    ROLL = "roll"  # chose not to double; never recorded, since the play that follows implies it
    DOUBLE = "double"
    TAKE = "take"
    PASS = "pass"
    BEAVER = "beaver"
    # A game keeps these two as its `resigned_at`.
    RESIGN = "resign"
    ACCEPT = "accept"


@dataclass(frozen=True, slots=True)
class Action:
    position: Position  # before it
    act: Act
    board: bytes | None = None  # after a play, with the opponent on roll; None if unrecorded or illegal
    path: int = 0
    set_up: bool = False  # the position was set, dice and all, so there was no chance to double


@dataclass
class Game:
    """Methods refuse an action that is out of turn. Only `apply` checks that a play is legal."""

    position: Position
    actions: list[Action] = field(default_factory=list)
    winner: int | None = None
    points: int = 0
    margin: int = 0  # 1, 2 or 3 if the game was played to the end
    resigned_at: Position | None = None  # with the resignation that ended the game on offer
    start: Position = field(init=False)
    _dice_were_set: bool = field(default=False, init=False, repr=False)

    def __post_init__(self) -> None:
        self.start = self.position

    @property
    def over(self) -> bool:
        return self.winner is not None

    def apply(self, action: Action, legal: Mapping[bytes, int] | None = None) -> None:
        """Carries out a player's choice. `ROLL` only declines to double: the dice are then for `roll` to give.

        `legal` saves time where `legal_results` is known already.
        """
        position = self.position
        if action.act == Act.PLAY:
            self._require(position.dice is not None, "the dice have not been rolled")
            legal = legal or legal_results(position.board, position.dice)
            if action.board is None or action.board not in legal:
                raise InputError("that play is not legal")
            self.play(action.board, legal[action.board])
        elif action.act == Act.ROLL:
            self._require(not position.dice and not position.doubled, "the dice cannot be rolled now")
        else:
            self._require(action.act not in (Act.RESIGN, Act.ACCEPT), "a resignation needs its size")
            self.act_on_cube(action.act)

    def open_with(self, player: int, dice: Dice) -> None:
        self.position = replace(self.position, player=player)
        self.roll(dice)

    def set_up(self, position: Position) -> None:
        """Puts the game in a position that it did not reach by play."""
        self.position, self._dice_were_set = position, position.dice is not None
        if not self.actions:
            self.start = position

    def roll(self, dice: Dice) -> None:
        self._require(not self.position.dice and not self.position.doubled, "the dice cannot be rolled now")
        self.position = replace(self.position, dice=(max(dice), min(dice)))

    def play(self, board: bytes, path: int = 0, rated: bool = True) -> None:
        """`board` has the opponent on roll. A play that is not `rated` is recorded without its result."""
        before = self.position
        self._require(before.dice is not None, "the dice have not been rolled")
        self.actions.append(Action(before, Act.PLAY, board if rated else None, path, self._dice_were_set))
        self._dice_were_set = False
        self.position = replace(before, board=board, dice=None, player=1 - before.player)
        if self.position.points[OPPONENT_OFF] == -CHECKERS:
            self.margin = int(points_won(flip(stack_boards([board])))[0])
            gammons_count = before.match_length or not before.jacoby or before.cube_owner is not None
            self.end(before.player, before.cube * (self.margin if gammons_count else 1))

    def act_on_cube(self, act: Act) -> None:
        before = self.position
        if act == Act.DOUBLE:
            allowed = before.may_double and not before.dice and not before.doubled
            self._require(allowed, "the cube cannot be turned now")
            self.position = replace(before, doubled=True)
        else:
            self._require(before.doubled, "no double has been offered")
            self._answer_double(act)
        self.actions.append(Action(before, act))

    def resign(self, seat: int, size: int) -> None:
        """Ends the game with a resignation that was accepted."""
        self._require(1 <= size <= 3, "a player resigns a single game, a gammon or a backgammon")
        self.resigned_at = replace(self.position, resignation=Resignation(seat, size))
        self.end(1 - seat, size * self.position.cube)

    def end(self, winner: int, points: int) -> None:
        self.winner, self.points = winner, points

    def final_score(self) -> tuple[int, int]:
        first, second = self.start.score
        return first + self.points * (self.winner == 0), second + self.points * (self.winner == 1)

    def next_game(self) -> "Game | None":
        """None once the match is won."""
        length, score = self.start.match_length, self.final_score()
        if length and max(score) >= length:
            return None
        crawford = length > 0 and max(score) == length - 1 > max(self.start.score)
        start = self.start
        rules = Position(match_length=length, jacoby=start.jacoby, beavers=start.beavers, cube_limit=start.cube_limit)
        return Game(replace(rules, score=score, crawford=crawford))

    def _answer_double(self, act: Act) -> None:
        before = self.position
        if act == Act.PASS:
            self.position = replace(before, doubled=False)
            self.end(before.player, before.cube)
            return
        cube = before.cube * (4 if act == Act.BEAVER else 2)
        if act == Act.BEAVER:
            self._require(before.may_beaver, "beavers are not allowed here")
        self.position = replace(before, doubled=False, cube=cube, cube_owner=before.decider)

    def _require(self, allowed: bool, reason: str) -> None:
        if self.over or not allowed:
            raise InputError("the game is over" if self.over else reason)


@dataclass(frozen=True)
class Details:
    """What a file says about a match besides its games."""

    date: str | None = None  # as 2024-03-01, unless the file leaves its meaning open
    event: str | None = None
    round: str | None = None
    site: str | None = None
    ratings: tuple[float | None, float | None] = (None, None)


@dataclass
class Match:
    """A match, or a money session if the length is 0. Players are in seat order."""

    names: tuple[str, str]
    length: int
    games: list[Game] = field(default_factory=list)
    details: Details = field(default_factory=Details)
    crawford_rule: bool = True
