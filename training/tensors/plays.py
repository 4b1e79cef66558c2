"""Legal plays for a batch of boards and rolls, one die at a time."""

from typing import NamedTuple

import torch
from torch import Tensor

from barpoint.engine.rules.board import BAR, BAR_BIT, HOME_BITS, OFF, OPPONENT_BAR, POINT_BITS, WIDTH
from barpoint.engine.rules.plays import SLOT_HEIGHTS

from .board import columns, highest_bit, mask


class Plays(NamedTuple):
    boards: Tensor
    turn: Tensor
    paths: Tensor  # int64, packed as in the engine

    def take(self, rows: Tensor) -> "Plays":
        # Rows move several times faster as four words than as 32 bytes.
        return Plays(self.boards.view(torch.int64)[rows].view(torch.int8), self.turn[rows], self.paths[rows])

    def where(self, keep: Tensor) -> "Plays":
        return self.take(keep.nonzero()[:, 0])


def legal_plays(boards: Tensor, dice: Tensor) -> Plays:
    """`dice` has the high die first."""
    high, low = dice.unbind(dim=1)
    rows = torch.arange(len(boards), device=boards.device)
    roots, landing = Plays(boards, rows, torch.zeros_like(rows)), ~mask(boards < -1) & POINT_BITS
    parts = _mixed_plays(roots, high, low, landing) + _doubles_plays(roots.where(high == low), high, landing)
    return Plays(*(torch.cat(field) for field in zip(*parts, strict=True)))


def _mixed_plays(roots: Plays, high: Tensor, low: Tensor, landing: Tensor) -> list[Plays]:
    mixed = high != low
    opens_high, opens_low = _sources(roots, high, landing) * mixed, _sources(roots, low, landing) * mixed
    blots = mask(roots.boards == -1)
    same_either_way = ~(blots << high | blots << low) & -(2 << high + low) & opens_low

    high_first, source = _hop(roots, opens_high, high, 0)
    low_first, _ = _hop(roots, opens_low, low, 0)
    then_low, then_high = _sources(high_first, low, landing), _sources(low_first, high, landing)
    plays_both = _any_by_turn(high_first, then_low, len(high)) | _any_by_turn(low_first, then_high, len(high))

    then_low &= ~((same_either_way[high_first.turn] & 1 << source) >> high[high_first.turn])
    then_high &= ~opens_high[low_first.turn]
    return [
        _hop(high_first, then_low, low, 1)[0],
        _hop(low_first, then_high, high, 1)[0],
        high_first.where(~plays_both[high_first.turn]),
        low_first.where((~plays_both & (opens_high == 0))[low_first.turn]),
        roots.where(mixed & (opens_high | opens_low == 0)),
    ]


def _doubles_plays(partial: Plays, die: Tensor, landing: Tensor) -> list[Plays]:
    parts = []
    source = torch.full_like(partial.turn, BAR, dtype=torch.int32)
    for played in range(4):
        sources = _sources(partial, die, landing) & (2 << source) - 1
        parts.append(partial.where(~_any_by_turn(partial, sources, len(die))[partial.turn]))
        partial, source = _hop(partial, sources, die, played)
    return [*parts, partial]


def _any_by_turn(partial: Plays, sources: Tensor, turns: int) -> Tensor:
    return sources.new_zeros(turns).index_add_(0, partial.turn, sources.sign()) > 0


def _sources(partial: Plays, dice: Tensor, landing: Tensor) -> Tensor:
    die, own = dice[partial.turn], mask(partial.boards > 0)
    bear_off = (own & 1 << torch.minimum(die, highest_bit(own))) * (own <= HOME_BITS)
    return own.clamp(max=BAR_BIT) & landing[partial.turn] << die | bear_off


def _hop(partial: Plays, sources: Tensor, dice: Tensor, played: int) -> tuple[Plays, Tensor]:
    rows, source = (sources[:, None] & 1 << columns(sources.device)).nonzero().unbind(dim=1)
    boards, turn, paths = partial.take(rows)
    target = (source - dice[turn]).clamp_(min=0)

    cells = boards.view(-1)
    row_starts = torch.arange(0, len(cells), WIDTH, device=cells.device)
    source_cells, target_cells = row_starts + source, row_starts + target.masked_fill(target == 0, OFF)
    left, found = cells[source_cells], cells[target_cells]
    hits = (found < 0).to(torch.int8)
    cells[source_cells] = left - 1
    cells[target_cells] = found + 1 + hits
    boards[:, OPPONENT_BAR] -= hits

    top = SLOT_HEIGHTS - 1
    hop = source << 3 | left.clamp(max=top) | (target << 3 | (found + 1).clamp(max=top)) << 8
    return Plays(boards, turn, paths | hop << 16 * played), source.int()
