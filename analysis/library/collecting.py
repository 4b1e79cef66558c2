"""Adds reference positions to the library, and changes their tags and notes."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from barpoint.analysis.opinion_hints import rollouts_among
from barpoint.engine.errors import InputError
from barpoint.engine.opinions import OWN_ENGINE, Opinion
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.rows import in_batches
from barpoint.protocol.ids.xgid import xgid
from barpoint.protocol.position_list import PositionList

from .adding import Outcome
from .corrections import keep_results
from .database import Library
from .notes import check_note, tidy_note
from .reference_record import Reference, tags_in
from .references import insert_reference, reference_in, reference_row, row_at, update_reference


class Offered(NamedTuple):
    position: Position
    comment: str = ""
    tags: Sequence[str] = ()
    opinions: tuple[Opinion, ...] = ()


class Collected(NamedTuple):
    number: int
    outcome: Outcome


def offered_by(listed: PositionList, tags: Sequence[str]) -> Iterator[Offered]:
    """A row that cannot be kept is added to the list's problems."""
    for line, position, (comment, own_tags) in listed.annotated_positions():
        try:
            opinions = listed.saved[line].opinions if line in listed.saved else ()
            yield checked(Offered(position, comment, [*tags, own_tags], opinions))
        except InputError as error:
            listed.refuse(line, str(error))


def checked(offered: Offered) -> Offered:
    if offered.position.resignation:
        raise InputError("a resignation on offer cannot be kept as a reference position")
    check_note(comment := tidy_note(offered.comment))
    return offered._replace(comment=comment, tags=tags_in(*offered.tags))


def collect(library: Library, offers: Iterable[Offered], source: str, note: str = "") -> Iterator[list[Collected]]:
    """Yields what became of each batch. A position that is there already gains the tags and comments that it lacks."""
    check_note(note := tidy_note(note))
    today, source = date.today().isoformat(), source.encode(errors="replace").decode()
    for batch in in_batches(offers):
        with library.writing() as database:
            collected = []
            for position, comment, tags, opinions in batch:
                others = tuple(each for each in opinions if each.engine != OWN_ENGINE)
                reference = Reference(xgid(position), source, today, (comment,) * bool(comment), opinions=others)
                collected.append(keep_reference(database, reference, position, tags, note))
            rollouts = (rollouts_among(each.opinions, each.position) for each in batch if each.opinions)
            keep_results(database, {form: result for found in rollouts for form, result in found.items()})
        yield collected


def keep_reference(
    database: sqlite3.Connection,
    reference: Reference,
    position: Position,
    tags: Sequence[str] = (),
    note: str = "",
    wanted_number: int | None = None,
) -> Collected:
    """The `tags` and the `note` are the user's word of now, and hold even if they were once taken off."""
    if not (row := row_at(database, position)):
        marked = reference.tagged(tags).with_line(note)
        return Collected(insert_reference(database, marked, position, wanted_number), Outcome.ADDED)
    before = reference_in(row)
    if (after := before.merged(reference).tagged(tags).with_line(note)) != before:
        update_reference(database, row["number"], after)
    is_same = (after.note, after.tags, after.opinions) == (before.note, before.tags, before.opinions)
    return Collected(row["number"], Outcome.KNOWN if is_same else Outcome.EXTENDED)


def change_references(
    library: Library, numbers: Iterable[int], change: Callable[[Reference], Reference]
) -> dict[int, Reference]:
    """`change` gets each as it stands, with other writers locked out. All are changed, or none."""
    with library.writing() as database:
        changed = {number: change(reference_in(reference_row(database, number))) for number in numbers}
        for number, reference in changed.items():
            update_reference(database, number, reference)
    return changed
