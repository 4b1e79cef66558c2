"""Many self-play games in lockstep: their dice, their exploring plays, and their restarts."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_argmax
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import START, Boards, flip, is_race
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, MIXED_ROLLS, ROLL_COUNT

from .hunt import fresh_boards
from .recipe import Recipe
from .starts import race_starts, starting_boards

# A temperature at which every play is as likely as any other.
AT_RANDOM = 1e3
_MOST_STARTS = 1024


class ParallelGames:
    """`boards` is by game and line. Line 0 is the game itself; with rivals, line 1 follows a play that was not made.

    The first `hunters` games start from the hunt's boards.
    """

    def __init__(self, weights: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> None:
        """Carries on from `boards`, or starts new games."""
        self.evaluator = Evaluator(weights, recipe.bearoff_tables)
        self.count = recipe.tables if boards is None else len(boards)
        self.hunters = int(self.count * recipe.hunting_share)
        self.finished = 0
        self._recipe = recipe
        self._rng = rng
        self._ends_in_race = recipe.learns != "race" and "race_value" in weights.networks

        starts, race = min(self.count, _MOST_STARTS), recipe.learns == "race"
        self._starts = (
            race_starts(weights, rng, starts) if race else starting_boards(rng, starts, recipe.unusual_starts)
        )
        self._hunting_starts = fresh_boards(rng, min(self.hunters, starts), race)
        self.boards = self._new_games().repeat(1 + recipe.rivals, axis=1) if boards is None else boards

    def roll(self) -> Ints:
        """A row of ROLLS for each game; an opening roll is never a double."""
        opening = (self.boards[:, 0] == START).all(axis=1)
        any_roll = self._rng.choice(ROLL_COUNT, self.count, p=EXACT_ROLL_CHANCES)
        return np.where(opening, self._rng.integers(MIXED_ROLLS, size=self.count), any_roll)

    def draw_plays(self, equities: Floats, turn: Ints, temperature: float) -> Ints:
        """The row of one play for each turn: by softmax(equity / temperature), or now and then at random."""
        turns = int(turn.max()) + 1
        temperatures = np.where(self._rng.random(turns) < self._recipe.epsilon, AT_RANDOM, temperature)
        return group_argmax(equities + temperatures[turn] * self._rng.gumbel(size=len(turn)), turn, turns)

    def is_over(self, afterstates: Boards) -> Flags:
        """Where the networks in training have nothing more to learn."""
        return self.evaluator.is_exact(afterstates) | (is_race(afterstates) & self._ends_in_race)

    def advance(self, afterstates: Boards) -> Flags:
        """Hands the turn over, and starts new games for those that are over. Returns which those are."""
        over = self.is_over(afterstates[:, 0])
        self.boards = np.where(over[:, None, None], self._new_games(), flip(afterstates))
        self.finished += int(over.sum())
        return over

    def _new_games(self) -> Boards:
        hunting = self._rng.choice(self._hunting_starts, self.hunters)
        return np.concatenate([hunting, self._rng.choice(self._starts, self.count - self.hunters)])[:, None]
