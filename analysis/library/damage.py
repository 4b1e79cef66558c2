"""What is wrong with a record of a match, or missing from it."""

from enum import StrEnum
from itertools import pairwise

from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match

# Fewer actions than this can agree by chance.
FEW_ACTIONS = 8


class Condition(StrEnum):
    WHOLE = "whole"
    UNFINISHED = "unfinished"
    DAMAGED = "damaged"


def faults_of(game: GameRecord) -> tuple[str, ...]:
    """A file that was made from a damaged one may not say so, but can still show it."""
    has_lost_play = any(action.position.dice and not action.board for action in game.actions[:-1])
    return game.faults or (("a play is illegal or was not recorded",) if has_lost_play else ())


def numbered_faults(match: Match) -> list[tuple[int, str]]:
    """Each with the number of its game."""
    found, beginnings = [], dict[object, int]()
    for number, game in enumerate(match.games, 1):
        found += [(number, fault) for fault in faults_of(game)]
        beginning = tuple((each.seat, each.position.dice, each.board) for each in game.actions[:FEW_ACTIONS])
        if len(beginning) == FEW_ACTIONS and beginnings.setdefault(beginning, number) != number:
            found.append((number, f"it repeats game {beginnings[beginning]}"))
    for number, (game, following) in enumerate(pairwise(match.games), 1):
        if not game.over:
            found.append((number, "it has no result"))
        elif game.final_score() != following.start.score:
            found.append((number, "the next game's score does not follow from its result"))
    return sorted(found, key=lambda each: each[0])


def damage_of(match: Match) -> list[str]:
    return [f"Game {number}: {fault}" for number, fault in numbered_faults(match)]


def condition_of(match: Match) -> Condition:
    if numbered_faults(match):
        return Condition.DAMAGED
    last = match.games[-1]
    return Condition.UNFINISHED if not last.over or (match.length and last.next_game()) else Condition.WHOLE
