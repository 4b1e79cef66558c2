"""The losses above which a decision is marked as a mistake."""

from typing import NamedTuple

from .errors import InputError

MARK_NAMES = ("doubtful", "bad", "very bad")


class Marks(NamedTuple):
    doubtful: float
    bad: float
    very_bad: float

    @property
    def least(self) -> float:
        """A decision that loses more is a mistake."""
        return self.doubtful

    @property
    def thresholds(self) -> dict[float, str]:
        """The marks that can be earned, the mildest first."""
        return dict(zip(self, MARK_NAMES, strict=True))

    def of(self, loss: float) -> str | None:
        return next((mark for least, mark in reversed(self.thresholds.items()) if loss > least), None)


GNUBG_MARKS = Marks(0.03, 0.06, 0.12)
# XG has only errors and blunders.
XG_MARKS = Marks(0.02, 0.02, 0.08)
MARKS = {"gnubg": GNUBG_MARKS, "xg": XG_MARKS}


def marks_named(name: str) -> Marks:
    if name.lower() not in MARKS:
        raise InputError(f"the marks are those of {' or '.join(MARKS)}, not {name[:40]!r}")
    return MARKS[name.lower()]
