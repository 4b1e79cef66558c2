"""Array types, and reductions over rows that belong to groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def chunks(rows: int, most: int) -> list[slice]:
    """As few as will do, all of about one size."""
    count = -(-rows // most)
    return [slice(rows * number // count, rows * (number + 1) // count) for number in range(count)]


def group_max(values: Floats, group: Ints, groups: int) -> Floats:
    largest = np.full(groups, -np.inf, values.dtype)
    np.maximum.at(largest, group, values)
    return largest


def group_argmax(values: Floats, group: Ints, groups: int) -> Ints:
    """The row of each group's largest value, the last on a tie. No group may be empty."""
    rows = np.flatnonzero(values == group_max(values, group, groups)[group])
    best = np.zeros(groups, np.intp)
    np.maximum.at(best, group[rows], rows)
    return best


def group_softmax(logits: Floats, group: Ints, groups: int) -> Floats:
    odds = np.exp(logits - group_max(logits, group, groups).take(group))
    return odds / np.bincount(group, odds, groups).astype(odds.dtype).take(group)


def could_be_group_max(values: Floats, errors: Floats, group: Ints, groups: int) -> Flags:
    """The rows that would be their group's largest, if they were too low by their errors and the others too high."""
    return values + errors >= group_max(values - errors, group, groups).take(group)


def group_places(keys: Sequence[Floats], group: Ints) -> Ints:
    """Each row's place in its group, from 0, in rising order of the keys. As in `np.lexsort`, the last key decides."""
    order = np.lexsort((*keys, group))
    ordered_groups = group[order]
    places = np.empty(len(order), np.intp)
    places[order] = np.arange(len(order)) - np.searchsorted(ordered_groups, ordered_groups)
    return places


def group_ranks(values: Floats, group: Ints) -> Ints:
    """Each row's place in its group, from 0 for the largest value."""
    return group_places([-values], group)


# The powers of any large odd number will do. Random ones would cost the import of numpy.random.
_HASH_WEIGHTS = np.cumprod(np.full(64, 0x9E3779B97F4A7C15, np.uint64))


def merge_equal_rows(words: Ints) -> tuple[Ints, Ints]:
    """Returns `kept` and `copy_of` such that `words[kept][copy_of]` equals `words`.

    Several times faster than np.unique by rows. A hash collision can leave equal rows apart, but never joins
    different ones.
    """
    hashes = np.einsum("nw,w->n", words.astype(np.uint64), _HASH_WEIGHTS[: words.shape[1]])
    # Row numbers ride in the low bits, because sorting values is several times faster than argsort.
    row_bits = np.uint64((1 << len(words).bit_length()) - 1)
    order = (np.sort(hashes & ~row_bits | np.arange(len(words), dtype=np.uint64)) & row_bits).view(np.int64)
    ordered = words.take(order, axis=0)
    fresh = np.ones(len(words), bool)
    fresh[1:] = np.einsum("nw->n", ordered[1:] != ordered[:-1])
    copy_of = np.empty(len(words), np.intp)
    copy_of[order] = np.cumsum(fresh) - 1
    return order[fresh], copy_of
