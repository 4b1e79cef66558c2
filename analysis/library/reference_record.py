"""A reference position as the library keeps it: what was read, and what the user wrote. This is a stored format."""

import re
from collections.abc import Iterable

from msgspec import Struct, structs

from barpoint.engine.errors import InputError
from barpoint.engine.opinions import Opinion, merged_opinions
from barpoint.protocol.output.words import folded, printable

from .notes import Writing, combined, rewritten, time_after

LONGEST_TAG, MOST_TAGS = 100, 100


class Tagging(Struct, frozen=True, array_like=True):
    """Taking a tag off is recorded too, so that no older export puts it back."""

    name: str
    written: float
    is_on: bool


class Reference(Struct, omit_defaults=True):
    xgid: str
    source: str
    added: str
    comments: tuple[str, ...] = ()  # from its files
    notes: tuple[Writing, ...] = ()
    taggings: tuple[Tagging, ...] = ()
    opinions: tuple[Opinion, ...] = ()

    @property
    def note(self) -> str:
        return combined(self.notes, self.comments)

    @property
    def tags(self) -> list[str]:
        return [each.name for each in self.taggings if each.is_on]

    def merged(self, other: "Reference") -> "Reference":
        """With all that is known of the same position elsewhere. Of a tag, the later word counts."""
        taggings = sorted((*self.taggings, *other.taggings), key=lambda each: (each.written, each.is_on))
        return structs.replace(
            self,
            comments=tuple(dict.fromkeys((*self.comments, *other.comments))),
            notes=(*self.notes, *(each for each in other.notes if each not in self.notes)),
            taggings=tuple(each for _, each in sorted({folded(each.name): each for each in taggings}.items())),
            opinions=merged_opinions(self.opinions, other.opinions),
        )

    def tagged(self, names: Iterable[str], is_on: bool = True) -> "Reference":
        now = time_after(each.written for each in self.taggings)
        has = set(map(folded, self.tags))
        changes = tuple(Tagging(name, now, is_on) for name in names if (folded(name) in has) != is_on)
        changed = self.merged(Reference("", "", "", taggings=changes)) if changes else self
        if len(changed.tags) > max(MOST_TAGS, len(has)):
            raise InputError(f"a position has at most {MOST_TAGS} tags")
        return changed

    def noted(self, text: str) -> "Reference":
        return structs.replace(self, notes=(rewritten(self.note, text, self.notes),))

    def with_line(self, text: str) -> "Reference":
        return self.noted(f"{self.note}\n{text}") if text and f"\n{text}\n" not in f"\n{self.note}\n" else self


def tags_in(*texts: str) -> list[str]:
    """Commas and semicolons part them."""
    parts = (part for text in texts for part in re.split(r"[,;\n]", text))
    names = [name for part in parts if (name := " ".join(part.split()).removeprefix("#").strip())]
    if len(names) > MOST_TAGS:
        raise InputError(f"a position has at most {MOST_TAGS} tags")
    for name in names:
        if len(name) > LONGEST_TAG or printable(name) != name:
            raise InputError(f"a tag has at most {LONGEST_TAG} characters, and no control codes")
    return names
