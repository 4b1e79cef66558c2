"""Says how a copy of a match differs from the one in use."""

from collections.abc import Iterator
from itertools import takewhile
from operator import eq

from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act
from barpoint.protocol.output.words import plural

from .copies import Copy
from .counterparts import seated
from .recognition import game_pairs


def differences(copy: Copy, in_use: Copy) -> Iterator[str]:
    """What the copy has or lacks, beside the one in use. Games have the numbers of that one."""
    match, signature = seated(copy, in_use)
    used, used_facts = in_use.record, _facts(in_use.record)
    for name, own in _facts(match).items():
        if own and (other := used_facts.get(name)) and own != other:
            yield f"its {name} is {own}, not {other}"
    twins = {pair.other: pair.own for pair in reversed(game_pairs(in_use.signature, signature))}
    order = [twins[place] for place in sorted(twins)]
    if lacking := [str(place + 1) for place in range(len(used.games)) if place not in order]:
        yield f"it lacks {'games' if lacking[1:] else 'game'} {', '.join(lacking)} of the copy in use"
    if len(twins) < len(match.games):
        yield f"it has {plural(len(match.games) - len(twins), 'game')} that the copy in use lacks"
    if len(set(order)) < len(order):
        yield "it has a game, or the start of one, twice"
    elif order != sorted(order):
        yield "its games are in another order"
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
        **{f"{rule} rule": "on" if holds else "off" for rule, holds in rules.items()},
    }
