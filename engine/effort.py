"""How hard to look: one value, which every command, dialect and worker passes along."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from .errors import InputError

MAX_PLIES = 3
BEST_SKILL, WORST_SKILL = 2, 30


class Filter(NamedTuple):
    """Picks the plays that are searched deeper."""

    most: int  # at a time
    margin: float  # of equity, below the best play's
    least: int = 1  # kept however far behind
    errors: float = 0.0  # the margin grows by so many of the errors that are to be expected in the two plays
    in_stages: bool = False  # a play has to pass again after 1-ply, and as more of its replies are searched on


class Pruning(NamedTuple):
    """How far the policy and the small network are trusted inside the tree."""

    first_share: float  # that the policy must give a reply to the root's play, on an ordinary board
    later_share: float
    errors_allowed: float  # the large network settles replies that are within so many of the small one's errors
    tolerance: float  # of a board's equity further down, where only a sample of its rolls gets a closer look
    error_a_roll: float = 0  # one more roll has its reply searched on for each so much of the replies' mean error


class Judge(NamedTuple):
    """A further opinion on what is still in doubt: a search, or with `trials` a rollout that plays at `plies`."""

    plies: int
    worth_asking: float  # about a choice that is expected to gain this much equity
    trials: int = 0  # at most
    truncate: int = 0


KEEP_ALL = Filter(10_000, math.inf)
NO_PRUNING = Pruning(first_share=0, later_share=0, errors_allowed=math.inf, tolerance=0)
_USUAL_PRUNING = Pruning(first_share=0.012, later_share=0.11, errors_allowed=0.8, tolerance=0.006, error_a_roll=0.001)
_CAREFUL_PRUNING = Pruning(first_share=0.002, later_share=0.045, errors_allowed=2, tolerance=0.004)


@dataclass(frozen=True)
class Effort:
    name: str
    filters: tuple[Filter | None, ...]  # one for each ply; None for a ply that is passed over
    cost: float  # of a position, roughly, in CPU seconds; for the size of batches and tasks
    pruning: Pruning = _USUAL_PRUNING
    settles_early: bool = False  # a play that has no rival left, or a plain no-double, is searched no deeper
    saves_time: bool = False  # the small network picks the plays to evaluate, and a list is not made comparable
    judges: tuple[Judge, ...] = ()
    thorough: bool = False  # every judge is heard, even on a choice that looks clear
    skill: float | None = None  # the PR of the person whose errors it makes

    @property
    def plies(self) -> int:
        """The depth of the search that comes before any judges."""
        return len(self.filters)

    @property
    def is_plain(self) -> bool:
        """Whether that search is all."""
        return not self.judges and self.skill is None

    def showing(self, count: int) -> "Effort":
        """So that a list of `count` plays is comparable: they all reach the same depth."""
        filters = tuple(each and each._replace(least=max(each.least, count)) for each in self.filters)
        return replace(self, filters=filters)

    def choosing(self) -> "Effort":
        """The effort for a player, who needs the choice but not its equity."""
        return replace(self, settles_early=True)

    def unpruned(self) -> "Effort":
        return replace(self, pruning=NO_PRUNING)

    def full_width(self) -> "Effort":
        return replace(self.unpruned(), filters=(*[None] * (self.plies - 1), KEEP_ALL)[: self.plies])


_WIDE, _NARROW = Filter(12, 0.01, errors=2), Filter(6, 0.002, errors=0.8)
_BY_PLIES = (
    Effort("0-ply", (), 0.00015),
    Effort("1-ply", (Filter(10, 0.001, errors=1),), 0.002),
    Effort("2-ply", (None, Filter(10, 0.001, errors=1.4, in_stages=True)), 0.01),
    Effort("3-ply", (None, _WIDE, _NARROW), 0.1, _CAREFUL_PRUNING),
)
QUICK = Effort(
    "quick",
    (Filter(3, 0, errors=0.5),),
    0.0005,
    NO_PRUNING._replace(first_share=0.25),
    settles_early=True,
    saves_time=True,
)
DEEP = Effort(
    "deep",
    (None, _WIDE._replace(least=2)),
    0.5,
    _CAREFUL_PRUNING,
    judges=(Judge(3, 5e-5), Judge(0, 1e-4, trials=144, truncate=7)),
)
DEEPEST = Effort(
    "deepest",
    (None, Filter(20, 0.06, least=2, errors=5)),
    5,
    Pruning(first_share=0.0005, later_share=0.02, errors_allowed=2, tolerance=0.002),
    judges=(Judge(3, 5e-6), Judge(0, 1e-5, trials=288, truncate=7), Judge(0, 4e-5, trials=720, truncate=15)),
)
EFFORTS = {effort.name: effort for effort in (*_BY_PLIES, QUICK, DEEP, DEEPEST)}


def at_plies(plies: int) -> Effort:
    if plies not in range(MAX_PLIES + 1):
        raise InputError(f"barpoint searches 0 to {MAX_PLIES} plies, not {plies}")
    return _BY_PLIES[int(plies)]


def effort_named(name: str) -> Effort:
    if name not in EFFORTS:
        raise InputError(f"there is no effort {name!r}; the efforts are {', '.join(EFFORTS)}")
    return EFFORTS[name]


def at_skill(rating: float) -> Effort:
    if not BEST_SKILL <= rating <= WORST_SKILL:
        raise InputError(f"a skill is a PR from {BEST_SKILL} to {WORST_SKILL}, not {rating:g}")
    return replace(_BY_PLIES[0], name=f"skill {rating:g}", cost=0.0005, skill=rating)
