"""Cubeless evaluation of afterstates, and the choice of which plays deserve it."""

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_max, merge_equal_rows
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip, points_won
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.plays import SLOTS, Paths, Plays, plays_for_all_rolls

from . import bearoff
from .network import FrozenNetwork
from .outcomes import OUTCOMES, certain_wins, impossible_outcomes, swap_sides
from .weights import Weights


class Evaluator:
    def __init__(self, weights: Weights, bearoff_tables: bool = True) -> None:
        self._value = FrozenNetwork(weights.value)
        self._policy = FrozenNetwork(weights.policy) if weights.policy else None
        self._bearoff_tables = bearoff_tables

    def is_exact(self, afterstates: Boards) -> Flags:
        """Where the value is known without the network."""
        finished: Flags = afterstates[:, OFF] == CHECKERS
        return finished | bearoff.in_bearoff(afterstates) if self._bearoff_tables else finished

    def afterstates(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side that has just played, with its opponent on roll."""
        exact = self.is_exact(boards)
        if not exact.any():
            return self._estimate(boards)
        points = points_won(boards)
        in_tables = exact & (points == 0)
        chances = np.empty((len(boards), OUTCOMES), np.float32)
        chances[~exact] = self._estimate(boards.compress(~exact, axis=0))
        chances[points > 0] = certain_wins(points[points > 0])
        if in_tables.any():
            chances[in_tables] = bearoff.afterstate_chances(boards[in_tables])
        return chances

    def transposing_afterstates(self, boards: Boards) -> Floats:
        """The same, for a batch in which different rolls and plays often lead to the same board."""
        kept, copy_of = merge_equal_rows(boards.view(np.uint32))
        return self.afterstates(boards.take(kept, axis=0)).take(copy_of, axis=0)

    def on_roll(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side about to roll."""
        return swap_sides(self.afterstates(flip(boards)))

    def likely_plays(self, boards: Boards, least_share: float) -> Plays:
        """As `plays_for_all_rolls`, less the plays whose chance to be best is under `least_share`."""
        plays = plays_for_all_rolls(boards)
        if self._policy is None or least_share == 0:
            return plays
        turns = len(boards) * ROLL_COUNT
        scores = policy_scores(self._policy(boards), plays.turn // ROLL_COUNT, plays.paths)
        odds = np.exp(scores - group_max(scores, plays.turn, turns).take(plays.turn))
        needed = np.minimum(least_share * np.bincount(plays.turn, odds, turns), 1)
        if self._bearoff_tables:
            # Table look-ups are cheap, and the policy never trains on these boards.
            needed[np.repeat(bearoff.in_bearoff(boards), ROLL_COUNT)] = 0
        return plays.where(odds >= needed.take(plays.turn))

    def _estimate(self, boards: Boards) -> Floats:
        logits = self._value(boards)
        logits[impossible_outcomes(boards)] = -np.inf
        # With outcomes as rows the reductions run along memory, several times faster.
        odds = np.ascontiguousarray(logits.T)
        odds = np.exp(odds - odds.max(axis=0))
        return np.ascontiguousarray((odds / odds.sum(axis=0)).T)


def policy_scores(slot_worths: Floats, board: Ints, paths: Paths) -> Floats:
    """A play scores the worth of the slots it fills, less that of the slots it leaves.

    So one run of the policy network on a board ranks the plays of all 21 rolls.
    """
    slots = paths.view(np.uint8).reshape(-1, 8)
    first_slot = board * SLOTS
    scores = np.zeros(len(paths), np.float32)
    for left in range(0, 8, 2):
        scores += slot_worths.take(first_slot + slots[:, left + 1]) - slot_worths.take(first_slot + slots[:, left])
    return scores
