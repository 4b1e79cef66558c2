"""`barpoint library note` and `notes`."""

import sys
from collections.abc import Callable
from itertools import starmap
from typing import Any

import click

from barpoint.analysis.library.collecting import change_references
from barpoint.analysis.library.counterparts import place_of
from barpoint.analysis.library.database import Library
from barpoint.analysis.library.editing import change_note
from barpoint.analysis.library.matches import LibraryMatch, read_match
from barpoint.analysis.library.noted import find_notes
from barpoint.analysis.library.queries import listed_reference
from barpoint.analysis.library.records import DamagedRecord
from barpoint.analysis.library.shown import Note
from barpoint.analysis.review import Question
from barpoint.analysis.wording import action_text
from barpoint.app.reports.library import NOTE_COLUMNS, note_heading, note_row, notes_text
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Act
from barpoint.protocol.output.words import printable, printable_lines

from .console import Console
from .library_naming import Move, likeliest, move_or_reference, questions_at
from .library_options import ids_argument, library_option, marked_library_option
from .library_output import output_options, put_out

_DECISIONS = {
    "play": (Act.PLAY,),
    "double": (Act.DOUBLE, Act.ROLL),
    "take": (Act.TAKE, Act.PASS, Act.BEAVER),
    "resign": (Act.RESIGN,),
    "accept": (Act.ACCEPT,),
}


@click.command()
@click.argument("move", type=move_or_reference, metavar="MATCH/GAME/MOVE|POSITION")
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--decision", type=click.Choice(list(_DECISIONS), case_sensitive=False), help="Which of the move's.")
@click.option("--replace", "replaces", is_flag=True, help="Replace the note, instead of adding a line to it.")
@click.option("--delete", "deletes", is_flag=True, help="Delete the note.")
@marked_library_option
def note(
    move: Move | int,
    words: tuple[str, ...],
    decision: str | None,
    replaces: bool,
    deletes: bool,
    library: Library,
) -> None:
    """Write a note on a decision or a reference position, or without TEXT show what is there."""
    text = " ".join(words).strip()
    if (deletes and (text or replaces)) or (replaces and not text):
        raise click.UsageError("--replace needs a TEXT, and --delete goes without one")

    def changed(before: str) -> str:
        return text if replaces or deletes else f"{before}\n{text}"

    if isinstance(move, int):
        _note_on_reference(library, move, changed if text or deletes else None)
        return
    entry = read_match(library, move.match)
    in_use = entry.shown.in_use
    written = {note.question: note for note in entry.shown.notes if note.copy is in_use}
    at_move = questions_at(entry, move)
    found = [each for each in at_move if not decision or each.action.act in _DECISIONS[decision]]
    if not found:
        raise InputError(f"that move has no decision to {decision}; it has {printable(_names(entry, at_move))}")
    noted = [question for question in found if question in written]
    if not text and not deletes:
        click.echo(notes_text([note_row(entry, written[question]) for question in noted]))
        return
    if deletes and not noted:
        raise InputError("there is no note to delete there")
    question = _only(entry, noted if noted and (deletes or replaces) else likeliest(entry, found))
    change_note(library, entry.id, place_of(question), changed)
    heading = note_heading(note_row(entry, Note(in_use, question, "")))
    click.echo(printable(f"{'Deleted the note' if deletes else 'Noted'} on {heading}"))


@click.command()
@ids_argument
@click.option("--search", default="", metavar="WORDS", help="Only notes that have all these words.")
@library_option
@output_options
def notes(ids: tuple[int, ...], search: str, library: Library, **output: Any) -> None:
    """List the notes on the decisions of those matches, or of all."""
    failures: list[DamagedRecord] = []
    rows = list(starmap(note_row, find_notes(library, search, failures.append, ids)))
    put_out(NOTE_COLUMNS, rows, lambda: notes_text(rows), **output)
    Console(has_files_to_write=False).warn(*(f"Left out: {error}" for error in failures))
    sys.exit(1 if failures else 0)


def _note_on_reference(library: Library, number: int, change: Callable[[str], str] | None) -> None:
    if change:
        note = change_references(library, [number], lambda each: each.noted(change(each.note)))[number].note
        click.echo(f"{'Noted' if note else 'Deleted the note'} on P{number}")
    else:
        click.echo(printable_lines(listed_reference(library, number).note) or "There is no note.")


def _only(entry: LibraryMatch, questions: list[Question]) -> Question:
    if len(questions) > 1:
        raise InputError(
            f"that move has several decisions; say which with --decision: {printable(_names(entry, questions))}"
        )
    return questions[0]


def _names(entry: LibraryMatch, questions: list[Question]) -> str:
    return ", ".join(
        f"{name} ({entry.players[each.action.seat]}: {action_text(each.action)})"
        for each in questions
        for name, acts in _DECISIONS.items()
        if each.action.act in acts
    )
