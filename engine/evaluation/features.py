"""Inputs for boards with contact: Tesauro's raw encoding, alone or with tactical features from bit masks."""

import numpy as np

from barpoint.engine.arrays import Floats, Ints
from barpoint.engine.rules.board import (
    BAR,
    BAR_BIT,
    CHECKERS,
    FAR_HOME_BITS,
    HOME_BITS,
    OFF,
    OPPONENT_BAR,
    OPPONENT_OFF,
    POINT_BITS,
    WIDTH,
    Boards,
    flip,
    has_contact,
    highest_bit,
    lowest_bit,
    mask,
)

from .shots import escapes, hardest_escape, shots

# Stored weights name their input set, so a set's meaning never changes: add a new name instead.
SUMMARY_SIZES = {"raw": 4, "tactical": 64}
POINT_INPUTS = 24 * 4  # for each side
ANCHOR_BITS = FAR_HOME_BITS | 1 << 18

# Each side's tactical inputs, in order, with the divisor that brings each near the range 0 to 1.
SIDE_SCALES = {
    "on_bar": 2,
    "off": CHECKERS,
    "pips": 150,
    "pips_to_pass": 100,
    "rear_point": 24,
    "rear_is_odd": 1,
    "rearmost_made": 24,
    "best_anchor": 5,
    "anchors": 2,
    "made_points": 6,
    "exposed_blots": 3,
    "home_blots": 2,
    "home_strength": 25,
    "entry_trouble": 25,
    "longest_prime": 5,
    "open_dice": 6,
    "escaping_rolls": 30,
    "hardest_escape": 24,
    "front_escaping_rolls": 30,
    "playable_dice": 6,
    "spare_dice": 6,
    "hits": 20,
    "any_hits": 6,
    "hits_by_home": 60,
    "outfield_hits": 20,
    "double_hits": 8,
    "pointing_hits": 8,
    "pips_lost": 300,
    "new_points": 20,
    "new_anchors": 12,
}
_SIDE_INPUTS = len(SIDE_SCALES)
_POINTS = np.arange(BAR + 1, dtype=np.int8)[:, None]
_COUNTS = np.arange(256, dtype=np.uint8).view(np.int8).astype(np.float32)
_ONE_SIDE_TABLE = np.stack([_COUNTS >= 1, _COUNTS >= 2, _COUNTS >= 3, np.maximum(_COUNTS - 3, 0) / 2], axis=1)
# A point's four inputs for the mover and four for the opponent, by the byte that holds its checkers.
BOTH_SIDES_TABLE = np.hstack([_ONE_SIDE_TABLE, _ONE_SIDE_TABLE[-np.arange(256)]])


def encode(boards: Boards, inputs: str) -> Floats:
    """One row of network inputs per board: four for each point and side, then the summary."""
    points = BOTH_SIDES_TABLE.take(boards[:, 1:BAR].view(np.uint8), axis=0).reshape(len(boards), 2 * POINT_INPUTS)
    return np.concatenate([points, summarise(boards, inputs)], axis=1)


def summarise(boards: Boards, inputs: str) -> Floats:
    """The inputs other than the points', by board."""
    return np.ascontiguousarray((_tactical_features(boards) if inputs == "tactical" else _bars_and_trays(boards)).T)


def _bars_and_trays(boards: Boards) -> Floats:
    scales = np.array([[2], [CHECKERS], [-2], [-CHECKERS]], np.float32)
    return boards.T[[BAR, OFF, OPPONENT_BAR, OPPONENT_OFF]] / scales


def _tactical_features(boards: Boards) -> Floats:
    """Features by rows, boards by columns."""
    count = len(boards)
    both = np.concatenate([boards, flip(boards)])
    own, opposing = mask(both > 0), mask(both < 0)
    # With points as rows, sums over them run along memory.
    checkers = np.ascontiguousarray(both[:, : BAR + 1].T)
    checkers *= checkers > 0
    side_pips = _dot(checkers, _POINTS)
    features = np.empty((2 * _SIDE_INPUTS + 4, count), np.float32)
    by_side = features[: 2 * _SIDE_INPUTS].reshape(_SIDE_INPUTS, 2 * count)
    found = _side_features(both, checkers, own, opposing, side_pips)
    for row, (name, scale) in zip(by_side, SIDE_SCALES.items(), strict=True):
        np.multiply(found[name], np.float32(1 / scale), out=row, dtype=np.float32)

    mine, theirs = side_pips.astype(np.float32).reshape(2, count)
    lead = (theirs - mine - 4) / np.sqrt(mine + theirs + 1)
    contact = has_contact(own[:count], opposing[:count])
    squashed_lead = lead / (1 + np.abs(lead))
    features[-4:] = contact, lead / 4, squashed_lead, squashed_lead * ~contact
    return features


def _side_features(boards: Boards, checkers: Ints, own: Ints, opposing: Ints, own_pips: Ints) -> dict[str, Ints]:
    """What the mover could do if on roll."""
    made, blocked = mask(boards > 1) & POINT_BITS, mask(boards < -1) & POINT_BITS
    blots = own & ~made & POINT_BITS
    on_bar = boards[:, BAR].copy()
    rear, opposing_rear = highest_bit(own), lowest_bit(opposing | BAR_BIT)
    rear_stack = boards.take(np.arange(0, boards.size, WIDTH) + rear)
    ahead = _POINTS - opposing_rear.astype(np.int8)
    to_pass = _dot(checkers * (ahead > 0), ahead + 1)
    home_points = np.bitwise_count(made & HOME_BITS).astype(np.int16)
    closed_entries = np.bitwise_count(blocked & FAR_HOME_BITS).astype(np.int16)
    anchors = made & ANCHOR_BITS
    open_dice, escaping_rolls = escapes(blocked, rear)
    threats = shots(own, made, mask(boards > 2), blocked, opposing & ~blocked & POINT_BITS, on_bar)
    return {
        "on_bar": on_bar,
        "off": boards[:, OFF],
        "pips": own_pips,
        "pips_to_pass": to_pass,
        "rear_point": rear,
        "rear_is_odd": rear_stack & 1,
        "rearmost_made": highest_bit(made),
        "best_anchor": np.where(anchors != 0, BAR - lowest_bit(anchors), 0),
        "anchors": np.bitwise_count(anchors),
        "made_points": np.bitwise_count(made),
        "exposed_blots": np.bitwise_count(blots >> opposing_rear),
        "home_blots": np.bitwise_count(blots & HOME_BITS),
        "home_strength": home_points * home_points,
        "entry_trouble": closed_entries * closed_entries * np.minimum(on_bar, 1),
        "longest_prime": _longest_run(made),
        "open_dice": open_dice,
        "escaping_rolls": escaping_rolls,
        "hardest_escape": hardest_escape(blocked),
        "front_escaping_rolls": escapes(blocked, lowest_bit(own & FAR_HOME_BITS))[1],
        "any_hits": np.minimum(threats.hits, 6),
        "hits_by_home": threats.hits * home_points,
        **threats._asdict(),
    }


def _dot(checkers: Ints, distances: Ints) -> Ints:
    return np.add.reduce(np.multiply(checkers, distances, dtype=np.int16), dtype=np.int16)


def _longest_run(points: Ints) -> Ints:
    length = np.zeros(len(points), np.int8)
    for _ in range(6):
        length += points != 0
        points = points & points >> 1
    return length
