"""What a play makes possible at the player's own next turn, after the opponent's best reply to each roll."""

from collections.abc import Sequence

import numpy as np

from barpoint.engine.arrays import Flags
from barpoint.engine.rules.board import OFF, OPPONENT_BAR, Boards
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, WAYS_TO_ROLL
from barpoint.engine.rules.plays import plays_for_all_rolls

from .board_counts import FAR_BAR_POINT, has_exposed_blot


class NextTurn:
    """Each figure is a number of rolls out of 36, on average over the replies."""

    def __init__(self, boards: Boards) -> None:
        """`boards` has one for each of the opponent's rolls, with the player on roll."""
        plays = plays_for_all_rolls(boards)
        self._turns, self._before, self._after = plays.turn, boards[plays.turn // ROLL_COUNT], plays.boards

    def hitting(self) -> float:
        return self._rolls(self._after[:, OPPONENT_BAR] < self._before[:, OPPONENT_BAR])

    def making(self, points: Sequence[int]) -> float:
        """Without giving up a point of the blockade for it."""
        held_before, held = self._before >= 2, self._after >= 2
        keeps_blockade = ~(held_before & ~held)[:, 1:9].any(axis=1)
        return self._rolls(np.logical_and((held & ~held_before)[:, list(points)].any(axis=1), keeps_blockade))

    def escaping(self) -> float:
        """Without giving up an advanced anchor for it."""
        keeps_anchor = ~((self._before >= 2) & (self._after < 2))[:, FAR_BAR_POINT:22].any(axis=1)
        back_before, back = (each[:, FAR_BAR_POINT:OFF].clip(0).sum(axis=1) for each in (self._before, self._after))
        return self._rolls(np.logical_and(back < back_before, keeps_anchor))

    def blotting(self) -> float:
        """However they are played."""
        return 36 - self._rolls(~has_exposed_blot(self._after))

    def _rolls(self, plays: Flags) -> float:
        has_one = np.zeros(ROLL_COUNT * ROLL_COUNT, bool)
        has_one[self._turns[plays]] = True
        return float(EXACT_ROLL_CHANCES @ has_one.reshape(ROLL_COUNT, ROLL_COUNT) @ WAYS_TO_ROLL)
