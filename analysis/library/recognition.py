"""Tells whether two records are of the same match, and which of their games correspond.

A copy may be shorter, longer, renamed, damaged or corrected. Games that are played with the same dice can begin alike,
but once they part they do not come together again, as a copy does after a slip.
"""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from .players import folded, is_placeholder
from .signature import GameSignature, Signature, without_dice

# So many actions do not agree unless the dice were the same by design; the lesser number, hardly ever.
_TELLING, _LIKELY = 20, 8
# The actions in a row of a .mat file. Formats also differ by so many in how they end a game.
_ROW = 2

Pair = tuple[int | None, int | None]  # a game's place in the stored record and in the copy


class Likeness(NamedTuple):
    agreed: int  # actions
    differed: int
    is_mirrored: bool  # the copy has the seats exchanged
    pairs: list[Pair]  # all the games of both, in order


class _GameLikeness(NamedTuple):
    agreed: int
    differed: int
    is_in_doubt: bool  # they end in different ways, or differ in more than a row
    has_same_result: bool  # as far as both have one that can be trusted
    has_silent_slip: bool  # they differ, though neither file showed a fault


def likeness(stored: Signature, copy: Signature) -> Likeness | None:
    """None if they are different matches."""
    found = (_likeness(stored, copy, False), _likeness(stored, copy.mirrored(), True))
    return max(filter(None, found), default=None)


def begin_alike(first: Signature, second: Signature) -> bool:
    start = first.actions[:_TELLING]
    return len(start) == _TELLING and start == second.actions[:_TELLING]


def _likeness(stored: Signature, copy: Signature, is_mirrored: bool) -> Likeness | None:
    if _have_changed_sides(stored.names, copy.names):
        return None
    pairs, games = _paired(stored.games, copy.games), []
    for first, second in pairs:
        if first is not None and second is not None:
            if not (game := _compared(stored.games[first], copy.games[second])):
                return None
            games.append(game)
    agreed = sum(game.agreed for game in games)
    # Only the other games can show that one which is in doubt is a copy all the same.
    if any(game.is_in_doubt and (agreed - game.agreed < _TELLING or not game.has_same_result) for game in games):
        return None
    if agreed < _TELLING and not _facts_agree(stored, copy, games):
        return None
    return Likeness(agreed, sum(game.differed for game in games), is_mirrored, pairs)


def _have_changed_sides(names: tuple[str, str], others: tuple[str, str]) -> bool:
    """So it is in a pair of games with the same dice, which good players may play alike to the end."""
    return any(
        folded(name) == folded(opposite) != folded(same) and not is_placeholder(name)
        for name, same, opposite in zip(names, others, others[::-1], strict=True)
    )


def _facts_agree(stored: Signature, copy: Signature, games: list[_GameLikeness]) -> bool:
    """Whether records with few actions are alike enough in all else."""
    agreed, differed = sum(game.agreed for game in games), sum(game.differed for game in games)
    names = zip(stored.names, copy.names, strict=True)
    differences = sum(folded(a) != folded(b) and not is_placeholder(a) and not is_placeholder(b) for a, b in names)
    differences += None not in (stored.date, copy.date) and stored.date != copy.date
    differences += any(game.has_silent_slip for game in games)
    has_same_results = all(game.has_same_result for game in games)
    return has_same_results and agreed > differed and differences <= (agreed >= _LIKELY)


def _paired(stored: list[GameSignature], copy: list[GameSignature]) -> list[Pair]:
    """Games that are clearly the same are paired first, and those between them in their order."""
    places = defaultdict(set)
    for place, game in enumerate(copy):
        for key in game.keys:
            places[key].add(place)
    pairs: list[Pair] = []
    next_first = next_second = 0
    for first, game in enumerate(stored):
        candidates = sorted({place for key in game.keys for place in places[key] if place >= next_second})
        second = next((place for place in candidates if _compared(game, copy[place])), None)
        if second is not None:
            pairs += [*zip_longest(range(next_first, first), range(next_second, second)), (first, second)]
            next_first, next_second = first + 1, second + 1
    return [*pairs, *zip_longest(range(next_first, len(stored)), range(next_second, len(copy)))]


def _compared(first: GameSignature, second: GameSignature) -> _GameLikeness | None:
    """None if they differ in more than a few slips."""
    shorter, longer = sorted((first, second), key=lambda game: len(game.actions))
    blocks = SequenceMatcher(None, shorter.actions, longer.actions, autojunk=False).get_matching_blocks()[:-1]
    agreed = sum(block.size for block in blocks)
    differed, are_sound = len(shorter.actions) - agreed, first.is_sound and second.is_sound
    if differed > max(2 * _ROW, agreed // 10) or (are_sound and differed > max(_ROW, agreed)):
        return None
    # What each has after the last action in which they agree.
    ends = (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) if blocks else (0, 0)
    own, beyond = shorter.actions[ends[0] :], longer.actions[ends[1] :]
    # A file that lacks its last plays may also have another count of points.
    has_same_points = first.points == second.points or (bool(beyond) and not own)
    has_same_result = (
        None in (first.winner, second.winner) or not are_sound or (first.winner == second.winner and has_same_points)
    )
    if not are_sound or (not own and (not beyond or shorter.winner is None)):
        ends_alike = True
    elif own:
        only_dice_differ = list(map(without_dice, own)) == list(map(without_dice, beyond))
        ends_alike = has_same_result and (only_dice_differ or (first.is_played_out and second.is_played_out))
    else:
        are_last_plays = len(beyond) <= _ROW and not beyond[-1].endswith("pass")
        ends_alike = has_same_result and are_last_plays and agreed >= _LIKELY
    is_in_doubt = not ends_alike or (are_sound and differed > _ROW)
    return _GameLikeness(agreed, differed, is_in_doubt, has_same_result, are_sound and differed > 0)
