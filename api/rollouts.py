"""A rollout's results. Equities and probabilities are for the side on roll."""

from dataclasses import dataclass

from barpoint.analysis.rollouts.report import RolloutReport
from barpoint.analysis.wording import candidate_names
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.hints import Probabilities
from barpoint.engine.rules.position import Position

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
    confidence: float | None  # that the first play, or the cube action, is the best of them; None with an evaluator
    stopped_early: bool


def result_of(report: RolloutReport) -> RolloutResult:
    position, choices = report.hint.position, []
    for name, each in zip(candidate_names(report), report.results, strict=True):
        play = play_to(position, each.play.board, each.play.path) if each.play else None
        name = play.move if play else name.lower()
        choices.append(RolledOut(name, play, each.trials, each.equity, each.standard_error, each.probabilities))
    return RolloutResult(position, tuple(choices), report.hint.cube, report.hint.confidence or 0, report.stopped_early)
