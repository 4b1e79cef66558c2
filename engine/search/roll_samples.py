"""A closer look at a sample of a board's rolls, which corrects a quick look at all of them."""

from collections.abc import Callable

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.rules.board import Boards, flip, pips
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_COUNT, ROLL_INDEX, mean_over_rolls

from .leaves import Valuation

# Any few in a row have high and low dice alike. The doubles come last, since each counts half as much.
_ORDER = [43, 62, 51, 64, 32, 53, 61, 42, 65, 31, 52, 63, 41, 54, 21, 33, 66, 11, 44, 22, 55]
_PLACES = np.argsort([ROLL_INDEX[divmod(roll, 10)] for roll in _ORDER])
# Each third has five mixed rolls and two doubles, so they are equally likely.
THIRD_OF_ROLL = np.where(_PLACES < MIXED_ROLLS, _PLACES // 5, _PLACES % 3)
# Replies that differ by a pip then begin their samples about a sample's length apart.
_PLACES_A_PIP = 5


def first_rolls(counts: Ints | Floats) -> Flags:
    """A sample by board and roll. All boards get the same rolls, so that rival plays are compared on equal terms."""
    return counts[:, None] > _PLACES


def varied_rolls(boards: Boards, counts: Floats) -> Flags:
    """Other rolls for each reply, so that the samples' errors cancel in the mean over the replies.

    The pips of the side that replied decide which, so after rival plays the same roll gets the same sample.
    """
    keys = _PLACES_A_PIP * pips(flip(boards))
    return (_PLACES + keys[:, None]) % ROLL_COUNT < counts[:, None]


class RollSample:
    """Samples are by board and roll, and each `Valuation` has 21 rows a board.

    So many rolls as `half_trusted` tell half of how the others would change, if they got a closer look too.
    """

    def __init__(
        self, quick: Valuation, look_closer: Callable[[Flags], Valuation], sample: Flags, half_trusted: int
    ) -> None:
        self._quick, self._sample, self._look_closer, self._half_trusted = quick, sample, look_closer, half_trusted
        self._best_known = Valuation(*(column.astype(float) for column in quick))
        self.seen = np.zeros_like(sample)

    def corrected(self, among: Flags | bool = True) -> Valuation:
        """Looks closer at these rolls of the sample. The rolls not yet seen move by the mean of what the seen moved."""
        if (fresh := self._sample & among & ~self.seen).any():
            rows = fresh.ravel()
            self._best_known.chances[rows], self._best_known.values[rows] = self._look_closer(fresh)
            self.seen |= fresh
        if not self.seen.any():
            return self._best_known
        chances, values = map(self._moved, self._quick, self._best_known)
        chances = chances.clip(min=0)
        # A board without a sample stays just as it was.
        totals = np.where(self.seen.any(axis=1).repeat(ROLL_COUNT), np.einsum("no->n", chances), 1)
        return Valuation(chances / totals[:, None], values)

    def _moved(self, quick: Floats, known: Floats) -> Floats:
        seen, counts = self.seen, self.seen.sum(axis=1, keepdims=True).clip(min=1)
        trust = counts / (counts + self._half_trusted)
        share_seen = mean_over_rolls(seen.reshape(-1, 1).astype(float))
        shift = trust * mean_over_rolls(known - quick) / np.maximum(share_seen, 1e-9)
        # With rolls as the first axis, the reductions run along memory.
        known = known.reshape(*seen.shape, -1).swapaxes(0, 1).copy()
        # A roll after which the game is cashed, or an outcome is impossible, must not be moved past that.
        moved = (known + shift * ~seen.T[..., None]).clip(known.min(axis=0), known.max(axis=0))
        return moved.swapaxes(0, 1).reshape(seen.size, -1)
