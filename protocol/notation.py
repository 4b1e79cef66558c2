"""Plays in words, written as gnubg writes them and read as people and programs write them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.plays import Paths, hops_of, without_heights
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import legal_results, move_checkers, turned

Step = tuple[int, int]

CUBE_WORDS = {
    **dict.fromkeys(("too good to double", "too good to redouble", "too good"), Act.ROLL),
    **dict.fromkeys(("no double", "no redouble", "roll", "nd"), Act.ROLL),
    **dict.fromkeys(("double", "redouble"), Act.DOUBLE),
    **dict.fromkeys(("take", "accept"), Act.TAKE),
    **dict.fromkeys(("passes", "pass", "drop", "reject"), Act.PASS),
    "beaver": Act.BEAVER,
}

_CUBE_WORD = re.compile(rf"({'|'.join(CUBE_WORDS)})s?\b(?: *=> *\d+)?[\s,/&-]*(?:and )?")
_NO_PLAY = re.compile(r"(?:can ?not|can't|no) (?:legal )?(?:move|play)s?|fans?|dances?")
_NAMES = ["off", *map(str, range(1, BAR)), "bar"]
_POINTS = {name: point for point, name in enumerate(_NAMES)} | {"0": 0, "o": 0, "25": BAR, "b": BAR}
_CHAIN = re.compile(r"(\w+(?:/\w+)+)(?:\(([1-4])\))?")
_MOST_STEPS = 8


@lru_cache(maxsize=1 << 16)
def write_play(path: int) -> str:
    """A play in words, for example `bar/22*/20`, `8/5(2)` or `6/off`; empty for a blocked roll."""
    hops = sorted(hops_of(path), reverse=True)
    blots = {hop.target for hop in hops if hop.hits}
    chains: list[list[int]] = []
    while hops:
        first, *later = hops
        chain, hops = [first.source, first.target], []
        for hop in later:
            if hop.source != chain[-1]:
                hops.append(hop)
            elif hop.source in blots:
                chain.append(hop.target)
            else:
                chain[-1] = hop.target
        chains.append(chain)
    words = []
    for points, count in Counter(map(tuple, chains)).items():
        landings = [f"{_NAMES[point]}*" if point in blots else _NAMES[point] for point in points[1:]]
        blots -= set(points[1:])
        words.append("/".join([_NAMES[points[0]], *landings]) + (f"({count})" if count > 1 else ""))
    return " ".join(words)


def write_plays(paths: Paths) -> list[str]:
    # Stack heights do not show in the notation, and without them the cache nearly always has the answer.
    return list(map(write_play, without_heights(paths).tolist()))


def write_hops(path: int, named_ends: bool = False, mark_hits: bool = True) -> str:
    """One step per die, in a playable order, with 25 and 0 unless the ends are to be named."""
    name = _NAMES.__getitem__ if named_ends else str
    hit = "*" if mark_hits else ""
    return " ".join(f"{name(hop.source)}/{name(hop.target)}{hit if hop.hits else ''}" for hop in hops_of(path))


def read_steps(text: str) -> list[Step]:
    """Highest source first, which is always a playable order."""
    plain = text.lower().replace("*", "").replace(",", " ").replace("/-", "/off").replace(" (", "(")
    words = [] if _NO_PLAY.fullmatch(plain.strip()) else plain.split()
    if "/" not in plain and len(words) % 2 == 0:
        words = [f"{source}/{target}" for source, target in zip(words[::2], words[1::2], strict=True)]
    steps: list[Step] = []
    for word in words:
        chain = _CHAIN.fullmatch(word)
        if not chain or not set(chain[1].split("/")) <= _POINTS.keys():
            raise InputError(f"{word[:30]!r} is not a move such as 8/5, bar/22 or 6/off")
        steps += list(pairwise(_POINTS[name] for name in chain[1].split("/"))) * int(chain[2] or 1)
    if len(steps) > _MOST_STEPS or any(source == 0 or target == BAR for source, target in steps):
        raise InputError(f"{text.strip()[:40]!r} is not a play")
    return sorted(steps, reverse=True)


def read_cube_acts(text: str) -> list[Act]:
    """Such as `no double` or `Double, take`; none if the text is anything else."""
    plain = text.lower().replace("_", " ").replace("no-", "no ").strip()
    return [] if _CUBE_WORD.sub("", plain) else [CUBE_WORDS[word] for word in _CUBE_WORD.findall(plain)]


def find_play(board: bytes, dice: Dice, text: str, legal: Mapping[bytes, int] | None = None) -> tuple[bytes, int]:
    """The result, with the opponent on roll, and the path of the legal play that `text` describes.

    `legal` saves time where `legal_results` is known already.
    """
    steps = read_steps(text)
    legal = legal or legal_results(board, dice)
    with suppress(InputError):
        result = turned(move_checkers(board, steps))
        if result in legal:
            return result, legal[result]
    # A merged move may leave out a hit on the way. That is clear as long as there is only one route.
    flow = _net_flow(steps)
    routes = [play for play in legal.items() if _net_flow([hop[:2] for hop in hops_of(play[1])]) == flow]
    if len(routes) > 1:
        raise InputError(f"{text.strip()} is ambiguous: say where the checker hits on its way")
    if not routes:
        raise InputError(f"{text.strip() or 'not moving'} is not a legal play of {dice[0]}{dice[1]}")
    return routes[0]


def results_of(position: Position, plays: Sequence[str]) -> list[bytes]:
    """The results of the plays that a user names."""
    if not plays:
        return []
    dice = position.dice_to_play()
    if position.resignation:
        raise InputError("no play can be made while a resignation is on offer")
    return list(dict.fromkeys(find_play(position.board, dice, play)[0] for play in plays))


def _net_flow(steps: list[Step]) -> Counter[int]:
    flow = Counter(target for _, target in steps)
    flow.subtract(source for source, _ in steps)
    return flow
