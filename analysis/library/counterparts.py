"""Finds the decisions of one copy of a match in another, and says how the two differ."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, chain, takewhile
from operator import eq
from typing import NamedTuple

from barpoint.analysis.review import Question
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.protocol.output.words import plural

from .copies import Copy
from .recognition import game_pairs, seated_like

_AFTER_THE_ACTIONS = -1


class Place(NamedTuple):
    """One decision of a copy, as a verdict names it."""

    game: int
    move: int
    act: Act


def place_of(question: Question) -> Place:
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


def seated_record(copy: Copy, like: Copy) -> Match:
    is_as_seated = seated_like(like.signature, copy.signature) is copy.signature
    return copy.record if is_as_seated else copy.record.mirrored()


def differences(copy: Copy, in_use: Copy) -> Iterator[str]:
    """What the copy has or lacks, beside the one in use. Games have the numbers of that one."""
    match, used = seated_record(copy, in_use), in_use.record
    for (name, own), other in zip(_facts(match).items(), _facts(used).values(), strict=True):
        if own and other and own != other:
            yield f"its {name} is {own}, not {other}"
    signature = seated_like(in_use.signature, copy.signature)
    twins = {pair.other: pair.own for pair in reversed(game_pairs(in_use.signature, signature))}
    order = [twins[place] for place in sorted(twins)]
    if lacking := [str(place + 1) for place in range(len(used.games)) if place not in order]:
        yield f"it lacks {'games' if lacking[1:] else 'game'} {', '.join(lacking)} of the copy in use"
    if len(twins) < len(match.games):
        yield f"it has {plural(len(match.games) - len(twins), 'game')} that the copy in use lacks"
    if order != sorted(set(order)):
        yield (
            "it has a game, or the start of one, twice"
            if len(set(order)) < len(order)
            else "its games are in another order"
        )
    for place, twin in sorted(twins.items()):
        game, other_game = match.games[place], used.games[twin]
        own_codes = signature.games[place].actions[: len(game.actions)]
        other_codes = in_use.signature.games[twin].actions[: len(other_game.actions)]
        if own_codes != other_codes:
            shared = [code for code, _ in takewhile(lambda pair: eq(*pair), zip(own_codes, other_codes, strict=False))]
            move = 1 + sum(action.act == Act.PLAY for action in game.actions[: len(shared)])
            verb = "stops before" if shared == own_codes else "goes on at" if shared == other_codes else "differs at"
            yield f"game {twin + 1} {verb} move {move}"
        elif (game.winner, game.points) != (other_game.winner, other_game.points):
            yield f"game {twin + 1} has another result"
        elif used.length and game.start.score != other_game.start.score:
            yield f"game {twin + 1} starts at another score"


def _facts(match: Match) -> dict[str, str | None]:
    start = match.games[0].start
    rules = {"Crawford": match.crawford_rule} if match.length else {"Jacoby": start.jacoby, "beaver": start.beavers}
    return {
        "first player": match.names[0],
        "second player": match.names[1],
        "date": match.details.date,
        "event": match.details.event,
        "form": f"a {match.title}",
        **dict.fromkeys(("Crawford rule", "Jacoby rule", "beaver rule")),
        **{f"{rule} rule": "on" if holds else "off" for rule, holds in rules.items()},
    }


def _by_action(copy: Copy) -> dict[int, dict[tuple[int, Act], Question]]:
    """By the place of the game, and then of the action within it."""
    counts = [list(accumulate(bool(event.action) for event in game.events)) for game in copy.record.games]
    found: dict[int, dict[tuple[int, Act], Question]] = defaultdict(dict)
    for question in chain(*copy.questions.values()):
        act, game = question.action.act, question.game - 1
        step = _AFTER_THE_ACTIONS if act in (Act.RESIGN, Act.ACCEPT) else counts[game][question.event] - 1
        found[game][step, act] = question
    return found
