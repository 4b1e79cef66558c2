"""Finds the notes on the library's matches."""

from collections.abc import Callable, Iterator, Sequence

from barpoint.protocol.output.words import folded

from .database import Library
from .matches import LibraryMatch, read_match
from .queries import noted_matches
from .records import DamagedRecord
from .shown import Note


def find_notes(
    library: Library, search: str, on_damage: Callable[[DamagedRecord], object], ids: Sequence[int] = ()
) -> Iterator[tuple[LibraryMatch, Note]]:
    """Those that have every word of the search, in the matches of those `ids` or else in all."""
    words = folded(search).split()
    for match_id in dict.fromkeys(ids or noted_matches(library)):
        try:
            entry = read_match(library, match_id)
            yield from [(entry, note) for note in entry.shown.notes if all(word in folded(note.text) for word in words)]
        except DamagedRecord as error:
            on_damage(error)
