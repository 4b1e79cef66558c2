"""Rows of six probabilities: win 1, 2 or 3 points, then lose 1, 2 or 3."""

import torch
from torch import Tensor

from barpoint.engine.evaluation.outcomes import POINTS
from barpoint.engine.rules.board import BAR_BIT, FAR_HOME_BITS, HOME_BITS, OFF, OPPONENT_OFF

from .arrays import constant
from .board import has_contact, mask

_POINTS = constant(POINTS)


def swap_sides(chances: Tensor) -> Tensor:
    return chances.roll(3, dims=-1)


def cubeless_equity(chances: Tensor) -> Tensor:
    return (chances * _POINTS(chances.device)).sum(dim=-1)


def without_impossible(logits: Tensor, boards: Tensor) -> Tensor:
    own, opposing = mask(boards > 0), mask(boards < 0)
    race = ~has_contact(own, opposing)
    possible = torch.zeros_like(race)
    they_saved_gammon, saved_gammon = boards[:, OPPONENT_OFF] != 0, boards[:, OFF] != 0
    they_saved_backgammon = they_saved_gammon | (race & (opposing & (HOME_BITS | 1) == 0))
    saved_backgammon = saved_gammon | (race & (own & (FAR_HOME_BITS | BAR_BIT) == 0))
    impossible = [possible, they_saved_gammon, they_saved_backgammon, possible, saved_gammon, saved_backgammon]
    # Not infinity, whose product with a target of 0 would spoil the loss.
    return logits.masked_fill(torch.stack(impossible, dim=1), -1e4)
