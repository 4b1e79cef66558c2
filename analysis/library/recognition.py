"""Tells whether two records are of the same match, and which of their games correspond.

A copy may be shorter, longer, renamed, damaged or corrected. Games that are played with the same dice can begin alike,
but once they part they do not come together again, as a copy does after a slip.
"""

from difflib import SequenceMatcher
from itertools import product
from math import inf
from operator import eq
from typing import NamedTuple

from .damage import FEW_ACTIONS
from .signature import GameSignature, Signature

# So many actions do not agree unless the dice were the same by design.
_MANY_ACTIONS = 20
# The actions in a row of a .mat file.
_ROW = 2


class GamePair(NamedTuple):
    agreed: int  # actions
    own: int  # the game's place in the first record
    other: int
    is_in_doubt: bool  # only other games can show that these are the same


def are_copies(first: Signature, second: Signature) -> bool:
    if first.sought_keys.isdisjoint(second.own_keys):
        return False
    return any(_are_copies_as_seated(first, each) for each in (second, second.mirrored()))


def seated_like(first: Signature, second: Signature) -> Signature:
    """`second`, with its seats exchanged if it then agrees better with `first`."""
    return max(second, second.mirrored(), key=lambda each: sum(pair.agreed for pair in game_pairs(first, each)))


def game_pairs(first: Signature, second: Signature) -> list[GamePair]:
    """The closest first. Games may be in any order, and one that is recorded twice is in two pairs."""
    found = []
    own_codes, other_codes = ([set(game.actions) for game in each.games] for each in (first, second))
    for (own, codes), (other, others) in product(enumerate(own_codes), enumerate(other_codes)):
        may_be_same = 2 * len(codes & others) > min(len(codes), len(others))
        if may_be_same and (compared := _compared(first.games[own], second.games[other])):
            found.append(GamePair(compared[0], own, other, compared[1]))
    return sorted(found, key=lambda pair: (-pair.agreed, abs(pair.own - pair.other)))


def _are_copies_as_seated(first: Signature, second: Signature) -> bool:
    # Players change sides in a pair of games with the same dice, which they may play alike to the end.
    if _shares_a_name(first.names, second.names[::-1]) and not _shares_a_name(first.names, second.names):
        return False
    pairs = game_pairs(first, second)
    if sum(pair.agreed for pair in pairs if not pair.is_in_doubt) < _MANY_ACTIONS:
        pairs = [pair for pair in pairs if not pair.is_in_doubt]
    own, others = {pair.own for pair in pairs}, {pair.other for pair in pairs}
    if 2 * min(len(own), len(others)) < min(len(first.games), len(second.games)):
        return False
    agreed, own_rest, other_rest = sum(pair.agreed for pair in pairs), _openings(first, own), _openings(second, others)
    # A game with the same dice was played in two ways, or two matches have a short game in common by chance.
    if own_rest & other_rest or (own_rest and other_rest and agreed < _MANY_ACTIONS):
        return False
    # The fewer actions agree, the fewer of the facts may differ. A damaged record cannot have as many to show.
    is_sound = all(first.games[pair.own].result and second.games[pair.other].result for pair in pairs)
    evidence = agreed * (1 if is_sound else _MANY_ACTIONS / FEW_ACTIONS)
    facts = zip((*first.names, first.date), (*second.names, second.date), strict=True)
    may_differ = 0 if evidence < FEW_ACTIONS else 1 if evidence < _MANY_ACTIONS else inf
    return sum(bool(own and other and own != other) for own, other in facts) <= may_differ


def _shares_a_name(names: tuple[str, str], others: tuple[str, str]) -> bool:
    return any(name and name == other for name, other in zip(names, others, strict=True))


def _openings(signature: Signature, paired: set[int]) -> set[tuple[str, ...]]:
    """The first rolls of the sound games that are in no pair."""
    games = [game for place, game in enumerate(signature.games) if game.result and place not in paired]
    return {(game.start, *game.rolls[:_ROW]) for game in games}


def _compared(first: GameSignature, second: GameSignature) -> tuple[int, bool] | None:
    """The actions that agree, and whether there is doubt. None if the games differ in more than slips."""
    if first.start != second.start:
        return None
    shorter, longer = sorted((first, second), key=lambda game: (len(game.actions), game.actions, bool(game.result)))
    *blocks, _ = SequenceMatcher(None, shorter.actions, longer.actions, autojunk=False).get_matching_blocks()
    agreed = sum(block.size for block in blocks)
    differed, are_sound = len(shorter.actions) - agreed, bool(first.result and second.result)
    has_other_result = are_sound and first.result != second.result
    if differed >= agreed or differed > max(2 * _ROW, agreed // 3):
        return None
    # With the same dice one play may be mistyped. If more differ, they were played in two ways.
    if are_sound and all(map(eq, first.rolls, second.rolls)) and differed > (0 if has_other_result else 1):
        is_only_reordered = not has_other_result and sorted(first.actions) == sorted(second.actions)
        return (agreed, False) if is_only_reordered else None
    if agreed >= FEW_ACTIONS:
        return agreed, has_other_result and first.actions != second.actions
    # Many games begin alike and end in a pass, so a few actions must be all that the shorter one has, and in a row.
    passed_over = blocks[-1].b + blocks[-1].size - agreed
    stops_early = shorter.result and shorter.actions[-1] != longer.actions[-1]
    return agreed, bool(has_other_result or passed_over > _ROW or stops_early or (differed and are_sound))
