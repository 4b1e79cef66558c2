"""Plays rollout trials side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, merge_equal_rows
from barpoint.engine.cube.action import after_double, doubles_and_passes
from barpoint.engine.effort import Effort, at_plies
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.outcomes import OUTCOMES, swap_sides
from barpoint.engine.rules.board import CHECKERS, OPPONENT_OFF, Boards, flip, in_bearoff, is_race, pips
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_INDEX, ROLLS, mean_over_rolls

from .best_plays import best_plays
from .lookahead import Lookahead, Starts
from .luck import luck_of
from .ranking import rank_plays

# In a round each first roll comes up once. A block is whole rounds, and shares one stream of dice.
ROUND, BLOCK = 36, 108
# With fewer, the last games of a batch pay for too many calls.
SIDE_BY_SIDE = 12 * BLOCK
_ROLLS_OF_36 = ROLL_INDEX[1:, 1:].ravel()
# Luck averages zero however the rolls are valued, so pruning them hard adds a little noise but no bias.
_LEAST_SHARE_FOR_LUCK = 0.12
# In equity. A cube action that is clearer than this, at both 0-ply and 1-ply, is searched no deeper.
_CLEAR = 0.12
# A double that loses more than this by the pruned 1-ply is not looked at again.
_PLAIN = 0.3
# For estimates of the work. Measuring a roll's luck takes a 1-ply search of its own, and hits undo a third of the pips.
_SECONDS_A_ROLL, _ROLLS_IN_A_GAME, _PIPS_A_ROLL, _PIPS_OF_A_RACE = 0.00015, 50, 5.5, 110


@dataclass(frozen=True)
class TrialSettings:
    seed: int = 0
    truncate: int = 0  # rolls after which a trial is scored by the network; 0 plays on to the end
    variance_reduction: bool = True
    plies: int = 0  # for plays; cube actions get as many, and at least 1

    @property
    def effort(self) -> Effort:
        return at_plies(self.plies).choosing()

    def seconds_a_trial(self, rolls: Floats | int = _ROLLS_IN_A_GAME) -> Floats:
        """The CPU time, roughly, if the game has so many rolls to go."""
        return np.minimum(rolls, self.truncate or np.inf) * (_SECONDS_A_ROLL + self.effort.cost / 3)

    def seconds_from(self, boards: Boards, with_contact: bool = False) -> float:
        """That of one trial from each board; or just the part `with_contact`."""
        rolls = (pips(boards) + pips(flip(boards)) - with_contact * _PIPS_OF_A_RACE).clip(min=0) / _PIPS_A_ROLL
        return float(self.seconds_a_trial(rolls * ~(is_race(boards) & with_contact)).sum())


class Trials(NamedTuple):
    """Results by trial, for the side on roll at the start."""

    chances: Floats
    values: Floats


def stratified_rolls(seed: int, trials: Ints) -> tuple[Ints, Ints]:
    """Every 36 trials see each first roll once and each second roll once; every 1,296 see each pair."""
    first, second = np.random.default_rng(seed).permuted(np.tile(_ROLLS_OF_36, (2, 1)), axis=1)
    return first[trials % 36], second[(trials + trials // 36) % 36]


def play_trials(lookahead: Lookahead, starts: Starts, numbers: Ints, settings: TrialSettings) -> Trials:
    """One trial from each start. Its dice depend on the seed and on its number alone."""
    results = Trials(np.empty((len(numbers), OUTCOMES)), np.empty(len(numbers)))

    def play(searcher: Lookahead, part: Ints) -> None:
        games, dice, turn = _Games(searcher, starts.take(part), settings), _dice(settings.seed, numbers[part]), 0
        while games.settle(everything=0 < settings.truncate <= turn):
            games.play_turn(next(dice))
            turn += 1
        results.chances[part], results.values[part] = games.results

    lookahead.in_chunks(play, np.arange(len(numbers)), SIDE_BY_SIDE, least_each=ROUND // 2)
    return results


def _dice(seed: int, trials: Ints) -> Iterator[Ints]:
    """Each trial's roll, turn after turn."""
    yield from stratified_rolls(seed, trials)
    blocks, block = np.unique(trials // BLOCK, return_inverse=True)
    streams = [np.random.default_rng([seed, BLOCK * each]) for each in blocks.tolist()]
    while True:
        yield _ROLLS_OF_36[np.array([stream.integers(36, size=BLOCK) for stream in streams])[block, trials % BLOCK]]


class _Games:
    def __init__(self, lookahead: Lookahead, starts: Starts, settings: TrialSettings) -> None:
        self._lookahead = lookahead.pruned(settings.effort.pruning)
        self._table = lookahead.table
        self._settings = settings
        self._trials: Ints = np.arange(len(starts.rows))
        self._now = starts
        self._starter_on_roll = True
        self.results = Trials(np.zeros((len(starts.rows), OUTCOMES)), np.zeros(len(starts.rows)))

    def settle(self, everything: bool) -> bool:
        """Scores the games whose result is known, or all of them. Returns whether any go on."""
        boards, rows, _ = self._now
        ending = (boards[:, OPPONENT_OFF] == -CHECKERS) | everything
        if self._settings.variance_reduction:
            # Playing on would only find the tables' value again.
            cubeless = in_bearoff(boards) & ~self._table.is_live[rows]
            ending |= cubeless | (bearoff.in_two_sided_table(boards) & self._table.is_money[rows])
        if ending.any():
            chances, values = self._lookahead.on_roll(self._now.take(np.flatnonzero(ending)), 0)
            self._credit(self._trials[ending], chances, values[:, 0])
            self._trials, self._now = self._trials[~ending], self._now.take(np.flatnonzero(~ending))
        return len(self._trials) > 0

    def play_turn(self, rolls: Ints) -> None:
        lookahead, table, (boards, rows, may_double) = self._lookahead, self._table, self._now
        may_double = may_double & table.can_double[rows]
        stakes = np.stack([rows, np.where(may_double, table.taken[rows], rows)], axis=1)[:, : 1 + may_double.any()]
        # In the first turns, many trials are at the same position.
        kept, copy_of = merge_equal_rows(np.column_stack([boards.view(np.uint32), stakes]))
        likely = lookahead.leaves.evaluator.policy.likely_plays(boards[kept], _LEAST_SHARE_FOR_LUCK)
        plays = best_plays(lookahead.leaves, likely, stakes[kept], ROLL_COUNT, errors_allowed=0)
        mean_values = mean_over_rolls(plays.by_roll().values)[copy_of]

        doubles, passed, chances = self._cube_actions(stakes, mean_values, may_double)
        self._credit(self._trials[passed], chances[passed], table.cash[rows[passed]])

        on = np.flatnonzero(~passed)
        self._trials, column = self._trials[on], doubles[on].astype(np.intp)
        thrown, rows = rolls[self._trials], stakes[on, column]
        if self._settings.variance_reduction:
            best = plays.best.reshape(len(kept), ROLL_COUNT, -1)[copy_of[on], :, column]
            luck = luck_of(lookahead.leaves, plays, best, column, thrown)
            self._credit(self._trials, -luck.chances, -luck.values)
        played = self._played(boards[on], thrown, rows)
        self._now = Starts(played, table.flipped[rows], np.ones(len(on), bool))
        self._starter_on_roll = not self._starter_on_roll

    def _cube_actions(self, stakes: Ints, pruned: Floats, may_double: Flags) -> tuple[Flags, Flags, Floats]:
        """Who doubles, where that is passed, and the outcomes there. Nobody beavers.

        The `pruned` 1-ply values come free with the luck, but can miss a play. They stand only where the large
        network agrees with them, and in trials that play at a depth, only where both find the action clear.
        """
        table, rows, plies = self._table, stakes[:, 0], self._settings.plies
        afterstates, chances, values = flip(self._now.boards), np.zeros((len(rows), OUTCOMES)), pruned.copy()

        def look(among: Flags, depth: int) -> None:
            if among.any():
                chances[among], values[among] = self._lookahead.before_roll(afterstates[among], stakes[among], depth)

        def actions(by: Floats) -> Flags:
            return np.array(doubles_and_passes(by[:, 0], by[:, -1], table, rows)) & may_double

        no_double, double_take = table.equity(pruned[:, [0, -1]].T, rows)
        look(may_double & (double_take > no_double - _PLAIN), 0)
        in_doubt = (actions(values) != actions(pruned)).any(axis=0)
        if plies:
            in_doubt |= may_double & np.any([_is_close(table.equity(by, rows[:, None])) for by in (values, pruned)], 0)
        look(in_doubt, max(plies, 1))
        doubles, passed = actions(values)
        return doubles, passed, chances

    def _played(self, boards: Boards, rolls: Ints, rows: Ints) -> Boards:
        """Just as in a game at that depth."""
        if not len(boards):
            return boards
        return rank_plays(self._lookahead, boards, ROLLS[rolls], rows, self._settings.effort, top=1).boards

    def _credit(self, trials: Ints, chances: Floats, values: Floats) -> None:
        """Adds amounts that are given for the side on roll."""
        self.results.chances[trials] += chances if self._starter_on_roll else swap_sides(chances)
        self.results.values[trials] += values if self._starter_on_roll else -values


def _is_close(equities: Floats) -> Flags:
    """Whether a deeper search might change the double or its answer."""
    no_double, double_take = equities[:, 0], equities[:, -1]
    return (abs(after_double(double_take) - no_double) < _CLEAR) | (abs(double_take - 1) < _CLEAR)
