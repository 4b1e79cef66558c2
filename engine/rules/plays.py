"""Legal plays for a batch of boards and rolls, one die at a time and with no loop over boards."""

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


def legal_plays(boards: Boards, dice: Ints) -> Plays:
    """Every legal play of `dice[i]` on `boards[i]`; a blocked roll gives the unchanged board and path 0.

    A few bear-off plays come twice, by different paths; `distinct_plays` removes those.
    """
    high = np.maximum(dice[:, 0], dice[:, 1]).astype(np.int32)
    low = np.minimum(dice[:, 0], dice[:, 1]).astype(np.int32)
    roots, landing = _roots(boards), _landing(boards)
    parts = _mixed_plays(roots.where(high != low), high, low, landing)
    parts += _doubles_plays(roots.where(high == low), high, landing)
    return _join(parts or [roots])


def plays_for_all_rolls(boards: Boards) -> Plays:
    """Plays whose `turn` is 21 times the board's row plus the roll's row in ROLLS."""
    return legal_plays(np.repeat(boards, ROLL_COUNT, axis=0), np.tile(ROLLS, (len(boards), 1)))


def distinct_plays(boards: Boards, dice: Ints) -> Plays:
    """Like `legal_plays`, with each result once, sorted by turn."""
    plays = legal_plays(boards, dice)
    bearing_off = np.flatnonzero(plays.boards[:, OFF] > boards[plays.turn, OFF])
    keys = np.vstack([plays.boards[bearing_off].view(np.int64).T, plays.turn[bearing_off]])
    order = np.lexsort(keys)
    fresh = np.ones(len(plays), bool)
    fresh[bearing_off[order[1:]]] = (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0)
    by_turn = plays.turn.argsort(kind="stable")
    return plays.take(by_turn[fresh[by_turn]])


def single_hops(boards: Boards, die: int) -> Plays:
    """Every way to move one checker by `die`, with no thought for the rest of the roll."""
    dice = np.full(len(boards), die, np.int32)
    roots = _roots(boards)
    return _hop(roots, _sources(roots, dice, _landing(boards)), dice, 0)[0]


def _roots(boards: Boards) -> Plays:
    return Plays(boards, np.arange(len(boards)), np.zeros(len(boards), np.uint64))


def _landing(boards: Boards) -> Ints:
    return ~mask(boards < -1) & POINT_BITS


def _join(parts: list[Plays]) -> Plays:
    return Plays(
        np.concatenate([part.boards for part in parts]),
        np.concatenate([part.turn for part in parts]),
        np.concatenate([part.paths for part in parts]),
    )


def _mixed_plays(roots: Plays, high: Ints, low: Ints, landing: Ints) -> list[Plays]:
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

    high_first, source = _hop(roots, opens_high[roots.turn], high, 0)
    then_low = _sources(high_first, low, landing)
    low_first, _ = _hop(roots, opens_low[roots.turn], low, 0)
    then_high = _sources(low_first, high, landing)

    plays_both = np.zeros(turns, bool)
    plays_both[high_first.turn[then_low != 0]] = True
    plays_both[low_first.turn[then_high != 0]] = True

    then_low &= ~((same_either_way[high_first.turn] & 1 << source) >> high[high_first.turn])
    then_high &= ~opens_high[low_first.turn]
    return [
        _hop(high_first, then_low, low, 1)[0],
        _hop(low_first, then_high, high, 1)[0],
        high_first.where(~plays_both[high_first.turn]),
        low_first.where((~plays_both & (opens_high == 0))[low_first.turn]),
        roots.where((opens_high | opens_low)[roots.turn] == 0),
    ]


def _doubles_plays(partial: Plays, die: Ints, landing: Ints) -> list[Plays]:
    """Moves from sources that never rise, which reaches each result exactly once."""
    parts: list[Plays] = []
    source: Ints = np.full(len(partial), BAR, np.int32)
    for played in range(4):
        if not len(partial):
            return parts
        sources = _sources(partial, die, landing) & (2 << source) - 1
        goes_on = np.zeros(len(die), bool)
        goes_on[partial.turn[sources != 0]] = True
        parts.append(partial.where(~goes_on[partial.turn]))
        partial, source = _hop(partial, sources, die, played)
    return [*parts, partial]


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


def _hop(partial: Plays, sources: Ints, dice: Ints, played: int) -> tuple[Plays, Ints]:
    """Extends each partial play once for each of its sources. Also returns the points moved from."""
    bits = np.flatnonzero(np.unpackbits(sources.view(np.uint8), bitorder="little").view(bool))
    children = partial.take(bits >> 5)
    source = bits.astype(np.int32) & 31
    target = np.maximum(source - dice.take(children.turn), 0)

    cells = children.boards.reshape(-1)
    row_starts = np.arange(0, len(cells), WIDTH)
    source_cells = row_starts + source
    target_cells = row_starts + np.where(target == 0, OFF, target)
    left, found = cells.take(source_cells), cells.take(target_cells)
    hits = found < 0
    cells[source_cells] = left - 1
    cells[target_cells] = found + 1 + hits
    cells[row_starts[hits] + OPPONENT_BAR] -= 1

    top = SLOT_HEIGHTS - 1
    hop = source << 3 | np.minimum(left, top) | (target << 3 | np.minimum(found + 1, top)) << 8
    children.paths.view(np.uint16)[played::4] = hop
    return children, source


def steps_of(path: int) -> tuple[tuple[int, int], ...]:
    """The source and the target of each hop."""
    return tuple((hop.source, hop.target) for hop in hops_of(path))
