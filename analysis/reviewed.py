"""An imported file together with the engine's view of it, and the words that every report uses for that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Hint
from barpoint.engine.rules.game import Act, Match
from barpoint.engine.workers.pool import Pool
from barpoint.protocol.importing import PositionList
from barpoint.protocol.matchfiles.replay import Problem, Replayed
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.hint_text import cube_answer, cube_verdict

from .ratings import Rating
from .review import Verdict, review_match, review_positions


@dataclass(frozen=True)
class MatchReport:
    file: str
    plies: int
    problems: list[Problem]
    match: Match
    verdicts: list[Verdict]

    @property
    def title(self) -> str:
        return f"{self.match.length}-point match" if self.match.length else "money session"

    @property
    def score(self) -> tuple[int, int]:
        return self.match.games[-1].final_score()

    def of_seat(self, seat: int) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.seat == seat]

    def by_game(self) -> list[list[Verdict]]:
        games: list[list[Verdict]] = [[] for _ in self.match.games]
        for verdict in self.verdicts:
            games[verdict.game - 1].append(verdict)
        return games

    def ratings(self) -> list[Rating]:
        return [Rating(name).add(self.of_seat(seat)) for seat, name in enumerate(self.match.names)]


@dataclass(frozen=True)
class PositionsReport:
    file: str
    plies: int
    problems: list[Problem]
    hints: dict[int, Hint]  # by line


Report = MatchReport | PositionsReport


def review(
    file: str,
    content: Replayed | PositionList,
    weights: Weights,
    plies: int,
    pool: Pool,
    on_progress: Callable[[int], object],
) -> Report:
    if isinstance(content, Replayed):
        verdicts = review_match(content.match, weights, plies, pool, on_progress)
        return MatchReport(file, plies, content.problems, content.match, verdicts)
    hints = review_positions(list(content.positions.values()), weights, plies, pool, on_progress)
    return PositionsReport(file, plies, content.problems, dict(zip(content.positions, hints, strict=True)))


def totals_by_player(reports: Sequence[Report]) -> list[Rating]:
    """Empty unless there are several matches to add up."""
    matches = [report for report in reports if isinstance(report, MatchReport)]
    ratings: dict[str, Rating] = {}
    for report in matches if len(matches) > 1 else []:
        for seat, name in enumerate(report.match.names):
            ratings.setdefault(name, Rating(name)).add(report.of_seat(seat))
    return sorted(ratings.values(), key=lambda rating: -rating.overall.counted_decisions)


def choice_made(verdict: Verdict) -> str:
    action = verdict.action
    if action.act != Act.PLAY:
        return "no double" if action.act == Act.ROLL else action.act.value
    return "not rated" if action.board is None else write_play(action.path) or "no play"


def best_choice(verdict: Verdict) -> str:
    cube = verdict.hint.cube
    if cube is None:
        return advice(verdict.hint)
    return cube_answer(cube) if verdict.action.position.doubled else "double" if cube.double else "no double"


def advice(hint: Hint) -> str:
    if hint.cube:
        return (
            cube_answer(hint.cube)
            if hint.position.doubled
            else cube_verdict(hint.cube, hint.position.cube_owner is not None)
        )
    return write_play(hint.plays[0].path) if hint.plays else "no play" if hint.position.dice else "roll"


def dice_text(hint: Hint) -> str:
    return "".join(map(str, hint.position.dice or ()))
