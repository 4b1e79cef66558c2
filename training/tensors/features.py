"""Network inputs."""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

from barpoint.engine.evaluation import shots as tables
from barpoint.engine.evaluation.features import ANCHOR_BITS, SIDE_SCALES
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
)

from .arrays import constant
from .board import columns, count_bits, flip, has_contact, highest_bit, lowest_bit, mask
from .shots import shots, window

_ESCAPE_TABLES = [constant(table) for table in (tables.OPEN_DICE, tables.ESCAPING_ROLLS, tables.HARDEST_ESCAPE)]


@torch.no_grad()
def encode(boards: Tensor, inputs: str, dtype: torch.dtype) -> Tensor:
    # A copy, because a view with another base would be compiled for anew.
    boards = boards.clone()
    torch._dynamo.maybe_mark_dynamic(boards, 0)
    encoder = _fused_encode() if boards.is_cuda else _encode
    return encoder(boards, inputs, dtype, [table(boards.device) for table in _ESCAPE_TABLES])


@cache
def _fused_encode() -> Callable[[Tensor, str, torch.dtype, list[Tensor]], Tensor]:
    """As hundreds of separate kernels, the features cost more than the network."""
    return torch.compile(_encode, fullgraph=True)


def _encode(boards: Tensor, inputs: str, dtype: torch.dtype, escape_tables: list[Tensor]) -> Tensor:
    unit = torch.arange(8, device=boards.device)
    count = boards[:, 1:BAR, None].to(dtype) * torch.where(unit < 4, 1, -1).to(dtype)
    points = torch.where(unit % 4 < 3, (count > unit % 4).to(dtype), (count - 3).clamp(min=0) / 2)
    others = _tactical_features(boards, escape_tables) if inputs == "tactical" else _bars_and_trays(boards)
    return torch.cat([points.flatten(1), others.to(dtype).T], dim=1)


def _bars_and_trays(boards: Tensor) -> Tensor:
    scales = {BAR: 2, OFF: CHECKERS, OPPONENT_BAR: -2, OPPONENT_OFF: -CHECKERS}
    return torch.stack([boards[:, column] / scale for column, scale in scales.items()])


def _tactical_features(boards: Tensor, escape_tables: list[Tensor]) -> Tensor:
    both = torch.stack([boards, flip(boards)])
    own, opposing = mask(both > 0), mask(both < 0)
    side_pips = (both[..., :OFF].clamp(min=0) * columns(boards.device)).sum(dim=-1, dtype=torch.int32)
    found = _side_features(both, own, opposing, side_pips, escape_tables)
    by_side = [found[name] * (1 / scale) for name, scale in SIDE_SCALES.items()]

    lead = (side_pips[1] - side_pips[0] - 4) / (side_pips[0] + side_pips[1] + 1).sqrt()
    contact = has_contact(own[0], opposing[0])
    squashed_lead = lead / (1 + lead.abs())
    return torch.cat([*by_side, torch.stack([contact.float(), lead / 4, squashed_lead, squashed_lead * ~contact])])


def _side_features(
    boards: Tensor, own: Tensor, opposing: Tensor, own_pips: Tensor, escape_tables: list[Tensor]
) -> dict[str, Tensor]:
    open_dice, escaping_rolls, hardest_escape = escape_tables
    made, blocked = mask(boards > 1) & POINT_BITS, mask(boards < -1) & POINT_BITS
    blots = own & ~made & POINT_BITS
    on_bar = boards[..., BAR].int()
    rear, opposing_rear = highest_bit(own), lowest_bit(opposing | BAR_BIT)
    behind = columns(boards.device) - opposing_rear[..., None]
    to_pass = (boards[..., :OFF].clamp(min=0) * (behind + 1) * (behind > 0)).sum(dim=-1, dtype=torch.int32)
    home_points, closed_entries = count_bits(made & HOME_BITS), count_bits(blocked & FAR_HOME_BITS)
    anchors = made & ANCHOR_BITS
    threats = shots(own, made, mask(boards > 2), blocked, opposing & ~blocked & POINT_BITS, on_bar)
    return {
        "on_bar": on_bar,
        "off": boards[..., OFF],
        "pips": own_pips,
        "pips_to_pass": to_pass,
        "rear_point": rear,
        "rear_is_odd": mask(boards & 1) >> rear & 1,
        "rearmost_made": highest_bit(made),
        "best_anchor": (BAR - lowest_bit(anchors)) * (anchors != 0),
        "anchors": count_bits(anchors),
        "made_points": count_bits(made),
        "exposed_blots": count_bits(blots >> opposing_rear),
        "home_blots": count_bits(blots & HOME_BITS),
        "home_strength": home_points * home_points,
        "entry_trouble": closed_entries * closed_entries * (on_bar > 0),
        "longest_prime": _longest_run(made),
        "open_dice": open_dice[window(blocked, rear)],
        "escaping_rolls": escaping_rolls[window(blocked, rear)],
        "hardest_escape": hardest_escape[blocked >> 11],
        "front_escaping_rolls": escaping_rolls[window(blocked, lowest_bit(own & FAR_HOME_BITS))],
        "any_hits": threats.hits.clamp(max=6),
        "hits_by_home": threats.hits * home_points,
        **threats._asdict(),
    }


def _longest_run(points: Tensor) -> Tensor:
    length = torch.zeros_like(points)
    for _ in range(6):
        length = length + (points != 0)
        points = points & points >> 1
    return length
