"""Sorts copies into matches. The result depends on the copies, and not on the order in which they came."""

from collections.abc import Sequence
from itertools import combinations

from .copies import Copy
from .recognition import are_copies


def grouped(copies: Sequence[Copy]) -> list[list[Copy]]:
    """Each joins the better copy that it is most like, and just that one: a fragment cannot make two matches one.

    Copies with one label stay together, and go where the best of them goes.
    """
    ranked = sorted(copies, key=lambda copy: copy.rank, reverse=True)
    labelled_alike = {copy: [each for each in ranked if copy.label and each.label == copy.label] for copy in copies}
    group_of = {copy: frozenset(labelled_alike[copy] or [copy]) for copy in copies}
    placed = {copy for copy in copies if copy in labelled_alike[copy][1:]}
    actions = {copy: {code[1:] for game in copy.signature.games for code in game.actions} for copy in copies}
    for better, worse in sorted(combinations(ranked, 2), key=lambda pair: -len(actions[pair[0]] & actions[pair[1]])):
        if worse in placed:
            continue
        together = group_of[better] | group_of[worse]
        if len({copy.label for copy in together} - {None}) < 2 and are_copies(better.signature, worse.signature):
            placed.add(worse)
            group_of |= dict.fromkeys(together, together)
    return [[copy for copy in copies if copy in group] for group in dict.fromkeys(map(group_of.__getitem__, copies))]
