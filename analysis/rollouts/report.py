"""What a rollout has found so far. Every front end shows one of these."""

from dataclasses import dataclass

from barpoint.analysis.review import cube_loss
from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.protocol.rollout_settings import RolloutSettings

from .subjects import Subject


@dataclass(frozen=True)
class CandidateResult:
    """The result of a play, or of one side of a cube decision. Equities and chances are for the side on roll."""

    play: RankedPlay | None  # with path 0 for a roll that cannot be played
    trials: int
    equity: float
    standard_error: float
    probabilities: Probabilities
    behind: float  # the first candidate's lead over this one, in the trials that both have played
    behind_standard_error: float


@dataclass(frozen=True)
class RolloutReport:
    subject: Subject
    settings: RolloutSettings
    hint: Hint  # with the rollout's figures, if it has `results`
    results: tuple[CandidateResult, ...]  # the plays, best first; or no double and then double/take; empty at first
    stopped_early: bool

    @property
    def trials(self) -> int:
        return self.results[0].trials if self.results else 0

    @property
    def standard_error(self) -> float:
        """The standard error of the hint's equity."""
        cube = self.hint.cube
        if not cube or not (self.hint.position.doubled or cube.double):
            return self.results[0].standard_error
        return cube.times_take * self.results[1].standard_error

    @property
    def loss(self) -> float | None:
        """The loss of the choice that was made, if there was one."""
        made = self.subject.made
        if made and self.hint.cube:
            return cube_loss(made.act, self.hint.cube)
        played = (each for each in self.results if made and each.play and each.play.board == made.board)
        return next((max(each.behind, 0.0) for each in played), None)
