"""What is to be rolled out: positions with their candidate plays, perhaps from a list or among a match's mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.rules.game import Act, Action
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.rules.turn import turned

from .ratings import worst_first
from .review import task_slices
from .reviewed import MatchReport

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
    drifts: tuple[float, ...] = ()  # by candidate: how far 2-ply is from 0-ply, a sign of the network's error


def mistakes_of(report: MatchReport, cubeless: bool) -> list[Subject]:
    """Worst first. Resignations and doubles of a dead cube are not for a rollout to judge."""
    subjects = []
    for verdict in worst_first(report.verdicts):
        position = verdict.action.position
        is_cube_action = position.decision != Decision.ROLL and not cubeless
        if not verdict.is_resignation and (position.dice or is_cube_action):
            origin = Origin(report.file, None, verdict.game, verdict.move, report.match.names[verdict.seat])
            subjects.append(Subject(position, origin, verdict.action))
    return subjects


def with_candidates(engine: Engine, subjects: Sequence[Subject], top: int, cubeless: bool) -> list[Subject]:
    """A subject that has no plays named gets the `top` ones at 2-ply, and any that was made."""
    positions = [subject.position for subject in subjects]
    named = [each.results or _play_made(each) for each in subjects]
    found: list[Subject] = []
    for part in task_slices(positions, _SEARCH):
        asked = positions[part]
        searched = engine.hints(asked, top=top, cubeless=cubeless, effort=_SEARCH.showing(top), named=named[part])
        listed = [[play.board for play in hint.plays] for hint in searched]
        bare = engine.hints(asked, 0, 1, cubeless, named=listed)
        found += map(_prepared, subjects[part], searched, bare)
    return found


def _play_made(subject: Subject) -> tuple[bytes, ...]:
    made = subject.made
    return (made.board,) if made and made.act == Act.PLAY and made.board else ()


def _prepared(subject: Subject, searched: Hint, bare: Hint) -> Subject:
    if searched.plays:
        deep, shallow = ({play.board: play.equity for play in hint.plays} for hint in (searched, bare))
        results = subject.results or tuple(deep)
        return replace(subject, results=results, drifts=tuple(deep[board] - shallow[board] for board in results))
    if searched.cube and bare.cube:
        drifts = searched.cube.no_double - bare.cube.no_double, searched.cube.double_take - bare.cube.double_take
        return replace(subject, drifts=drifts)
    blocked = (turned(subject.position.board),) if subject.position.dice else ()
    return replace(subject, results=blocked, drifts=(searched.equity - bare.equity,))
