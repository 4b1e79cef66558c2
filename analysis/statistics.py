"""gnubg's statistics of analysed games."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from barpoint.engine.equities import chance_at_score, cost_of
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act
from barpoint.engine.verdict import Verdict

_CUBE_ERRORS = ("missed take", "missed pass", "early double", "too good", Act.TAKE, Act.PASS)
_BEST_FIBS_RATING = 2050


class Total(NamedTuple):
    """A sum of losses or of luck."""

    equity: float
    cost: float  # in points, or in match winning chances

    def per(self, count: int) -> "Total":
        return Total(self.equity / max(count, 1), self.cost / max(count, 1))


def lost(verdicts: list[Verdict]) -> Total:
    return _total([(verdict.loss or 0, verdict) for verdict in verdicts])


def _total(amounts: list[tuple[float, Verdict]]) -> Total:
    costs = (cost_of(verdict.action.position, equity) for equity, verdict in amounts)
    return Total(math.fsum(equity for equity, _ in amounts), math.fsum(costs))


class Statistics:
    """The figures of one seat."""

    def __init__(self, games: list[GameRecord], seat: int) -> None:
        self.length = games[0].start.match_length
        self.results = [_result(game, seat) for game in games]
        self.adjusted_results = [
            result - _luck(_verdicts([game], seat)).cost + _luck(_verdicts([game], 1 - seat)).cost
            for game, result in zip(games, self.results, strict=True)
        ]
        verdicts = _verdicts(games, seat)
        self.plays = [verdict for verdict in verdicts if verdict.action.act == Act.PLAY]
        self.cubes = [verdict for verdict in verdicts if verdict.action.act != Act.PLAY]
        self.unforced = sum(verdict.counts_for_error_rate for verdict in self.plays)
        self.close_cubes = sum(verdict.counts_for_error_rate for verdict in self.cubes)
        self.cube_errors = [[each for each in self.cubes if _cube_error(each) == kind] for kind in _CUBE_ERRORS]
        self.luck = _luck(verdicts)

    def marked(self, mark: str | None) -> int:
        return sum(verdict.mark == mark for verdict in self.plays)

    def rolls(self, luck_mark: str | None) -> int:
        return sum(verdict.luck_mark == luck_mark for verdict in self.plays)

    def cube_acts(self, act: Act) -> int:
        return sum(verdict.action.act == act for verdict in self.cubes)

    def fibs_rating(self) -> tuple[float, float, float]:
        """A match's rating, and what plays and cube actions took off it, by Kees van den Doel's fit."""
        plays = lost(self.plays).per(self.unforced).equity * (8798 + 25526 / self.length)
        cubes = lost(self.cubes).per(self.close_cubes).equity * (863 - 519 / self.length)
        return _BEST_FIBS_RATING - plays - cubes, plays, cubes


def _verdicts(games: Iterable[GameRecord], seat: int) -> list[Verdict]:
    return [
        verdict for game in games for verdict in game.verdicts if verdict.seat == seat and not verdict.is_resignation
    ]


def _luck(verdicts: list[Verdict]) -> Total:
    return _total([(verdict.luck or 0, verdict) for verdict in verdicts])


def _result(game: GameRecord, seat: int) -> float:
    """The points won, or the gain in match winning chances."""
    if not game.result:
        return 0
    (winner, points, _), start = game.result, game.start
    if not start.match_length:
        return points if winner == seat else -points
    before = chance_at_score(start.match_length, start.score, seat, start.post_crawford)
    return chance_at_score(start.match_length, game.final_score(), seat, start.crawford or start.post_crawford) - before


def _cube_error(verdict: Verdict) -> str | None:
    cube = verdict.hint.cube
    if not cube or not verdict.loss:
        return None
    if verdict.action.act == Act.ROLL:
        return "missed take" if cube.take else "missed pass"
    if verdict.action.act == Act.DOUBLE:
        return "too good" if cube.too_good else "early double"
    return Act.PASS if verdict.action.act == Act.PASS else Act.TAKE
