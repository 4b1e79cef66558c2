"""Legal plays for a batch of boards and rolls, one die at a time and with no loop over boards."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from barpoint.engine.arrays import Flags, Ints

from .board import BAR, BAR_BIT, HOME_BITS, OFF, OPPONENT_BAR, POINT_BITS, WIDTH, Boards, mask
from .dice import ROLL_COUNT, ROLLS

# A path packs up to four hops, 16 bits each, the first lowest. A hop is two slots, the one it leaves and the
# one it fills; a slot is point * 8 + height, with point 0 for off. Height 0 is a hit, and height n makes
# or unmakes a stack of n, up to 7.
Paths = NDArray[np.uint64]
SLOT_HEIGHTS = 8
SLOTS = (BAR + 1) * SLOT_HEIGHTS


class Hop(NamedTuple):
    source: int
    target: int
    hits: bool


@dataclass(frozen=True, slots=True)
class Plays:
    """Afterstates, still seen by the side that moved, in no useful order."""

    boards: Boards
    turn: Ints  # which row of the question each play answers
    paths: Paths

    def __len__(self) -> int:
        return len(self.turn)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.boards.take(rows, axis=0), self.turn.take(rows), self.paths.take(rows))

    def where(self, keep: Flags) -> Self:
        return self if keep.all() else self.take(np.flatnonzero(keep))


class PlayPaths(NamedTuple):
    """Plays whose boards have not been made."""

    turn: Ints
    paths: Paths


def hops_of(path: int) -> list[Hop]:
    """The hops of a path, in an order in which they can be played."""
    hops = []
    while path:
        hops.append(Hop(path >> 3 & 31, path >> 11 & 31, path >> 8 & 7 == 0))
        path >>= 16
    return hops


def without_heights(paths: Paths) -> Paths:
    """The same hops, with no more left of the stacks' heights than tells a hit."""
    hops = paths.view(np.uint16)
    return (hops & 0xF8F8 | np.minimum(hops & 0x0700, 0x0100)).view(np.uint64)


def slots_by_hop(paths: Paths) -> Iterator[tuple[slice, Ints, Ints]]:
    """For each hop in turn: the rows from the first path that has it, and the slots that they leave and fill."""
    slots = paths.view(np.uint8)
    for hop in range(4):
        has_it = paths >= np.uint64(1 << 16 * hop)
        if not has_it.any():
            return
        first = int(has_it.argmax())
        yield slice(first, None), slots[8 * first + 2 * hop :: 8], slots[8 * first + 2 * hop + 1 :: 8]


def boards_after(boards: Boards, paths: Paths) -> Boards:
    """Plays each path on its board, in place."""
    for rows, left, filled in slots_by_hop(paths):
        _move(boards[rows], left, filled)
    return boards


def legal_paths(boards: Boards, dice: Ints) -> PlayPaths:
    """Every legal play of `dice[i]` on `boards[i]`; a blocked roll has path 0. Those of doubles come last.

    A few bear-off plays come twice, by different paths; `distinct_plays` removes those.
    """
    high = np.maximum(dice[:, 0], dice[:, 1]).astype(np.int32)
    low = np.minimum(dice[:, 0], dice[:, 1]).astype(np.int32)
    roots, landing = _roots(boards), _landing(boards)
    parts = _mixed_plays(roots.where(high != low), high, low, landing)
    parts += _doubles_plays(roots.where(high == low), high, landing)
    return PlayPaths(*map(np.concatenate, zip(*parts, strict=True))) if parts else PlayPaths(roots.turn, roots.paths)


def legal_plays(boards: Boards, dice: Ints) -> Plays:
    """The `legal_paths` with their boards."""
    turn, paths = legal_paths(boards, dice)
    return Plays(boards_after(boards.take(turn, axis=0), paths), turn, paths)


def paths_for_all_rolls(boards: Boards) -> PlayPaths:
    """Paths whose `turn` is 21 times the board's row plus the roll's row in ROLLS."""
    return legal_paths(*_with_all_rolls(boards))


def plays_for_all_rolls(boards: Boards) -> Plays:
    return legal_plays(*_with_all_rolls(boards))


def distinct_plays(boards: Boards, dice: Ints) -> Plays:
    """Like `legal_plays`, with each result once, sorted by turn."""
    plays = legal_plays(boards, dice)
    by_turn = plays.turn.argsort(kind="stable")
    if len(bearing_off := np.flatnonzero(plays.boards[:, OFF] > boards[plays.turn, OFF])):
        keys = np.vstack([plays.boards[bearing_off].view(np.int64).T, plays.turn[bearing_off]])
        order = np.lexsort(keys)
        fresh = np.ones(len(plays), bool)
        fresh[bearing_off[order[1:]]] = (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0)
        by_turn = by_turn[fresh[by_turn]]
    return plays.take(by_turn)


def single_hops(boards: Boards, die: int) -> Plays:
    """Every way to move one checker by `die`, with no thought for the rest of the roll."""
    dice = np.full(len(boards), die, np.int32)
    roots = _roots(boards)
    return _hops(roots, _sources(roots, dice, _landing(boards)), dice, 0).made()


def _with_all_rolls(boards: Boards) -> tuple[Boards, Ints]:
    return np.repeat(boards, ROLL_COUNT, axis=0), np.tile(ROLLS, (len(boards), 1))


def _roots(boards: Boards) -> Plays:
    return Plays(boards, np.arange(len(boards)), np.zeros(len(boards), np.uint64))


def _landing(boards: Boards) -> Ints:
    return ~mask(boards < -1) & POINT_BITS


def _paths_of(plays: Plays, keep: Flags) -> PlayPaths:
    return PlayPaths(plays.turn[keep], plays.paths[keep])


def _mixed_plays(roots: Plays, high: Ints, low: Ints, landing: Ints) -> list[PlayPaths]:
    if not len(roots):
        return []
    turns = len(high)
    opens_high, opens_low, same_either_way = np.zeros((3, turns), np.int32)
    opens_high[roots.turn] = _sources(roots, high, landing)
    opens_low[roots.turn] = _sources(roots, low, landing)
    # One checker that plays both dice ends up the same by either route, unless it hits on the way.
    blots, big, small = mask(roots.boards == -1), high[roots.turn], low[roots.turn]
    same_either_way[roots.turn] = ~((blots << big) | (blots << small)) & -(2 << (big + small))
    same_either_way &= opens_low

    high_hops = _hops(roots, opens_high[roots.turn], high, 0)
    high_first, source = high_hops.made(), high_hops.source
    then_low = _sources(high_first, low, landing)
    low_first = _hops(roots, opens_low[roots.turn], low, 0).made()
    then_high = _sources(low_first, high, landing)

    plays_both = np.zeros(turns, bool)
    plays_both[high_first.turn[then_low != 0]] = True
    plays_both[low_first.turn[then_high != 0]] = True

    then_low &= ~((same_either_way[high_first.turn] & 1 << source) >> high[high_first.turn])
    then_high &= ~opens_high[low_first.turn]
    return [
        _hops(high_first, then_low, low, 1).plays,
        _hops(low_first, then_high, high, 1).plays,
        _paths_of(high_first, ~plays_both[high_first.turn]),
        _paths_of(low_first, (~plays_both & (opens_high == 0))[low_first.turn]),
        _paths_of(roots, (opens_high | opens_low)[roots.turn] == 0),
    ]


def _doubles_plays(partial: Plays, die: Ints, landing: Ints) -> list[PlayPaths]:
    """Moves from sources that never rise, which reaches each result exactly once."""
    parts: list[PlayPaths] = []
    source: Ints = np.full(len(partial), BAR, np.int32)
    for played in range(4):
        if not len(partial):
            break
        sources = _sources(partial, die, landing) & (2 << source) - 1
        goes_on = np.zeros(len(die), bool)
        goes_on[partial.turn[sources != 0]] = True
        parts.append(_paths_of(partial, ~goes_on.take(partial.turn)))
        hops = _hops(partial, sources, die, played)
        if played == 3:
            return [*parts, hops.plays]
        partial, source = hops.made(), hops.source
    return parts


def _bear_off_sources() -> Ints:
    """Where a checker can be borne off, by die and by the mover's mask, up to the first mask that is not all home."""
    table = np.zeros((7, _NOT_HOME + 1), np.int32)
    for die in range(1, 7):
        for own in range(2, _NOT_HOME, 2):
            table[die, own] = own & 1 << min(die, own.bit_length() - 1)
    return table


_NOT_HOME = HOME_BITS + 2
_BEAR_OFF_SOURCES = _bear_off_sources()


def _sources(partial: Plays, dice: Ints, landing: Ints) -> Ints:
    """The mask of points from which each partial play can move its turn's die."""
    die = dice.take(partial.turn)
    own = mask(partial.boards > 0)
    movable = np.where(own >= BAR_BIT, BAR_BIT, own)
    bear_off = _BEAR_OFF_SOURCES.take(die * (_NOT_HOME + 1) + np.minimum(own, _NOT_HOME))
    return movable & landing.take(partial.turn) << die | bear_off


class _Hops(NamedTuple):
    """Partial plays, each extended by one hop."""

    plays: PlayPaths
    before: Boards  # of all the partial plays
    row: Ints  # there, by hop
    source: Ints
    left: Ints  # the slots
    filled: Ints

    def made(self) -> Plays:
        return Plays(_move(self.before.take(self.row, axis=0), self.left, self.filled), *self.plays)


def _hops(partial: Plays, sources: Ints, dice: Ints, played: int) -> _Hops:
    """One for each of a partial play's sources."""
    # A mask has a bit for each column, so the bits count as the boards' cells do.
    cells = np.flatnonzero(np.unpackbits(sources.view(np.uint8), bitorder="little").view(bool))
    row, source = cells >> 5, cells.astype(np.uint8) & 31
    turn, paths = partial.turn.take(row), partial.paths.take(row)
    pips = np.minimum(dice.astype(np.uint8).take(turn), source)
    target = source - pips
    heights = partial.boards.take(cells), partial.boards.take(cells - pips + (target == 0) * np.uint8(OFF)) + 1
    top = np.int8(0), np.int8(SLOT_HEIGHTS - 1)
    left, filled = (
        point << 3 | each.clip(*top).view(np.uint8) for point, each in zip((source, target), heights, strict=True)
    )
    paths.view(np.uint16)[played::4] = filled.astype(np.uint16) << 8 | left
    return _Hops(PlayPaths(turn, paths), partial.boards, row, source.astype(np.int32), left, filled)


def _slot_changes() -> tuple[Boards, Boards]:
    """What leaving each slot takes from a board, and what filling it adds. Slot 0 is no hop at all."""
    point, height = np.divmod(np.arange(SLOTS), SLOT_HEIGHTS)
    leaving = np.eye(WIDTH, dtype=np.int8)[np.where(point, point, OFF)]
    leaving[0] = 0
    hits = (height == 0) & (point > 0)
    filling = leaving * (1 + hits[:, None]).astype(np.int8)
    filling[hits, OPPONENT_BAR] = -1
    return leaving, filling


_LEAVING, _FILLING = _slot_changes()


def _move(boards: Boards, left: Ints, filled: Ints) -> Boards:
    boards -= _LEAVING.take(left, axis=0)
    boards += _FILLING.take(filled, axis=0)
    return boards


def steps_of(path: int) -> tuple[tuple[int, int], ...]:
    """The source and the target of each hop."""
    return tuple((hop.source, hop.target) for hop in hops_of(path))
