"""What is to be rolled out: positions with their candidate plays, perhaps from a list or among a match's mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from barpoint.analysis.ratings import worst_first
from barpoint.analysis.reviewed import MatchReport
from barpoint.engine.batches import TASK_SECONDS, position_batches
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import USUAL_TOP
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.search.posterior import Uncertainty
from barpoint.protocol.rollout_settings import check_can_be_rolled_out

_SEARCH = at_plies(2)


@dataclass(frozen=True)
class Origin:
    """A line of a list, or a move of a match."""

    file: str
    line: int | None = None
    game: int | None = None
    move: int | None = None
    name: str | None = None  # of the player


@dataclass(frozen=True)
class Subject:
    position: Position
    origin: Origin | None = None
    made: Action | None = None  # the choice that was made in a match
    results: tuple[bytes, ...] = ()  # of the candidate plays
    uncertainty: Uncertainty | None = None  # about the network's view of those
    also: tuple[bytes, ...] = ()  # plays that join the best ones, where the candidates are yet to be chosen
    may_double: bool = True  # without dice, is the cube action asked about, or only the equity of rolling?

    def __post_init__(self) -> None:
        check_can_be_rolled_out(self.position)


def mistakes_of(report: MatchReport, cubeless: bool) -> list[Subject]:
    """The match's mistakes, worst first. Resignations and doubles of a dead cube are not for a rollout to judge."""
    subjects = []
    for verdict in worst_first(report.verdicts):
        position = verdict.action.position
        is_cube_action = position.decision != Decision.ROLL and not cubeless
        if not verdict.is_resignation and (position.dice or is_cube_action):
            origin = Origin(report.file, None, verdict.game, verdict.move, report.match.names[verdict.seat])
            subjects.append(Subject(position, origin, verdict.action))
    return subjects


def with_candidates(engine: Engine, subjects: Sequence[Subject], top: int, cubeless: bool) -> list[Subject]:
    """A subject that has no plays named gets the first `top` that a 2-ply hint lists, and any that was made."""
    positions = [subject.position for subject in subjects]
    named = [each.results or (*_play_made(each), *each.also) for each in subjects]
    found: list[Subject] = []
    for part in position_batches(positions, TASK_SECONDS, _SEARCH.cost):
        effort = _SEARCH.showing(max(top, USUAL_TOP))
        hints = engine.hints(positions[part], top=top, cubeless=cubeless, effort=effort, named=named[part])
        hints = list(map(_with_only_candidates, subjects[part], hints))
        for subject, (alternatives, uncertainty) in zip(subjects[part], engine.uncertainties(hints), strict=True):
            results = tuple(board.tobytes() for board in alternatives.starts.boards) if subject.position.dice else ()
            found.append(replace(subject, results=results, uncertainty=uncertainty))
    return found


def _play_made(subject: Subject) -> tuple[bytes, ...]:
    made = subject.made
    return (made.board,) if made and made.act == Act.PLAY and made.board else ()


def _with_only_candidates(subject: Subject, hint: Hint) -> Hint:
    plays = {play.board: play for play in hint.plays}
    return replace(hint, plays=tuple(plays[board] for board in subject.results)) if plays and subject.results else hint
