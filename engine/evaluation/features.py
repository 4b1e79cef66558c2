"""Network inputs: Tesauro's raw encoding, alone or with tactical features worked out on bit masks."""

from functools import cache

import numpy as np
import torch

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

# Stored weights name one of these sets, so a set's meaning never changes: add a new name instead.
INPUT_SIZES = {"raw": 196, "tactical": 256}

OWN, OPPOSING = 1, -1  # the signs of their checkers

_SIDE_POINT_INPUTS = 24 * 4
_SIDE_INPUTS = 30
ANCHOR_BITS = FAR_HOME_BITS | 1 << 18

_POINTS = np.arange(BAR + 1, dtype=np.int8)[:, None]


def encode(boards: Boards, inputs: str, dtype: torch.dtype, sides: tuple[int, ...] = (OWN, OPPOSING)) -> torch.Tensor:
    """One row of network inputs per board: four for each point and each of the `sides`, then the rest."""
    point_inputs = _SIDE_POINT_INPUTS * len(sides)
    encoded = torch.empty((len(boards), INPUT_SIZES[inputs] - 2 * _SIDE_POINT_INPUTS + point_inputs), dtype=dtype)
    bits = _as_bits(encoded)
    bits[:, :point_inputs] = _point_bits(boards, dtype, sides)
    others = _tactical_features(boards) if inputs == "tactical" else _bars_and_trays(boards)
    bits[:, point_inputs:] = _as_bits(torch.from_numpy(others).to(dtype)).T
    return encoded


def encode_opposing_points(boards: Boards, dtype: torch.dtype) -> torch.Tensor:
    """The inputs that `encode` leaves out when given only the side OWN."""
    return torch.from_numpy(_point_bits(boards, dtype, (OPPOSING,))).view(dtype)


def is_opposing_point_input(inputs: str) -> torch.Tensor:
    column = torch.arange(INPUT_SIZES[inputs])
    return (column < 2 * _SIDE_POINT_INPUTS) & (column // 4 % 2 == 1)


def _point_bits(boards: Boards, dtype: torch.dtype, sides: tuple[int, ...]) -> Ints:
    return _point_table(dtype, sides).take(boards[:, 1:BAR].view(np.uint8), axis=0).reshape(len(boards), -1)


def _as_bits(values: torch.Tensor) -> Ints:
    """NumPy copies these faster than torch does, but has no bfloat16."""
    return values.view(torch.int16 if values.dtype == torch.bfloat16 else torch.int32).numpy()


@cache
def _point_table(dtype: torch.dtype, sides: tuple[int, ...]) -> Ints:
    """The bits of a point's inputs, by the byte that holds its checkers."""
    signed = np.arange(256, dtype=np.uint8).view(np.int8).astype(np.float32)
    columns = [column for n in np.outer(sides, signed) for column in (n >= 1, n >= 2, n >= 3, np.maximum(n - 3, 0) / 2)]
    return _as_bits(torch.from_numpy(np.stack(columns, axis=1)).to(dtype))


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
    for row, (values, scale) in zip(by_side, _side_features(both, checkers, own, opposing, side_pips), strict=True):
        np.multiply(values, np.float32(1 / scale), out=row, dtype=np.float32)

    mine, theirs = side_pips.astype(np.float32).reshape(2, count)
    lead = (theirs - mine - 4) / np.sqrt(mine + theirs + 1)
    contact = has_contact(own[:count], opposing[:count])
    squashed_lead = lead / (1 + np.abs(lead))
    features[-4:] = contact, lead / 4, squashed_lead, squashed_lead * ~contact
    return features


def _side_features(
    boards: Boards, checkers: Ints, own: Ints, opposing: Ints, own_pips: Ints
) -> list[tuple[Ints, float]]:
    """What the mover could do if on roll, each with the divisor that brings it near the range 0 to 1."""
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
    return [
        (on_bar, 2),
        (boards[:, OFF], CHECKERS),
        (own_pips, 150),
        (to_pass, 100),
        (rear, 24),
        (rear_stack & 1, 1),
        (highest_bit(made), 24),
        (np.where(anchors != 0, BAR - lowest_bit(anchors), 0), 5),
        (np.bitwise_count(anchors), 2),
        (np.bitwise_count(made), 6),
        (np.bitwise_count(blots >> opposing_rear), 3),
        (np.bitwise_count(blots & HOME_BITS), 2),
        (home_points * home_points, 25),
        (closed_entries * closed_entries * np.minimum(on_bar, 1), 25),
        (_longest_run(made), 5),
        (open_dice, 6),
        (escaping_rolls, 30),
        (hardest_escape(blocked), 24),
        (escapes(blocked, lowest_bit(own & FAR_HOME_BITS))[1], 30),
        (threats.playable_dice, 6),
        (threats.spare_dice, 6),
        (threats.hits, 20),
        (np.minimum(threats.hits, 6), 6),
        (threats.hits * home_points, 60),
        (threats.outfield_hits, 20),
        (threats.double_hits, 8),
        (threats.pointing_hits, 8),
        (threats.pips_lost, 300),
        (threats.new_points, 20),
        (threats.new_anchors, 12),
    ]


def _dot(checkers: Ints, distances: Ints) -> Ints:
    return np.add.reduce(np.multiply(checkers, distances, dtype=np.int16), dtype=np.int16)


def _longest_run(points: Ints) -> Ints:
    length = np.zeros(len(points), np.int8)
    for _ in range(6):
        length += points != 0
        points = points & points >> 1
    return length
