"""A note as the page sends it while it is typed."""

from typing import Any

from barpoint.analysis.library.notes import tidy_note

from .reading import PageRequest


class NoteChange(PageRequest):
    text: str
    before: str  # the note that the page was showing

    def applied_to(self, stored: str) -> str:
        """What was added or removed elsewhere since the page read the note is carried over, line by line."""
        seen, typed, lines = set(self.before.splitlines()), tidy_note(self.text).splitlines(), stored.splitlines()
        removed, known = seen - set(lines), seen | set(typed)
        kept = [line for line in typed if line not in removed]
        return "\n".join(kept + [line for line in lines if line not in known])

    def answer(self, note: str) -> dict[str, Any]:
        return {"note": note, "was_merged": note != tidy_note(self.text)}
