"""Times barpoint and gnubg side by side, each as a user would drive it, on one core."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from barpoint.bench.arena.runner import Conditions, Runner
from barpoint.bench.players.gnubg import FLAGS, Gnubg, clean_environment, find_gnubg
from barpoint.bench.players.levels import Level
from barpoint.bench.players.players import EnginePlayer
from barpoint.engine.effort import at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.errors import BarpointError
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.rules.game import Act
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.protocol.ids.gnubg_ids import gnubg_id

_BARPOINT = [sys.executable, "-m", "barpoint.app.cli.main"]
_HINT = [*_BARPOINT, "hint", "--json", "--threads", "1", "--plies"]
_PLAYS_SHOWN = 5
_BATCH = 2048
# Quick hints need a larger sample to stand out from the jitter in start-up time. gnubg sleeps 10 ms in each
# and caches evaluations, so only barpoint goes through the sample more than once.
QUICK_SAMPLE_FACTOR = 10
_QUICK_HINT_REPEATS = 16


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
    """Rolls from cubeful self-play, shuffled so that no answer is left in gnubg's cache by the one before."""
    player = EnginePlayer(engine, at_plies(0), cubeless=False)
    contests = Runner((player, player), Conditions(count // 8 + 2, seed=1, cubeful=True), None).play()
    games = [contest.game for contest in contests if contest.seat == 0]
    positions = [action.position for game in games for action in game.actions[2:] if action.act == Act.PLAY]
    return [positions[row] for row in np.random.default_rng(1).permutation(len(positions))[:count]]


def time_kernels(engine: Engine, positions: Sequence[Position]) -> list[Timing]:
    batch = [positions[row % len(positions)] for row in range(_BATCH)]
    boards, dice = stack_boards(p.board for p in batch), np.array([p.dice for p in batch])
    afterstates, evaluator = legal_plays(boards, dice).boards, Evaluator(engine.weights)
    with Gnubg(["set threads 1"]) as gnubg:
        calibration = re.findall(r"(\d+) static evaluations/second", gnubg.ask("calibrate 100"))
    return [
        Timing("afterstates generated per second", len(afterstates) / _cpu_time(lambda: legal_plays(boards, dice))),
        Timing(
            "evaluations per second",
            len(afterstates) / _cpu_time(lambda: evaluator.afterstates(afterstates)),
            float(calibration[-1]) if calibration else None,
        ),
    ]


def time_hints(positions: Sequence[Position], plies: int) -> Timing:
    """CPU time, less that of starting up and answering once."""
    ids = [gnubg_id(position) for position in positions]
    lines = ids * (1 if plies else _QUICK_HINT_REPEATS)
    ours = [_child_seconds([*_HINT, str(plies)], asked)[0] for asked in (ids[:1], ids[:1] + lines)]
    setup = [*Level(plies).commands(cubeful=True), "set display off"]
    scripts = [[f"set gnubgid {text}\nhint {_PLAYS_SHOWN}" for text in asked] for asked in (ids[:1], ids[:1] + ids)]
    theirs = [_gnubg_seconds(setup + script)[0] for script in scripts]
    name = f"piped {plies}-ply hints per CPU second"
    return Timing(name, len(lines) / (ours[1] - ours[0]), len(ids) / (theirs[1] - theirs[0]))


def time_round_trip(positions: Sequence[Position]) -> Timing:
    ids = [gnubg_id(position) for position in positions[:200]]
    with subprocess.Popen([*_HINT, "0"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:

        def ask(text: str) -> str:
            assert child.stdin and child.stdout
            child.stdin.write(f"{text}\n")
            return str(child.stdout.readline())

        ours = _median_milliseconds(ask, ids)
    with Gnubg(Level(0).commands(cubeful=True)) as gnubg:
        theirs = _median_milliseconds(lambda text: gnubg.ask(f"set gnubgid {text}", f"hint {_PLAYS_SHOWN}"), ids)
    return Timing("0-ply round trip, median ms", ours, theirs, is_rate=False)


def time_analysis(match_file: Path) -> Timing:
    """Wall time at 2-ply, start-up included, with gnubg on the lighter of its two 2-ply filters."""
    ours = _child_seconds([*_BARPOINT, "analyse", "--workers", "1", "--json", str(match_file)], [])[1]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "match.mat")
        copy.write_bytes(match_file.read_bytes())
        setup = ["set threads 1", "set analysis movefilter 2 0 0 8 0.16"]
        theirs = _gnubg_seconds([*setup, f'import auto "{copy}"', "analyse match"])[1]
    return Timing(f"seconds to analyse {match_file.name}", ours, theirs, is_rate=False)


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


def _gnubg_seconds(commands: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home:
        return _child_seconds([find_gnubg(), *FLAGS], commands, clean_environment(home))


def _child_seconds(command: list[str], lines: list[str], env: dict[str, str] | None = None) -> tuple[float, float]:
    """CPU time, then wall time."""
    before, started = _children_cpu_seconds(), time.perf_counter()
    text = "".join(f"{line}\n" for line in lines)
    run = subprocess.run(command, input=text, text=True, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if run.returncode:
        raise BarpointError(f"{' '.join(command)} failed: {run.stderr.strip()[-300:]}")
    return _children_cpu_seconds() - before, time.perf_counter() - started


def _children_cpu_seconds() -> float:
    """Windows keeps no such sum, so there the wall clock stands in for it."""
    if sys.platform == "win32":
        return time.perf_counter()
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
