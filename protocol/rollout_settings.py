"""The settings of a rollout, by the names that the command line, requests and Python all use."""

from typing import Annotated

from msgspec import Meta, Struct

from barpoint.engine.effort import MAX_PLIES
from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import TrialSettings

MOST_TRIALS, LONGEST_TRUNCATION, LARGEST_SEED = 10**7, 1000, 2**63 - 1
USUAL_TRIALS = 36 * 36
USUAL_CANDIDATES, MOST_CANDIDATES = 3, 100

_RANGES = {
    "trials": (2, MOST_TRIALS),
    "truncate": (0, LONGEST_TRUNCATION),
    "plies": (0, MAX_PLIES),
    "seed": (0, LARGEST_SEED),
}


def _limits(name: str, description: str) -> Meta:
    return Meta(ge=_RANGES[name][0], le=_RANGES[name][1], description=description)


class RolloutSettings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    trials: Annotated[int, _limits("trials", "At most this many for each candidate.")] = USUAL_TRIALS
    truncate: Annotated[int, _limits("truncate", "Stop each trial after this many rolls.")] = 0
    plies: Annotated[int, _limits("plies", "The depth at which the trials are played.")] = 0
    seed: Annotated[int, _limits("seed", "For the dice.")] = 0
    stop: Annotated[bool, Meta(description="Stop once the answer is clear.")] = True
    variance_reduction: bool = True

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{name} is a whole number from {least:,} to {most:,}, not {value}")

    @property
    def for_trials(self) -> TrialSettings:
        return TrialSettings(self.seed, self.truncate, self.variance_reduction, self.plies)

    @property
    def seconds_a_candidate(self) -> float:
        """The CPU time that one candidate takes, roughly, if it does not stop early."""
        return self.trials * float(self.for_trials.seconds_a_trial())


def check_can_be_rolled_out(position: Position) -> None:
    if position.resignation:
        raise InputError("a resignation on offer cannot be rolled out; a hint judges it")
