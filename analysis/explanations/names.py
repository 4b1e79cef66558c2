"""Names rolls, points and boards as players do."""

from collections.abc import Sequence

import numpy as np

from barpoint.engine.arrays import Flags, Floats
from barpoint.engine.rules.dice import ROLL_DICE, ROLLS, WAYS_TO_ROLL, Dice
from barpoint.protocol.output.words import listed, plural

from .board_counts import FAR_BAR_POINT

_MOST_NAMED, _EXAMPLES = 5, 3
_POINT_NAMES = {1: "ace point", 7: "bar point", 13: "midpoint"}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six")


def roll_name(dice: Dice) -> str:
    return "{}{}".format(*dice)


def count_rolls(chosen: Flags) -> int:
    """Out of 36."""
    return int(WAYS_TO_ROLL[chosen].sum())


def name_rolls(chosen: Flags, weights: Floats) -> str:
    """As in "any 6, 51 and 42", with the weightiest first. Of a long list there are only examples."""
    order = [roll for roll in np.argsort(-weights, kind="stable").tolist() if chosen[roll]]
    numbers = [die for die in range(6, 0, -1) if chosen[np.any(die == ROLLS, axis=1)].all()]
    names = [f"any {die}" for die in numbers]
    names += [roll_name(ROLL_DICE[roll]) for roll in order if not set(ROLL_DICE[roll]) & set(numbers)]
    if len(names) > _MOST_NAMED:
        return f"such as {listed([roll_name(ROLL_DICE[roll]) for roll in order[:_EXAMPLES]])}"
    return listed(names)


def name_points(points: Sequence[int], whose: str = "your") -> str:
    def name(point: int) -> str:
        return _POINT_NAMES.get(point, f"{point}-point")

    return f"{whose if max(points) <= 13 else 'the'} {listed(list(map(name, points)))}"


def name_anchor(point: int) -> str:
    return "the bar-point anchor" if point == FAR_BAR_POINT else f"the {point}-point anchor"


def name_board(points: int) -> str:
    """A home board, by the points that are made in it."""
    return {0: "no home point", 6: "a closed board"}.get(points, f"a {_NUMBERS[points]}-point board")


def name_prime(length: int) -> str:
    return "a full prime" if length >= 6 else f"a {_NUMBERS[length]}-point prime"


def counted(count: int, noun: str) -> str:
    return f"{_NUMBERS[count]} {noun}{'s' if count > 1 else ''}" if count <= 6 else plural(count, noun)


def name_sequences(share: float, verb: str) -> str:
    """Of a roll and its reply."""
    if share < 0.005:
        return f"{'hardly any' if share > 0 else 'no'} two-roll sequence {verb}s"
    return f"{share:.0%} of two-roll sequences {verb}"


def name_race(lead: int) -> str:
    """Follows "you"."""
    return f"{'lead' if lead > 0 else 'trail'} by {plural(abs(lead), 'pip')}" if lead else "are level in the race"


def joined(clauses: Sequence[str]) -> str:
    """Clauses about one side share their subject, and their "have" if they all have it."""
    parts = []
    for is_reader in dict.fromkeys(clause.startswith("you ") for clause in clauses):
        first, *rest = [clause for clause in clauses if clause.startswith("you ") == is_reader]
        starts = ("you have ", "the opponent has ", "you ", "the opponent ")
        shared = next((start for start in starts if all(each.startswith(start) for each in (first, *rest))), "")
        parts.append(listed([first, *(clause.removeprefix(shared) for clause in rest)]))
    return (", and " if len(clauses) > 2 else " and ").join(parts)
