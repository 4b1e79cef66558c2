"""Counts, out of 36, of the rolls that hit, make points and escape. Masks are by side and board."""

import torch
from torch import Tensor

from barpoint.engine.evaluation.shots import ESCAPE_WINDOW, FIRST_OUTFIELD_POINT, GOOD_ANCHOR_BITS, PRIME_BITS, Shots
from barpoint.engine.rules.board import BAR_BIT, POINT_BITS

from .board import highest_bit


def shots(
    own: Tensor, made: Tensor, stacked: Tensor, blocked: Tensor, targets: Tensor, on_bar: Tensor
) -> Shots[Tensor]:
    dice = torch.arange(1, 7, dtype=torch.int32, device=own.device)[:, None, None]
    landing = ~blocked & POINT_BITS
    blots = own & ~made & POINT_BITS
    direct = own.masked_fill(on_bar > 0, BAR_BIT) >> dice & landing
    spare = (blots | stacked).masked_fill(on_bar > 0, BAR_BIT) >> dice & landing
    onward = (direct | own & POINT_BITS) * ((direct != 0) & (on_bar <= 1))
    reached, entered = direct, (own & POINT_BITS) * (direct != 0)
    for played in range(1, 4):
        reached = reached | (reached | entered) >> dice & landing * (on_bar <= played)

    other_die, other_direct = dice[:, None], direct[:, None]
    doubles = dice == other_die
    reach = torch.where(doubles, reached, direct | other_direct | onward >> other_die | onward[:, None] >> dice)
    together = direct & torch.where(doubles, made >> dice, other_direct) * (on_bar == 0)
    hit = reach & targets
    new_point = together & ~made | reach & blots
    return Shots(
        playable_dice=(direct != 0).sum(dim=0, dtype=torch.int32),
        spare_dice=(spare != 0).sum(dim=0, dtype=torch.int32),
        hits=_over_rolls(hit != 0),
        outfield_hits=_over_rolls(hit >> FIRST_OUTFIELD_POINT != 0),
        double_hits=_over_rolls(hit & hit - 1 != 0),
        pointing_hits=_over_rolls(together & targets != 0),
        pips_lost=_over_rolls(highest_bit(hit)),
        new_points=_over_rolls(new_point & PRIME_BITS != 0),
        new_anchors=_over_rolls(new_point & GOOD_ANCHOR_BITS != 0),
    )


def _over_rolls(by_dice: Tensor) -> Tensor:
    return by_dice.sum(dim=(0, 1), dtype=torch.int32)


def window(blocked: Tensor, point: Tensor) -> Tensor:
    """The index into the engine's escape tables."""
    return blocked.long() << ESCAPE_WINDOW >> point & (1 << ESCAPE_WINDOW) - 1
