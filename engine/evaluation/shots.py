"""Counts, out of 36, of the rolls that hit, make points and escape.

They are network inputs, so they trade a little exactness for speed: a count ignores whether the rest of
the roll can be played.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from barpoint.engine.arrays import Flags, Ints
from barpoint.engine.rules.board import BAR, BAR_BIT, POINT_BITS, highest_bit
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_COUNT, ROLLS

_DICE = np.arange(1, 7, dtype=np.int32)[:, None]
FIRST_OUTFIELD_POINT = 7
PRIME_BITS = 0b111111000
GOOD_ANCHOR_BITS = 0b11111 << 18
ESCAPE_WINDOW = 12

_Counts = TypeVar("_Counts")


class Shots(NamedTuple, Generic[_Counts]):
    playable_dice: _Counts  # out of 6
    spare_dice: _Counts  # out of 6: playable without breaking a point
    hits: _Counts
    outfield_hits: _Counts
    double_hits: _Counts
    pointing_hits: _Counts
    pips_lost: _Counts  # by the opponent, summed over the 36 rolls
    new_points: _Counts
    new_anchors: _Counts


def shots(own: Ints, made: Ints, stacked: Ints, blocked: Ints, targets: Ints, on_bar: Ints) -> Shots[Ints]:
    landing = ~blocked & POINT_BITS
    blots = own & ~made & POINT_BITS
    direct = np.where(on_bar > 0, BAR_BIT, own) >> _DICE & landing
    spare = np.where(on_bar > 0, BAR_BIT, blots | stacked) >> _DICE & landing
    # Where the next die can start from, by the die played first.
    onward = (direct | own & POINT_BITS) * ((direct != 0) & (on_bar <= 1))

    paired = direct * (on_bar == 0)

    reach, together = np.empty((2, ROLL_COUNT, len(own)), np.int32)
    row = 0
    for high in range(2, 7):
        lows = slice(0, high - 1)
        rows = slice(row, row + high - 1)
        np.bitwise_or(direct[lows], direct[high - 1], out=reach[rows])
        reach[rows] |= onward[lows] >> high
        reach[rows] |= onward[high - 1] >> _DICE[lows]
        np.bitwise_and(paired[lows], paired[high - 1], out=together[rows])
        row = rows.stop
    reached, entered = direct, (own & POINT_BITS) * (direct != 0)
    for played in range(1, 4):
        reached = reached | (reached | entered) >> _DICE & landing * (on_bar <= played)
    reach[MIXED_ROLLS:] = reached
    together[MIXED_ROLLS:] = paired & made >> _DICE

    hit = reach & targets
    farthest_hit = highest_bit(hit).astype(np.int16)
    new_point = together & ~made | reach & blots
    return Shots(
        playable_dice=(direct != 0).sum(axis=0, dtype=np.int8),
        spare_dice=(spare != 0).sum(axis=0, dtype=np.int8),
        hits=_out_of_36(farthest_hit != 0),
        outfield_hits=_out_of_36(farthest_hit >= FIRST_OUTFIELD_POINT),
        double_hits=_out_of_36(hit & hit - 1 != 0),
        pointing_hits=_out_of_36(together & targets != 0),
        pips_lost=_weighted_sum(farthest_hit),
        new_points=_out_of_36(new_point & PRIME_BITS != 0),
        new_anchors=_out_of_36(new_point & GOOD_ANCHOR_BITS != 0),
    )


def _weighted_sum(by_roll: Ints) -> Ints:
    mixed = np.add.reduce(by_roll[:MIXED_ROLLS], dtype=by_roll.dtype)
    return 2 * mixed + np.add.reduce(by_roll[MIXED_ROLLS:], dtype=by_roll.dtype)


def _out_of_36(by_roll: Flags) -> Ints:
    return _weighted_sum(by_roll.view(np.int8))


def _window(blocked: Ints, point: Ints | int) -> Ints:
    """The blocks on the 12 points in front of a checker; the nearest is the highest bit."""
    return blocked.astype(np.int64) << ESCAPE_WINDOW >> point & (1 << ESCAPE_WINDOW) - 1


def _escape_tables() -> tuple[Ints, Ints, Ints]:
    windows = np.arange(1 << ESCAPE_WINDOW)
    is_open = {pips: windows >> ESCAPE_WINDOW - pips & 1 == 0 for pips in range(1, ESCAPE_WINDOW + 1)}
    open_dice = np.array([is_open[die] for die in range(1, 7)]).sum(axis=0).astype(np.int8)
    rolls = _out_of_36(np.array([(is_open[a] | is_open[b]) & is_open[a + b] for a, b in ROLLS.tolist()]))
    far_blocks = np.arange(1 << 14) << 11
    hardest = np.min([rolls[_window(far_blocks, point)] for point in range(17, BAR + 1)], axis=0)
    return open_dice, rolls, hardest


OPEN_DICE, ESCAPING_ROLLS, HARDEST_ESCAPE = _escape_tables()


def escapes(blocked: Ints, point: Ints) -> tuple[Ints, Ints]:
    """For a checker on `point`: the dice it can play, and the rolls it can play both dice of."""
    window = _window(blocked, point)
    return OPEN_DICE.take(window), ESCAPING_ROLLS.take(window)


def hardest_escape(blocked: Ints) -> Ints:
    """The escaping rolls from the worst place for a checker that gets sent back."""
    return HARDEST_ESCAPE.take(blocked >> 11)
