"""Facts that follow from boards alone."""

import torch
from torch import Tensor

from barpoint.engine.rules.board import BAR, CHECKERS, HOME_BITS, OFF, OPPONENT_OFF


def columns(device: torch.device) -> Tensor:
    """The numbers of the points and bars."""
    return torch.arange(BAR + 1, dtype=torch.int32, device=device)


def flip(boards: Tensor) -> Tensor:
    points, trays, padding = boards[..., :OFF], boards[..., OFF : OPPONENT_OFF + 1], boards[..., OPPONENT_OFF + 1 :]
    return -torch.cat([points.flip(-1), trays.flip(-1), padding], dim=-1)


def mask(flags: Tensor) -> Tensor:
    return (flags[..., :OFF] * (1 << columns(flags.device))).sum(dim=-1, dtype=torch.int32)


def highest_bit(masks: Tensor) -> Tensor:
    return ((masks | 1).float().view(torch.int32) >> 23) - 127


def lowest_bit(masks: Tensor) -> Tensor:
    return highest_bit(masks & -masks)


def count_bits(masks: Tensor) -> Tensor:
    pairs = masks - (masks >> 1 & 0x55555555)
    nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333)
    return (nibbles + (nibbles >> 4) & 0x0F0F0F0F) % 255


def has_contact(own: Tensor, opposing: Tensor) -> Tensor:
    return (opposing != 0) & (own > opposing & -opposing)


def is_race(boards: Tensor) -> Tensor:
    return ~has_contact(mask(boards > 0), mask(boards < 0))


def points_won(boards: Tensor) -> Tensor:
    won = boards[:, OFF] == CHECKERS
    gammon = won & (boards[:, OPPONENT_OFF] == 0)
    return won.long() + gammon + (gammon & (mask(boards < 0) & (HOME_BITS | 1) != 0))
