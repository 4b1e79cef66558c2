"""The learning curve of the baseline recipe: its snapshots' win rates against gnubg."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from barpoint.bench.arena.results import summarise
from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.players import EnginePlayer, Player
from barpoint.bench.statistics import Estimate
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError, InputError

from .plot import Plot


class CurvePoint(NamedTuple):
    td_lambda: float
    games_trained: int
    win_rate: Estimate


def snapshots(run: Path) -> list[Path]:
    if found := sorted(run.glob("games-[0-9]*.safetensors")):
        return found
    raise InputError(f"{run} holds no snapshots; train with a recipe that sets snapshot_games")


def measure_curve(run: Path, opponent: Player, games: int, seed: int) -> Iterator[CurvePoint]:
    """Each snapshot plays at 0-ply with fresh dice, and without the bear-off tables: the network alone."""
    for number, snapshot in enumerate(snapshots(run)):
        engine = Engine(snapshot, bearoff_tables=False)
        players = EnginePlayer(engine, at_plies(0), cubeless=True), opponent
        results = summarise(list(Runner(players, Conditions(games, seed + number), None).play()), luck_counted=False)
        if results.abandoned:
            raise BarpointError(f"a game of {snapshot} was abandoned: {results.abandoned[0]}")
        trained = int(snapshot.stem.removeprefix("games-"))
        yield CurvePoint(engine.weights.training["recipe"]["td_lambda"], trained, results.estimates["win_rate"])


class CurvePlot:
    def __init__(self, path: Path, title: str, force: bool = False) -> None:
        labels = {"title": title, "xlabel": "Thousands of self-play games", "ylabel": "Games won, %"}
        self._plot = Plot(path, "barpoint learning curve", force, labels)

    def add(self, points: list[CurvePoint]) -> None:
        games = [point.games_trained / 1000 for point in points]
        rates, lows, highs = zip(*(point.win_rate.scaled(100) for point in points), strict=True)
        self._plot.axes.plot(games, rates, marker="o", markersize=3, label=f"λ = {points[0].td_lambda:g}")
        self._plot.axes.fill_between(games, lows, highs, alpha=0.2)
        self._plot.axes.legend(loc="lower right", title="With 95% intervals")
        self._plot.save()
