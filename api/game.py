"""A game that keeps the turn, the cube and the score right; and many games at once, as arrays."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from barpoint.engine.errors import InputError
from barpoint.engine.hints import RankedPlay
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.bulk_games import BulkGames, GameStarts
from barpoint.engine.rules.cup import DiceCup
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.variation import Variation, has_opening_roll, variation_starting_at

from .checks import checked_dice, checked_position, checked_variation, each_position, whole_number
from .plays import Play, read_play

_CUBE_WORDS = {act.value: act for act in (Act.ROLL, Act.DOUBLE, Act.TAKE, Act.PASS, Act.BEAVER)}
_CUBE_WORDS |= {"no double": Act.ROLL, "redouble": Act.DOUBLE, "drop": Act.PASS}
_Positions = Position | str | Iterable[Position | str]
_OPENING = Position()
_MOST_GAMES = 200_000


class Game:
    """Whatever is refused raises InputError and changes nothing."""

    def __init__(
        self, position: Position | str = _OPENING, seed: int | None = None, *, variation: str | None = None
    ) -> None:
        """At a starting position, with no dice and a cube of 1, it throws the opening roll to see who begins.

        A `variation` puts its own starting position in the place of another's, and holds for the games that follow.
        """
        self._cup = DiceCup(_checked_seed(seed))
        self._begin(_first_game(position, variation))

    @property
    def variation(self) -> Variation:
        return self._game.variation

    @property
    def position(self) -> Position:
        return self._game.position

    @property
    def over(self) -> bool:
        return self._game.over

    @property
    def winner(self) -> int | None:
        return self._game.winner

    @property
    def points(self) -> int:
        """The points that the winner gets."""
        return self._game.points

    @property
    def score(self) -> tuple[int, int]:
        """The score by seat, with this game counted once it is over."""
        return self._game.final_score()

    def roll(self, dice: Dice | str | None = None) -> Dice:
        """Throws the dice, or sets them."""
        self._game.apply(Action(self.position, Act.ROLL))
        self._game.roll(self._cup.roll() if dice is None else checked_dice(dice))
        assert self.position.dice
        return self.position.dice

    def apply(self, action: Action | Play | RankedPlay | str) -> Position:
        """A play, or one of `roll`, `double`, `take`, `pass` and `beaver`. Returns the position that follows.

        A beaver is taken at once.
        """
        if self.over:
            raise InputError("the game is over")
        if not isinstance(action, Action):
            action = self._read(action)
        elif action.position != self.position:
            raise InputError("that action was chosen in another position")
        if action.act == Act.ROLL:
            self.roll()
        else:
            self._game.apply(action)
            if action.act == Act.BEAVER:
                self._game.act_on_cube(Act.TAKE)
        return self.position

    def resign(self, seat: int, size: int = 1) -> None:
        """Ends the game with a single game, a gammon or a backgammon given up."""
        self._game.resign(whole_number(seat, "a seat", 0, 1), whole_number(size, "a resignation's size", 1, 3))

    def next_game(self) -> "Game | None":
        """The game that follows, with the Crawford rule. None once the match is won."""
        if not self.over:
            raise InputError("this game is not over")
        if (following := self._game.next_game()) is None:
            return None
        successor = Game.__new__(Game)
        successor._cup = self._cup
        successor._begin(following)
        return successor

    def _begin(self, record: GameRecord) -> None:
        self._game = record
        if has_opening_roll(record.start) and record.start.cube == 1:
            record.open_with(*self._cup.opening())

    def _read(self, action: Play | RankedPlay | str) -> Action:
        act = _CUBE_WORDS.get(action.strip().lower()) if isinstance(action, str) else None
        if act:
            return Action(self.position, act)
        if isinstance(action, str) and not self.position.dice and "/" not in action:
            raise InputError(f"{action[:40]!r} is not one of {', '.join(_CUBE_WORDS)}, and a play needs dice")
        play = read_play(self.position, action)
        return Action(self.position, Act.PLAY, play.board, play.path)


class Games(BulkGames):
    """Cubeless games that are stepped together. Each begins as a `Game` does, and begins again when it ends."""

    def __init__(
        self, count: int, position: _Positions = _OPENING, seed: int | None = None, *, variation: str | None = None
    ) -> None:
        """With a list of positions, each game that begins takes the next of them, round and round."""
        self._variation = variation
        games = whole_number(count, "the number of games", 1, _MOST_GAMES)
        super().__init__(games, _starts(position, variation), _checked_seed(seed))

    def reset(self, position: _Positions | None = None, seed: int | None = None) -> None:
        """Begins every game again, from the first of the same positions or of these.

        With a `seed` the games are those of a new `Games`; without, the dice go on. If it refuses, nothing changes.
        """
        starts = self._starts if position is None else GameStarts.of(_starts(position, self._variation))
        if seed is not None:
            self._rng = np.random.default_rng(_checked_seed(seed))
        self._begin_all(starts)


def _starts(given: _Positions, variation: str | None) -> list[Position]:
    if isinstance(given, Position | str):
        return [_first_game(given, variation).start]
    starts = each_position(lambda position: _first_game(position, variation).start, given, "the positions")
    if not starts:
        raise InputError("the list of positions is empty")
    return starts


def _first_game(position: Position | str, variation: str | None) -> GameRecord:
    start = replace(checked_position(position), resignation=None)
    by_board = variation_starting_at(start.board)
    played = (by_board or Variation.BACKGAMMON) if variation is None else checked_variation(variation)
    return GameRecord(replace(start, board=played.board) if by_board else start, variation=played)


def _checked_seed(seed: int | None) -> int | None:
    return None if seed is None else whole_number(seed, "a seed", 0, 2**64)
