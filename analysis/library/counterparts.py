"""Finds the decisions of one copy of a match in another."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import accumulate, chain
from typing import NamedTuple

from barpoint.analysis.review import Question
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict

from .copies import Copy
from .recognition import game_pairs, seated_like
from .signature import Signature

_AFTER_THE_ACTIONS = -1


class Place(NamedTuple):
    """One decision of a copy, as a verdict names it."""

    game: int
    move: int
    act: Act


def place_of(question: Question | Verdict) -> Place:
    return Place(question.game, question.move, question.action.act)


def counterparts(copy: Copy, target: Copy) -> dict[Place, Question]:
    """Decisions correspond by their place among the moves, since after a slip the boards differ."""
    other, found = seated_like(copy.signature, target.signature), dict[Place, Question]()
    own_questions, other_questions = _by_action(copy), _by_action(target)
    for pair in game_pairs(copy.signature, other):
        matcher = SequenceMatcher(None, copy.signature.games[pair.own].actions, other.games[pair.other].actions, False)
        steps = {_AFTER_THE_ACTIONS: _AFTER_THE_ACTIONS}
        for _, start, end, other_start, other_end in matcher.get_opcodes():
            if end - start == other_end - other_start:
                steps |= zip(range(start, end), range(other_start, other_end), strict=True)
        for (step, act), question in own_questions[pair.own].items():
            if step in steps and (twin := other_questions[pair.other].get((steps[step], act))):
                found.setdefault(place_of(question), twin)
    return found


def seated(copy: Copy, like: Copy) -> tuple[Match, Signature]:
    """The copy, with its players in the other's seats."""
    signature = seated_like(like.signature, copy.signature)
    return copy.record if signature is copy.signature else copy.record.mirrored(), signature


def _by_action(copy: Copy) -> dict[int, dict[tuple[int, Act], Question]]:
    """By the place of the game, and then of the action within it."""
    counts = [list(accumulate(bool(event.action) for event in game.events)) for game in copy.record.games]
    found: dict[int, dict[tuple[int, Act], Question]] = defaultdict(dict)
    for question in chain(*copy.questions.values()):
        act, game = question.action.act, question.game - 1
        step = _AFTER_THE_ACTIONS if act in (Act.RESIGN, Act.ACCEPT) else counts[game][question.event] - 1
        found[game][step, act] = question
    return found
