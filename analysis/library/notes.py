"""A player's notes. They are the match's comments, and so go wherever it goes."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from barpoint.analysis.comments import comments_of, set_comment
from barpoint.analysis.review import Question, questions_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import Act

from .database import Library
from .matches import NoSuchMatch
from .records import pack_match, unpack_match

LONGEST_NOTE = 20_000


class Place(NamedTuple):
    """One decision of a match, as a verdict names it."""

    game: int
    move: int
    act: Act


def notes_of(match: Match) -> Iterator[tuple[Question, str]]:
    """Every decision, with its note, which may be empty."""
    for number, questions in groupby(questions_of(match), lambda question: question.game):
        yield from comments_of(match.games[number - 1], list(questions)).items()


def place_of(question: Question) -> Place:
    return Place(question.game, question.move, question.action.act)


def change_note(library: Library, match_id: int, place: Place, change: Callable[[str], str]) -> str:
    """`change` gets the note as it stands, with other writers locked out. Returns the new note."""
    with library.writing() as database:
        row = database.execute("SELECT moves FROM records WHERE match = ?", (match_id,)).fetchone()
        if row is None:
            raise NoSuchMatch(match_id)
        match = unpack_match(row["moves"])
        notes = {question: note for question, note in notes_of(match) if question.game == place.game}
        question = next((each for each in notes if place_of(each) == place), None)
        if question is None:
            raise InputError(f"match {match_id} has no such decision at move {place.move} of game {place.game}")
        note = tidy_note(change(notes[question]))
        if len(note) > max(LONGEST_NOTE, len(notes[question])):
            raise InputError(f"a note has at most {LONGEST_NOTE:,} characters")
        game = match.games[place.game - 1]
        set_comment(game, list(notes), question, note)
        if comments_of(game, list(notes))[question] != note:
            raise InputError("a line that begins with a tag such as [no double] would belong to another decision")
        try:
            database.execute("UPDATE records SET moves = ? WHERE match = ?", (pack_match(match), match_id))
        except UnicodeError as error:
            raise InputError("the note is not valid text") from error
    return note


def tidy_note(text: str) -> str:
    return "\n".join(text.strip().splitlines())
