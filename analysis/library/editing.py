"""What the user says of a match: its notes, which copy to use, and which copies belong together."""

from collections.abc import Callable

from msgspec import structs

from barpoint.analysis.comments import comments_of, set_comment
from barpoint.engine.errors import InputError

from .copies import Copy, label_as_one, read_copies
from .counterparts import Place, place_of
from .database import Library
from .filing import file_copies
from .matches import shown_match
from .notes import StoredNote, rewritten, store_note, time_after
from .shown import ShownMatch


def change_note(library: Library, match_id: int, place: Place, change: Callable[[str], str]) -> str:
    """`change` gets the note as it stands, with other writers locked out. Returns the new note."""
    with library.writing() as database:
        shown = shown_match(database, match_id)
        home = shown.in_use, place
        before = next((note.text for note in shown.notes if (note.copy, place_of(note.question)) == home), "")
        earlier = [(copy, note) for copy, note in shown.stored_notes if shown.home_of(copy, note.place) == home]
        writing = rewritten(before, change(before), [note for _, note in earlier])
        _check_note(shown, place, text := writing.text)
        for copy, at in {home, *((copy, note.place) for copy, note in earlier)}:
            database.execute("DELETE FROM notes WHERE (copy, game, move, act) = (?, ?, ?, ?)", (copy.digest, *at))
            store_note(database, copy, StoredNote(**structs.asdict(writing), **at._asdict()))
        database.execute("UPDATE matches SET notes = notes + ? WHERE id = ?", (bool(text) - bool(before), match_id))
    return text


def use_copy(library: Library, match_id: int, number: int) -> None:
    """It stays in use, whatever is added later."""
    with library.writing() as database:
        shown = shown_match(database, match_id)
        copy = _numbered(shown, number)
        copy.chosen_at = time_after([shown.in_use.chosen_at])
        database.execute("UPDATE copies SET chosen_at = ? WHERE id = ?", (copy.chosen_at, copy.id))
        file_copies(database, shown.copies)


def split_copy(library: Library, match_id: int, number: int) -> int:
    """Makes a match of its own out of the copy, and returns its number."""
    with library.writing() as database:
        shown = shown_match(database, match_id)
        copy = _numbered(shown, number)
        if not (rest := [each for each in shown.copies if each is not copy and each.is_readable]):
            raise InputError(f"match {match_id} has no other copy")
        label_as_one(database, [copy])
        label_as_one(database, rest)
        file_copies(database, shown.copies, leaving=copy)
        return copy.match_id


def merge_matches(library: Library, match_id: int, other_id: int) -> int:
    """Counts the copies of both as one match, and returns its number."""
    if match_id == other_id:
        raise InputError("name two different matches")
    with library.writing() as database:
        if not all(shown_match(database, each).in_use.is_readable for each in (match_id, other_id)):
            raise InputError("the record of one of them is damaged; add its file again to mend it")
        label_as_one(database, copies := read_copies(database, "match", [match_id, other_id]))
        return file_copies(database, copies)[0].id


def _check_note(shown: ShownMatch, place: Place, text: str) -> None:
    questions = shown.in_use.questions.get(place.game, [])
    if not (question := next((each for each in questions if place_of(each) == place), None)):
        raise InputError(f"match {shown.id} has no such decision at move {place.move} of game {place.game}")
    set_comment(game := shown.in_use.record.games[place.game - 1].copy(), questions, question, text)
    if comments_of(game, questions)[question] != text:
        raise InputError("a line that begins with a tag such as [no double] would belong to another decision")


def _numbered(shown: ShownMatch, number: int) -> Copy:
    if not 1 <= number <= len(shown.copies):
        raise InputError(f"match {shown.id} has no copy {number}; `barpoint library copies {shown.id}` lists them")
    if not (copy := shown.copies[number - 1]).is_readable:
        raise InputError(f"the record of copy {number} is damaged; add its file again to mend it")
    return copy
