"""A rollout's results. Equities and probabilities are for the side on roll."""

from dataclasses import dataclass

from barpoint.analysis.rollout import Rollout
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import Probabilities
from barpoint.engine.rules.position import Position
from barpoint.engine.search.trials import TrialSettings

from .plays import Play, play_to


@dataclass(frozen=True)
class RolledOut:
    name: str  # the play's notation, or `no double`, `double, take` or `roll`
    play: Play | None
    trials: int
    equity: float
    standard_error: float
    probabilities: Probabilities


@dataclass(frozen=True)
class RolloutResult:
    position: Position
    choices: tuple[RolledOut, ...]  # plays are best first
    cube: CubeAction | None
    confidence: float  # that the first play, or the cube action, is the best of them
    stopped_early: bool


def result_of(rollout: Rollout, settings: TrialSettings) -> RolloutResult:
    position, ranked = rollout.position, rollout.ranked
    plays = [None if each.path is None else play_to(position, each.start.board, each.path) for each in ranked]
    names = [play.move for play in plays if play] or (["no double", "double, take"] if rollout.cube else ["roll"])
    choices = tuple(
        RolledOut(name, play, each.trials, each.equity, each.error, each.probabilities)
        for name, play, each in zip(names, plays, ranked, strict=True)
    )
    return RolloutResult(position, choices, rollout.cube, rollout.confidence(settings), rollout.stopped_early)
