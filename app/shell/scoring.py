"""Commands that set the score and the rules of the stakes."""

import re
from dataclasses import replace
from functools import partial

from barpoint.engine.rules.position import LONGEST_MATCH
from barpoint.protocol.output.words import plural

from .commands import INTEGER, Call, Commands
from .refusals import Refusal
from .session import Session
from .state import Phase

commands = Commands()

_LENGTHS = range(LONGEST_MATCH + 1)
_LARGEST_SCORE = (1 << 15) - 1  # that a Match ID holds
_SCORE = re.compile(r"([-+]?[0-9]{1,18})?(.*)")


@commands.add("Set the score, and the match length if a third number is given", "set score")
def _set_score(session: Session, call: Call) -> str:
    first, second, length_text = [*call.words, "", "", ""][:3]
    if length_text:
        if not INTEGER.fullmatch(length_text) or int(length_text) not in _LENGTHS:
            raise Refusal(f"Match length must be between 0 (unlimited session) and {LONGEST_MATCH}")
        # gnubg keeps the length even if it goes on to refuse the score.
        session.state = session.state.changed(match_length=int(length_text))
    length, crawford = session.state.position.match_length, session.state.position.crawford
    scores = _read_score(first, length), _read_score(second, length)
    score, marks = tuple(points for points, _ in scores), tuple(mark for _, mark in scores)
    _check_score(score, marks, length)
    state = session.state.changed(score=score, doubled=False)
    if length:
        # Unless it is said otherwise, a trailer without a point is in the Crawford game.
        is_open = score.count(length - 1) == 1 and "postcrawford" not in marks
        crawford = is_open and (crawford or "crawford" in marks or 0 in score)
        state = replace(state.changed(crawford=crawford), post_crawford=not crawford and length - 1 in score != (0, 0))
    session.state = state
    _amend_game(session)
    return session.describe_score()


def _read_score(word: str, length: int) -> tuple[int, str]:
    """The points, or -1, and the mark. `-2` is 2-away; `6*`, `crawford` and `postcrawford` are 1-away."""
    found = _SCORE.fullmatch(word.lower())
    assert found
    number, suffix = found[1], found[2].replace("*", "crawford")
    mark = next((mark for mark in ("crawford", "postcrawford") if suffix and mark.startswith(suffix)), "")
    if not mark:
        return (int(number) + length * (int(number) < 0) if number else -1), ""
    if not length or (number and int(number) not in (-1, length - 1)):
        raise Refusal("The Crawford rule applies only in match play when a player's score is 1-away.")
    return length - 1, mark


def _check_score(score: tuple[int, ...], marks: tuple[str, ...], length: int) -> None:
    if marks == ("crawford", "crawford"):
        raise Refusal("You cannot set the Crawford rule when both players' scores are 1-away.")
    if set(marks) == {"crawford", "postcrawford"}:
        raise Refusal("You cannot set both Crawford and post-Crawford simultaneously.")
    if "postcrawford" in marks and 0 in score:
        raise Refusal("You cannot set post-Crawford play if the trailer has yet to score.")
    if min(score) < 0 or max(score) > _LARGEST_SCORE:
        raise Refusal("You must specify two valid scores.")
    if 0 < length <= max(score):
        raise Refusal("You cannot set a score where the match is already over.")


@commands.add("Say whether this is the Crawford game", "set crawford", "set postcrawford")
def _set_crawford(session: Session, call: Call) -> str:
    position, is_post = session.state.position, call.keyword == "postcrawford"
    if not position.match_length:
        raise Refusal(f"Cannot set {'post-' if is_post else ''}Crawford play for money sessions.")
    subject = "post-Crawford play" if is_post else "the Crawford game"
    if position.match_length - 1 not in position.score and (is_post or not position.crawford):
        raise Refusal(f"Cannot set whether this is {subject}\nas none of the players are 1-away from winning.")
    crawford = call.switch() != is_post
    state = session.state.changed(crawford=crawford, doubled=position.doubled and not crawford)
    session.state = replace(state, post_crawford=not crawford and position.match_length - 1 in position.score)
    _amend_game(session)
    this = "This" if is_post else "This game"
    return (
        f"{this} is {subject} ({'no ' if crawford else ''}doubling allowed)."
        if call.switch()
        else f"{this} is not {subject}."
    )


def _amend_game(session: Session) -> None:
    """A game in progress is taken to have had this score from its start."""
    cursor, now = session.cursor, session.state.position
    if session.state.phase == Phase.PLAYING and not cursor.game.over:
        at_this_score = partial(replace, match_length=now.match_length, score=now.score, crawford=now.crawford)
        cursor.games[cursor.game_number] = cursor.game.with_positions(at_this_score)


@commands.add("Set the length of new matches", "set matchlength")
def _set_match_length(session: Session, call: Call) -> str:
    session.settings.default_length = call.number(_LENGTHS, "a match length")
    return describe_default_length(session)


def describe_default_length(session: Session) -> str:
    return f"New matches default to {plural(session.settings.default_length, 'point')}."


@commands.add("Use the Jacoby rule: on from the next session, off at once", "set jacoby")
def _set_jacoby(session: Session, call: Call) -> str:
    jacoby = session.settings.jacoby = call.switch()
    if not jacoby:
        session.state = session.state.changed(jacoby=False)
    return f"Will {'' if jacoby else 'not '}use the Jacoby rule for money sessions."


@commands.add("Allow this many beavers for money", "set beavers")
def _set_beavers(session: Session, call: Call) -> str:
    session.settings.beavers = call.number(range(10**9), "the number of beavers to allow")
    return describe_beavers(session)


def describe_beavers(session: Session) -> str:
    count = session.settings.beavers
    return f"{ {0: 'No beavers', 1: '1 beaver'}.get(count, f'{count} beavers/raccoons') } allowed in money sessions."
