"""Look-ups in the bear-off tables."""

from functools import cache

import torch
from torch import Tensor

from barpoint.engine.evaluation import bearoff
from barpoint.engine.rules.board import FAR_HOME_BITS, HOME_BITS

from .arrays import constant
from .board import mask

_RANKS = constant(bearoff.RANKS.T)


@cache
def _tables(device: torch.device) -> list[Tensor]:
    all_off, first_off, two_sided = bearoff.tables()
    wins = 1 - two_sided[..., 3] / bearoff.SCALE
    return [torch.tensor(table, dtype=torch.float32, device=device) for table in (all_off, first_off, wins)]


def in_bearoff(boards: Tensor) -> Tensor:
    return (mask(boards > 0) & ~HOME_BITS == 0) & (mask(boards < 0) & ~FAR_HOME_BITS == 0)


def afterstate_chances(boards: Tensor) -> Tensor:
    all_off, first_off, exact_wins = _tables(boards.device)
    own, opposing = _home_index(boards[:, 1:7]), _home_index(-boards[:, 19:25].flip(1))
    own_finish, opposing_finish = all_off[own].diff(), all_off[opposing].diff()
    small = torch.maximum(own, opposing) < bearoff.TWO_SIDED_SIZE
    one_sided = (own_finish * (1 - all_off[opposing, 1:])).sum(dim=1)
    win = torch.where(small, exact_wins[opposing * small, own * small], one_sided)

    rolls = first_off.shape[1] - 1
    gammon = (own_finish[:, :rolls] * (1 - first_off[opposing, 1:])).sum(dim=1)
    gammoned = (opposing_finish[:, :rolls] * (1 - first_off[own, :-1])).sum(dim=1)
    never = torch.zeros_like(win)
    return torch.stack([win - gammon, gammon, never, 1 - win - gammoned, gammoned, never], dim=1).clamp(0, 1)


def _home_index(homes: Tensor) -> Tensor:
    return _RANKS(homes.device).gather(0, homes.cumsum(dim=1)).sum(dim=1)
