"""How hard to look: one value, which every command, dialect and worker passes along."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from .errors import InputError

MAX_PLIES = 3
BEST_SKILL, WORST_SKILL = 2, 30


class Filter(NamedTuple):
    """Picks the plays that are searched a ply deeper."""

    most: int
    margin: float  # of equity, below the best play's
    least: int = 1  # kept however far behind


class Pruning(NamedTuple):
    """How far the policy network is trusted."""

    last_ply: float  # the least chance to be best that a play inside the tree needs
    earlier: float
    spare_plays: int = 5  # a 0-ply list of the best few evaluates only so many plays more than it shows


class Judge(NamedTuple):
    """A further opinion on what is still in doubt: a search, or with `trials` a rollout that plays at `plies`."""

    plies: int
    error: float  # that the network leaves in it, as a share of 2-ply's
    worth_asking: float  # about a choice that is expected to gain this much equity
    trials: int = 0  # at most
    truncate: int = 0


KEEP_ALL = Filter(10_000, math.inf)
NO_PRUNING = Pruning(0, 0, KEEP_ALL.most)


@dataclass(frozen=True)
class Effort:
    name: str
    filters: tuple[Filter, ...]  # one for each ply
    cost: float  # of a position, roughly, in CPU seconds; for the size of batches and tasks
    pruning: Pruning = Pruning(0.2, 0.06)  # noqa: RUF009 (immutable)
    settles_early: bool = False  # a play that has no rival left is searched no deeper
    skims: bool = False  # the policy picks the plays to evaluate at all, and 0-ply settles a clear cube action
    judges: tuple[Judge, ...] = ()
    thorough: bool = False  # every judge is heard, even on a choice that looks clear
    skill: float | None = None  # the PR of the person whose errors it makes

    @property
    def plies(self) -> int:
        """Of the search that comes before any judges."""
        return len(self.filters)

    @property
    def is_plain(self) -> bool:
        """Whether that search is all."""
        return not self.judges and self.skill is None

    def showing(self, count: int) -> "Effort":
        """So that a list of `count` plays is comparable: they all reach the same depth."""
        filters = tuple(each._replace(least=max(each.least, count)) for each in self.filters)
        return replace(self, filters=filters)

    def choosing(self) -> "Effort":
        """For a player, who needs the choice but not its equity."""
        return replace(self, settles_early=True)

    def unpruned(self) -> "Effort":
        return replace(self, pruning=NO_PRUNING)

    def full_width(self) -> "Effort":
        return replace(self.unpruned(), filters=(KEEP_ALL,) * self.plies)


_EARLY, _LAST = Filter(7, 0.13), Filter(4, 0.04)
_BY_PLIES = (
    Effort("0-ply", (), 0.0001),
    Effort("1-ply", (_EARLY,), 0.002),
    Effort("2-ply", (_EARLY, _LAST), 0.01),
    Effort("3-ply", (_EARLY, _EARLY, _LAST), 0.2),
)
QUICK = Effort("quick", (Filter(4, 0.05), Filter(2, 0.02)), 0.003, Pruning(0.4, 0.15), settles_early=True, skims=True)
DEEP = Effort(
    "deep",
    (Filter(8, 0.16), Filter(5, 0.06, least=2)),
    0.25,
    judges=(Judge(3, 0.85, 1e-4), Judge(0, 0.6, 1e-4, trials=144, truncate=7)),
)
DEEPEST = Effort(
    "deepest",
    (Filter(12, 0.2), Filter(8, 0.1, least=2)),
    4,
    Pruning(0.1, 0.03),
    judges=(Judge(3, 0.85, 1e-5), Judge(0, 0.6, 2e-5, 144, 7), Judge(1, 0.4, 4e-5, trials=360, truncate=11)),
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
