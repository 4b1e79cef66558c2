"""A question as a front end puts it. All of them go through here, so that the same settings give the same answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from barpoint.engine.rules.position import Position

from .effort import Effort
from .engine import STEP_SECONDS, Engine, SearchProgress
from .errors import InputError
from .hints import Hint

USUAL_TOP = 5
# Of a longer list, only so many plays are made comparable.
_MOST_COMPARED = 20
# The number of plays that an effort's cost allows for.
_USUALLY_DEEPENED = 2


@dataclass(frozen=True)
class Listing:
    """How hard to look, and which plays to list."""

    effort: Effort
    top: int  # 0 for all
    cubeless: bool = False
    compared: int = 1  # the plays that reach the full depth whatever their equity

    @classmethod
    def of(cls, effort: Effort, top: int | None, cubeless: bool = False, *, usual_top: int = USUAL_TOP) -> "Listing":
        """The `top` plays all reach the full depth, so that they can be compared; for 0, the first five.

        Where nobody has asked for a number, `usual_top` are listed, and only those that might be best are deepened.
        `quick` and the skills never deepen more than that, since it would cost them their speed.
        """
        if top is None or effort.saves_time or effort.skill is not None:
            return cls(effort, usual_top if top is None else top, cubeless)
        compared = min(top or USUAL_TOP, _MOST_COMPARED)
        return cls(effort.showing(compared), top, cubeless, compared)


@dataclass(frozen=True)
class Query:
    positions: Sequence[Position]
    listing: Listing
    named: Sequence[bytes] = ()  # plays that are listed too, at the full depth, as in `RankedPlay.board`

    def __post_init__(self) -> None:
        if self.named and self.listing.effort.skill is not None:
            raise InputError("a play is rated against the best one, which a skill does not look for; give only one")

    @property
    def seconds(self) -> float:
        """The CPU time that it takes, roughly."""
        plays = max(self.listing.compared, _USUALLY_DEEPENED) + len(self.named)
        return len(self.positions) * self.listing.effort.cost * plays / _USUALLY_DEEPENED

    @property
    def settings(self) -> Listing:
        """A named play is searched even if it has no rival."""
        effort = self.listing.effort
        return replace(self.listing, effort=replace(effort, settles_early=False)) if self.named else self.listing

    def search(self, engine: Engine, seconds_a_step: float = STEP_SECONDS) -> Iterator[SearchProgress]:
        return search_together(engine, [self], seconds_a_step)

    def answer(self, engine: Engine) -> list[Hint]:
        return answer_together(engine, [self])


def answer_together(engine: Engine, queries: Sequence[Query]) -> list[Hint]:
    """The last word of `search_together`."""
    hints: list[Hint] = []
    for progress in search_together(engine, queries):
        hints = progress.hints
    return hints


def search_together(
    engine: Engine, queries: Sequence[Query], seconds_a_step: float = STEP_SECONDS
) -> Iterator[SearchProgress]:
    """The queries must have the same `settings`. The hints are those of all their positions, in order."""
    settings = queries[0].settings
    positions = [position for query in queries for position in query.positions]
    named = [query.named for query in queries for _ in query.positions]
    return engine.search(positions, settings.effort, settings.top, settings.cubeless, named, seconds_a_step)
