"""Analysis as files hold it, and rollouts' results. Libraries store these, so a new field needs a default."""

from msgspec import Struct
from msgspec.structs import replace

OWN_ENGINE = "barpoint"

Steps = tuple[tuple[int, int], ...]  # sources and targets, on the mover's points; 25 is the bar and 0 is off


class Estimate(Struct, frozen=True, omit_defaults=True):
    """What an engine found for one choice. Figures are for the player on roll, and equities are normalised."""

    equity: float
    chances: tuple[float, float, float, float, float]  # the fields of `Probabilities`
    level: str  # in its engine's words
    plies: int  # the nearest depth as gnubg counts it; of a rollout, that of its plays
    cubeful: bool = True
    trials: int = 0
    standard_error: float | None = None
    settings: str = ""  # of a rollout, in words
    sgf: str = ""  # as gnubg wrote it, which it needs in order to go on with a rollout
    cubeless_errors: tuple[float, float, float, float, float, float] | None = None  # of the chances, and their equity
    truncate: int = 0
    seed: int = 0
    variance_reduction: bool = True

    def covers(self, other: "Estimate") -> bool:
        """A rollout gives way only to its own continuation."""
        if other.trials:
            return self.settings == other.settings and self.trials >= other.trials
        # An engine may have several levels of about one depth.
        return self.trials > 0 or self.plies > other.plies or (self.plies, self.level) == (other.plies, other.level)


class RatedPlay(Struct, frozen=True, array_like=True):
    steps: Steps
    estimate: Estimate


class Opinion(Struct, frozen=True, omit_defaults=True):
    """One engine's analysis of one turn, or of one cube action. Marks may have been set by hand."""

    engine: str
    plays: tuple[RatedPlay, ...] = ()  # best first
    cube: tuple[Estimate, Estimate] | None = None  # no double, and double/take
    luck: float | None = None
    mark: str | None = None
    no_double_mark: str | None = None
    luck_mark: str | None = None

    @property
    def estimates(self) -> dict[object, Estimate]:
        """The estimates by their choices."""
        by_play: dict[object, Estimate] = {tuple(sorted(play.steps)): play.estimate for play in self.plays}
        return by_play | dict(zip(("no double", "double"), self.cube or (), strict=False))

    def covers(self, other: "Opinion") -> bool:
        """Whether it is the same engine's, and looked at least as hard at all that the other one looked at hard."""
        own = self.estimates
        return self.engine == other.engine and all(
            choice in own and own[choice].covers(estimate)
            for choice, estimate in other.estimates.items()
            if estimate.trials or estimate.plies or not own
        )


def describe_trials(plies: int, truncate: int, seed: int | None) -> str:
    parts = f"{plies}-ply plays", truncate and f"truncated at {truncate}", seed is not None and f"seed {seed}"
    return ", ".join(part for part in parts if part)


def merged_opinions(kept: tuple[Opinion, ...], added: tuple[Opinion, ...]) -> tuple[Opinion, ...]:
    """All of them, except those that another covers."""
    for opinion in added:
        if any(each.covers(opinion) for each in kept):
            kept = tuple(_with_marks(each, opinion) if opinion.covers(each) else each for each in kept)
        else:
            kept = (*(each for each in kept if not opinion.covers(each)), opinion)
    return kept


def _with_marks(opinion: Opinion, twin: Opinion) -> Opinion:
    """Where two copies of an analysis differ in a mark, somebody has set it."""
    marks = ("mark", "no_double_mark", "luck_mark")
    return replace(opinion, **{name: getattr(opinion, name) or getattr(twin, name) for name in marks})
