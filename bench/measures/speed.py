"""Times barpoint and gnubg side by side, each as a user would drive it, on one core."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.gnubg import Gnubg
from barpoint.bench.players.levels import Level
from barpoint.bench.players.players import EnginePlayer
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.rules.bulk_games import BulkGames
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.rules.position import Act, Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import gnubg_id

from .timed_run import TimedRun, run_gnubg, run_timed

_BARPOINT = [sys.executable, "-m", "barpoint.app.cli.main"]
_WITH_TORCH = "from barpoint.app.cli.main import main; import torch; main()"
_HINT = ["hint", "--json", "--threads", "1", "--effort"]
_PLAYS_SHOWN = 5
_BATCH = 2048
# Enough for every stage of a game, and for restarts.
_STEPS = 200
# Hints at 0-ply need a larger sample to stand out from the jitter in start-up time.
QUICK_SAMPLE_FACTOR = 50
_STARTS = 9


@dataclass(frozen=True)
class Timing:
    """A rate, or a time where lower is better."""

    name: str
    barpoint: float
    gnubg: float | None = None
    is_rate: bool = True

    @property
    def ratio(self) -> float | None:
        """Above 1 where barpoint is faster."""
        if self.gnubg is None:
            return None
        return self.barpoint / self.gnubg if self.is_rate else self.gnubg / self.barpoint


def sample_positions(engine: Engine, count: int) -> list[Position]:
    """Different rolls from cubeful self-play, shuffled so that no answer is left in a cache by the one before."""
    player = EnginePlayer(engine, at_plies(0), cubeless=False)
    # Games come in pairs with the same dice, and one of each will do.
    contests = Runner((player, player), Conditions(count // 12 + 20, seed=1, cubeful=True), None).play()
    games = [contest.game for contest in contests if contest.seat == 0]
    rolls = (action.position for game in games for action in game.actions[2:] if action.act == Act.PLAY)
    positions = list(dict.fromkeys(rolls))
    return [positions[row] for row in np.random.default_rng(1).permutation(len(positions))[:count]]


def time_kernels(engine: Engine, positions: Sequence[Position]) -> list[Timing]:
    batch = [positions[row % len(positions)] for row in range(_BATCH)]
    boards, dice = stack_boards(p.board for p in batch), np.array([p.dice for p in batch])
    afterstates, evaluator = legal_plays(boards, dice).boards, Evaluator(engine.weights)
    with Gnubg(["set threads 1"]) as gnubg:
        calibration = re.findall(r"(\d+) static evaluations/second", gnubg.ask("calibrate 100"))
    return [
        Timing("afterstates generated per second", len(afterstates) / _cpu_time(lambda: legal_plays(boards, dice))),
        Timing("random steps of games in bulk per second", _BATCH * _STEPS / _cpu_time(_play_at_random)),
        Timing(
            "evaluations per second",
            len(afterstates) / _cpu_time(lambda: evaluator.afterstates(afterstates)),
            float(calibration[-1]) if calibration else None,
        ),
    ]


def _play_at_random() -> None:
    games, rng = BulkGames(_BATCH, Position(), seed=1), np.random.default_rng(1)
    for _ in range(_STEPS):
        afterstates = games.afterstates()
        games.step(afterstates.first + rng.integers(afterstates.counts))


def time_hints(positions: Sequence[Position], plies: int, efforts: Sequence[str]) -> list[Timing]:
    """CPU time, less that of starting up. Each of our efforts gets the same lines as gnubg at so many plies."""
    ids = [gnubg_id(position) for position in positions]

    def rate(run: Callable[[list[str]], TimedRun]) -> float:
        return (len(ids) - 1) / max(run(ids).cpu_seconds - run(ids[:1]).cpu_seconds, 1e-3)

    setup = [*Level(plies).commands(cubeful=True), "set display off"]
    theirs = rate(lambda asked: run_gnubg(setup + [_gnubg_hint(text) for text in asked]))
    # Loading torch is part of starting up, though a short job would go without it.
    command = [sys.executable, "-c", _WITH_TORCH, *_HINT]
    return [
        Timing(f"piped {name} hints per CPU second", rate(partial(run_timed, [*command, name])), theirs)
        for name in efforts
    ]


def time_start(positions: Sequence[Position]) -> list[Timing]:
    """A whole process for one 2-ply hint, as wrappers run it."""
    ids = [gnubg_id(position) for position in positions[:_STARTS]]
    scripts = [["set evaluation chequerplay evaluation plies 2", _gnubg_hint(text)] for text in ids]
    hint, shell, theirs = (
        1000 * statistics.median(run.cpu_seconds for run in runs)
        for runs in (
            [run_timed([*_BARPOINT, "hint", text]) for text in ids],
            [run_timed([*_BARPOINT, "shell"], script) for script in scripts],
            [run_gnubg(script) for script in scripts],
        )
    )
    return [
        Timing("a whole 2-ply hint command, median CPU ms", hint, theirs, is_rate=False),
        Timing("a whole 2-ply shell run, median CPU ms", shell, theirs, is_rate=False),
    ]


def time_round_trip(positions: Sequence[Position]) -> Timing:
    ids = [gnubg_id(position) for position in positions[:200]]
    with subprocess.Popen(
        [*_BARPOINT, *_HINT, "0-ply"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as child:

        def ask(text: str) -> str:
            assert child.stdin and child.stdout
            child.stdin.write(f"{text}\n")
            return str(child.stdout.readline())

        ours = _median_milliseconds(ask, ids)
    with Gnubg(Level(0).commands(cubeful=True)) as gnubg:
        theirs = _median_milliseconds(lambda text: gnubg.ask(*_gnubg_hint(text).splitlines()), ids)
    return Timing("0-ply round trip, median ms", ours, theirs, is_rate=False)


def time_analysis(match_file: Path) -> Timing:
    """Wall time, start-up included, with our defaults and gnubg on the lighter of its two 2-ply filters."""
    ours = run_timed([*_BARPOINT, "analyse", "--workers", "1", "--json", str(match_file)]).wall_seconds
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "match.mat")
        copy.write_bytes(match_file.read_bytes())
        setup = ["set threads 1", "set analysis movefilter 2 0 0 8 0.16"]
        theirs = run_gnubg([*setup, f'import auto "{copy}"', "analyse match"]).wall_seconds
    return Timing(f"seconds to analyse {match_file.name}", ours, theirs, is_rate=False)


def _gnubg_hint(gnubg_id: str) -> str:
    return f"set gnubgid {gnubg_id}\nhint {_PLAYS_SHOWN}"


def _cpu_time(work: Callable[[], object]) -> float:
    work()
    started, runs = time.process_time(), 0
    while time.process_time() - started < 1:
        work()
        runs += 1
    return (time.process_time() - started) / runs


def _median_milliseconds(ask: Callable[[str], str], questions: list[str]) -> float:
    times = []
    for question in questions:
        started = time.perf_counter()
        ask(question)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)
