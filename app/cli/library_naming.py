"""The names of the library's decisions, as 3/2/14, and of its reference positions, as P12."""

import re
from typing import NamedTuple

from barpoint.analysis.library.counterparts import place_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.matches import LibraryMatch, read_match
from barpoint.analysis.library.queries import listed_reference
from barpoint.analysis.review import Question
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.ids.xgid import read_written

_MOVE = re.compile(r"\s*(\d{1,18})/(\d{1,9})/(\d{1,9})\s*")
_REFERENCE = re.compile(r"\s*[Pp](\d{1,18})\s*")


class Move(NamedTuple):
    match: int
    game: int
    move: int


def is_name(text: str) -> bool:
    return bool(_MOVE.fullmatch(text) or _REFERENCE.fullmatch(text))


def reference_number(text: str) -> int:
    if not (found := _REFERENCE.fullmatch(text) or _REFERENCE.fullmatch(f"P{text}")):
        raise ValueError("give a reference position as P12, as `library positions` does")
    return int(found[1])


def move_or_reference(text: str) -> Move | int:
    if not is_name(text):
        raise ValueError("give the match, the game and the move as 3/2/14, or a reference position as P12")
    return Move(*map(int, found.groups())) if (found := _MOVE.fullmatch(text)) else reference_number(text)


def positions_named(library: Library, named: Move | int) -> list[Position]:
    if isinstance(named, int):
        return [read_written(listed_reference(library, named).xgid)]
    entry = read_match(library, named.match)
    return [each.action.position for each in likeliest(entry, questions_at(entry, named))]


def questions_at(entry: LibraryMatch, move: Move) -> list[Question]:
    if found := [each for each in entry.shown.in_use.questions.get(move.game, []) if each.move == move.move]:
        return found
    advice = "; for another copy's move, first `library use` that copy" if entry.shown.others else ""
    raise InputError("match {} has no game {} with a move {}".format(*move) + advice)


def likeliest(entry: LibraryMatch, questions: list[Question]) -> list[Question]:
    """The mistakes, if there are any. Otherwise not doubling, which comes with most moves, is not what is meant."""
    marked = {place_of(each) for each in (*entry.searched, *entry.verdicts) if each.mark}
    mistakes = [question for question in questions if place_of(question) in marked]
    return mistakes or [each for each in questions if each.action.act not in (Act.ROLL, Act.ACCEPT)] or questions
