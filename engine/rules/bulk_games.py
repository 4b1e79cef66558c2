"""Many cubeless games, stepped together as arrays. A game that ends starts again at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barpoint.engine.arrays import Flags, Ints, group_argmax
from barpoint.engine.errors import InputError

from .board import CHECKERS, COLUMNS, OFF, WIDTH, Boards, flip, points_won
from .dice import MIXED_ROLLS, ROLL_INDEX, ROLLS
from .plays import Plays, distinct_plays
from .position import Position, stack_boards
from .variation import has_opening_roll

_ROLLS_OF_36 = ROLLS[ROLL_INDEX[1:, 1:].ravel()]


@dataclass(frozen=True, eq=False)
class Afterstates:
    """A row for each legal play of each game, game by game. A roll that cannot be played has one, which passes."""

    boards: NDArray[np.int8]  # seen by the opponent, who is then on roll
    points: NDArray[np.int8]  # that the play wins by ending the game, or 0
    game: Ints
    first: Ints  # by game: its first row
    counts: Ints  # by game: its number of rows

    def __len__(self) -> int:
        return len(self.game)

    def best(self, values: ArrayLike) -> Ints:
        """The row with each game's largest value."""
        numbers = _array_of(values, "values", "fiub", len(self), "afterstate").astype(float)
        if (missing := np.isnan(numbers)).any():
            raise InputError(f"the value of row {missing.argmax()} is not a number")
        return group_argmax(numbers, self.game, len(self.first))


class Step(NamedTuple):
    """By game."""

    rewards: NDArray[np.int8]  # for the side that played: 1, 2 or 3 for the play that wins, and otherwise 0
    done: Flags  # the game ended, and another has begun in its place


class GameStarts(NamedTuple):
    boards: Boards
    dice: Ints  # zeros where they are yet to be thrown
    players: Ints
    has_opening_roll: Flags

    @classmethod
    def of(cls, positions: Sequence[Position]) -> "GameStarts":
        return cls(
            stack_boards(position.board for position in positions),
            np.array([position.dice or (0, 0) for position in positions]),
            np.array([position.player for position in positions]),
            np.array(list(map(has_opening_roll, positions))),
        )


class BulkGames:
    """Every array that it gives is a copy, which the caller may keep or change."""

    def __init__(self, count: int, starts: Sequence[Position], seed: int | None) -> None:
        """Each game that begins takes the next of the `starts`, round and round."""
        self._boards: Boards = np.empty((count, WIDTH), np.int8)
        self._dice, self._players = np.empty((count, 2), np.int32), np.empty(count, np.int8)
        self._plays: Plays | None = None
        self._rng = np.random.default_rng(seed)
        self._begin_all(GameStarts.of(starts))

    def __len__(self) -> int:
        return len(self._boards)

    @property
    def boards(self) -> NDArray[np.int8]:
        """Each is seen by the side on roll."""
        return self._boards[:, :COLUMNS].copy()

    @property
    def dice(self) -> NDArray[np.int32]:
        """The high die comes first."""
        return self._dice.copy()

    @property
    def players(self) -> NDArray[np.int8]:
        """The seat on roll, 0 or 1."""
        return self._players.copy()

    def afterstates(self) -> Afterstates:
        plays = self._legal_plays()
        counts = np.bincount(plays.turn, minlength=len(self))
        boards = np.ascontiguousarray(flip(plays.boards)[:, :COLUMNS])
        return Afterstates(boards, _points(plays.boards), plays.turn.copy(), counts.cumsum() - counts, counts)

    def step(self, rows: ArrayLike) -> Step:
        """Plays one of its rows of `afterstates` in each game, and rolls the dice. If it refuses, nothing changes."""
        plays, chosen = self._legal_plays(), _array_of(rows, "rows", "iu", len(self), "game").astype(np.intp)
        is_foreign = (chosen < 0) | (chosen >= len(plays))
        is_foreign |= plays.turn.take(chosen, mode="clip") != np.arange(len(self))
        if is_foreign.any():
            game = is_foreign.argmax()
            own = np.flatnonzero(plays.turn == game)
            raise InputError(f"game {game} has the afterstates in rows {own[0]} to {own[-1]}, not {chosen[game]}")

        played = plays.boards.take(chosen, axis=0)
        rewards = _points(played)
        self._boards, self._players, self._plays = flip(played), 1 - self._players, None
        self._dice = self._rolls(len(self))
        self._restart(np.flatnonzero(rewards))
        return Step(rewards, rewards > 0)

    def _legal_plays(self) -> Plays:
        if self._plays is None:
            self._plays = distinct_plays(self._boards, self._dice)
        return self._plays

    def _rolls(self, count: int) -> NDArray[np.int32]:
        return _ROLLS_OF_36[self._rng.integers(36, size=count)].astype(np.int32)

    def _begin_all(self, starts: GameStarts) -> None:
        self._starts, self._next_start = starts, 0
        self._restart(np.arange(len(self)))

    def _restart(self, games: Ints) -> None:
        starts = self._starts
        taken = (self._next_start + np.arange(len(games))) % len(starts.boards)
        self._next_start += len(games)
        self._boards[games], self._dice[games] = starts.boards[taken], starts.dice[taken]
        self._players[games], self._plays = starts.players[taken], None
        opening = games[starts.has_opening_roll[taken]]
        self._dice[opening] = ROLLS[self._rng.integers(MIXED_ROLLS, size=len(opening))]
        self._players[opening] = self._rng.integers(2, size=len(opening))
        unrolled = games[self._dice[games, 0] == 0]
        self._dice[unrolled] = self._rolls(len(unrolled))


def _points(afterstates: Boards) -> NDArray[np.int8]:
    points, over = np.zeros(len(afterstates), np.int8), afterstates[:, OFF] == CHECKERS
    points[over] = points_won(afterstates[over])
    return points


def _array_of(values: ArrayLike, name: str, kinds: str, count: int, each: str) -> NDArray[np.generic]:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be an array: {error}") from error
    if array.shape != (count,):
        raise InputError(f"{name} must have the shape ({count},), with one for each {each}, not {array.shape}")
    if array.dtype.kind not in kinds:
        raise InputError(f"{name} cannot be of the type {array.dtype}")
    return array
