"""What is wrong with a record of a match, or missing from it."""

from enum import StrEnum
from itertools import pairwise

from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match


class Condition(StrEnum):
    WHOLE = "whole"
    UNFINISHED = "unfinished"
    DAMAGED = "damaged"


def faults_of(game: GameRecord) -> tuple[str, ...]:
    """A file that was made from a damaged one may not say so, but can still show it."""
    has_lost_play = any(action.position.dice and not action.board for action in game.actions[:-1])
    return game.faults or (("a play is illegal or was not recorded",) if has_lost_play else ())


def damage_of(match: Match) -> list[str]:
    found = [(number, fault) for number, game in enumerate(match.games, 1) for fault in faults_of(game)]
    for number, (game, following) in enumerate(pairwise(match.games), 1):
        if not game.over:
            found.append((number, "it has no result"))
        elif game.final_score() != following.start.score:
            found.append((number, "the next game's score does not follow from its result"))
    return [f"Game {number}: {fault}" for number, fault in sorted(found, key=lambda each: each[0])]


def condition_of(match: Match) -> Condition:
    if damage_of(match):
        return Condition.DAMAGED
    last = match.games[-1]
    return Condition.UNFINISHED if not last.over or (match.length and last.next_game()) else Condition.WHOLE
