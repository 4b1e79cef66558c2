"""Plays a block of rollout trials in lockstep. Both sides play at 0-ply and handle the cube at 1-ply."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.cube.stakes import Stake
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.cube.values import doubled_values
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import CHECKERS, OPPONENT_OFF, Boards, flip
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_INDEX
from barpoint.engine.rules.position import stack_boards

from .lookahead import Lookahead, mean_over_rolls

# A multiple of 36, so that every block has each first roll equally often.
BLOCK = 108
_ROLLS_OF_36 = ROLL_INDEX[1:, 1:].ravel()


@dataclass(frozen=True)
class TrialSettings:
    seed: int = 0
    truncate: int = 0  # rolls after which a trial is scored by the network; 0 plays on to the end
    variance_reduction: bool = True


class Start(NamedTuple):
    board: bytes  # seen by the side about to roll
    stake: Stake
    may_double_first: bool


class Trials(NamedTuple):
    """By trial, for the side on roll at the start."""

    chances: Floats
    values: Floats


def stratified_rolls(seed: int, trials: Ints) -> tuple[Ints, Ints]:
    """Every 36 trials see each first roll once and each second roll once; every 1,296 see each pair."""
    first, second = np.random.default_rng(seed).permuted(np.tile(_ROLLS_OF_36, (2, 1)), axis=1)
    return first[trials % 36], second[(trials + trials // 36) % 36]


def play_trials(weights: Weights, start: Start, settings: TrialSettings, first: int, count: int) -> Trials:
    """A trial's dice depend on the seed and its number alone, so all candidates get the same."""
    table = StakeTable([start.stake])
    games = _Games(Engine(weights).lookahead(table), start, count, settings.variance_reduction)
    opening_rolls = stratified_rolls(settings.seed, np.arange(first, first + count))
    rng = np.random.default_rng([settings.seed, first])
    turn = 0
    while games.settle(everything=0 < settings.truncate <= turn):
        rolls = opening_rolls[turn] if turn < 2 else _ROLLS_OF_36[rng.integers(36, size=BLOCK)]
        games.play_turn(rolls, may_double=turn > 0 or start.may_double_first)
        turn += 1
    return games.results


class _Games:
    def __init__(self, lookahead: Lookahead, start: Start, count: int, variance_reduction: bool) -> None:
        self._lookahead = lookahead
        self._table = lookahead.table
        self._variance_reduction = variance_reduction
        self._trials: Ints = np.arange(count)
        self._boards: Boards = stack_boards([start.board] * count)
        self._rows: Ints = np.repeat(self._table.rows, count)
        self._starter_on_roll = True
        self.results = Trials(np.zeros((count, OUTCOMES)), np.zeros(count))

    def settle(self, everything: bool) -> bool:
        """Scores the games that are over, or all of them. Returns whether any go on."""
        ending = (self._boards[:, OPPONENT_OFF] == -CHECKERS) | everything
        if ending.any():
            afterstates, rows = flip(self._boards[ending]), self._table.flipped[self._rows[ending], None]
            worth = self._lookahead.after_play(afterstates, rows, 0)
            self._credit(self._trials[ending], swap_sides(worth.chances), -worth.values[:, 0])
            self._trials, self._boards, self._rows = self._trials[~ending], self._boards[~ending], self._rows[~ending]
        return len(self._trials) > 0

    def play_turn(self, rolls: Ints, may_double: bool) -> None:
        lookahead, table, rows = self._lookahead, self._table, self._rows
        stakes = np.stack([rows, np.where(table.can_double[rows], table.taken[rows], rows)], axis=1)
        plays = lookahead.best_plays(self._boards, stakes, lookahead.pruning.earlier)
        mean_chances, mean_values = map(mean_over_rolls, plays.by_roll())

        no_double, double_take = mean_values.T
        doubles = table.can_double[rows] & may_double & (doubled_values(double_take, table, rows) > no_double - 1e-9)
        passed = doubles & (double_take > table.cash[rows])
        self._credit(self._trials[passed], mean_chances[passed], table.cash[rows[passed]])

        on = np.flatnonzero(~passed)
        column = doubles[on].astype(np.intp)
        best_by_roll = plays.best.reshape(len(rows), ROLL_COUNT, 2)[on, :, column]
        played = best_by_roll[np.arange(len(on)), rolls[self._trials[on]]]
        if self._variance_reduction:
            luck = plays.worth.values[played, column] - mean_values[on, column]
            expected = mean_over_rolls(plays.worth.chances[best_by_roll.ravel()])
            self._credit(self._trials[on], expected - plays.worth.chances[played], -luck)
        self._trials, self._boards = self._trials[on], flip(plays.afterstates[played])
        self._rows = table.flipped[stakes[on, column]]
        self._starter_on_roll = not self._starter_on_roll

    def _credit(self, trials: Ints, chances: Floats, values: Floats) -> None:
        """Adds amounts that are given for the side on roll."""
        self.results.chances[trials] += chances if self._starter_on_roll else swap_sides(chances)
        self.results.values[trials] += values if self._starter_on_roll else -values
