"""Times hints, one and many, and what is built on them: explanations and tables of scores."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from barpoint.bench.measures.serving import running
from barpoint.bench.players.gnubg import Gnubg
from barpoint.bench.players.levels import Level
from barpoint.engine.queries import USUAL_TOP
from barpoint.engine.rules.position import Decision, Position
from barpoint.engine.tables import USUAL_FARTHEST, at_every_score
from barpoint.protocol.ids.gnubg_ids import gnubg_id

from .interfaces import ONE_THREAD, Job, runs_of, work_seconds
from .timing import Rival, Timing

# Each effort's sample, in multiples of that at 2-ply. A quick one needs more to stand out from the jitter of starting.
SAMPLE_FACTORS = {"0-ply": 40, "quick": 8, "2-ply": 1}
# The shell answers one command at a time, and explanations and tables take many searches each.
_SHARE_IN_THE_SHELL, _SHARE_EXPLAINED, _SHARE_AT_EVERY_SCORE = 0.25, 0.1, 0.02
_STARTS, _ROUND_TRIPS = 9, 1000
# It sleeps for 10 ms in each hint.
_MOST_FOR_GNUBG = 4000


def time_hints(rival: Rival, positions: Sequence[Position], count: int) -> Iterator[Timing]:
    """`count` hints at 2-ply, and more at the quicker efforts. gnubg's 2-ply is the measure of `quick` too."""
    at_2_ply = _gnubg_rate(rival, positions[:count], 2)
    for effort, factor in SAMPLE_FACTORS.items():
        asked = positions[: count * factor]
        theirs = _gnubg_rate(rival, asked[:_MOST_FOR_GNUBG], 0) if effort == "0-ply" else at_2_ply
        yield from _rates(f"{effort} hints", _hint_job(asked, effort), theirs)
        if effort != "quick":
            few = _share_of(asked, _SHARE_IN_THE_SHELL / factor**0.5)
            job = Job(_ids(few), shell=_hint_commands(few, 0 if effort == "0-ply" else 2), is_large=True)
            yield from _rates(f"{effort} hints", job, theirs)
    unrolled = (replace(position, dice=None) for position in positions)
    cubes = [position for position in unrolled if position.decision == Decision.DOUBLE][:count]
    yield from _rates("2-ply cube actions", _hint_job(cubes, "2-ply"), _gnubg_rate(rival, cubes, 2))


def time_explanations(_: Rival, positions: Sequence[Position], count: int) -> Iterator[Timing]:
    ids = _ids(_share_of(positions[:count], _SHARE_EXPLAINED))
    statement = "for line in lines: engine.explain(line).text"
    job = Job(ids, pipe_options=["--explain"], request={"explain": True}, statement=statement, is_large=True)
    yield from _rates("explanations", job, None)
    yield from _whole_processes("one explanation", [Job(arguments=_hint_of(text, "--explain")) for text in ids[:3]], [])


def time_tables(rival: Rival, positions: Sequence[Position], count: int) -> Iterator[Timing]:
    """gnubg's shell has no such table, so it gets a hint at each score."""
    asked = [replace(each, cube=1, cube_owner=None) for each in _share_of(positions[:count], _SHARE_AT_EVERY_SCORE)]
    tables = [list(at_every_score(position, USUAL_FARTHEST, with_crawford=False)) for position in asked]
    theirs = [rival.run(_hint_commands(cells, 2)).cpu_seconds for cells in tables]
    ids = _ids(asked)
    yield from _rates("tables of scores", Job(ids, request={"scores": True}, is_large=True), len(ids) / sum(theirs))
    jobs = [Job(arguments=_hint_of(text, "--scores", "--json")) for text in ids]
    yield from _whole_processes("one table of scores", jobs, theirs)


def time_starts(rival: Rival, positions: Sequence[Position], _: int) -> Iterator[Timing]:
    """A whole process for one 2-ply hint, as wrappers run it."""
    jobs = [
        Job([text], _hint_of(text), pipe_options=[], statement="engine.hint(lines[0])", shell=_hint_commands([each], 2))
        for each, text in zip(positions, _ids(positions[:_STARTS]), strict=False)
    ]
    yield from _whole_processes("one 2-ply hint", jobs, [rival.run(job.shell).cpu_seconds for job in jobs])


def time_round_trips(rival: Rival, positions: Sequence[Position], count: int) -> Iterator[Timing]:
    """Wall time, for a client that waits for each reply. The first waits for the start too, and is left out."""
    ids = _ids(positions[: min(4 * count, _ROUND_TRIPS)])
    with running("hint", "--json", "--plies", "0") as pipe:

        def ask(text: str) -> object:
            assert pipe.stdout
            print(text, file=pipe.stdin, flush=True)
            return pipe.stdout.readline()

        ours = _milliseconds(ask, ids)
    with Gnubg(Level(0).commands(cubeful=True), program=rival.program) as gnubg:
        theirs = _milliseconds(lambda text: gnubg.ask(f"set gnubgid {text}", "hint 5"), ids)
    for name, share in (("median", 0.5), ("99th percentile", 0.99), ("longest", 1)):
        own, other = np.quantile([ours, theirs], share, axis=1).tolist()
        yield Timing(f"0-ply round trip, {name} ms: pipe", own, other, is_rate=False)


def _hint_job(positions: Sequence[Position], effort: str) -> Job:
    # Python lists every play unless it is given a `top`, and at 2-ply that would deepen more than the pipe does.
    statement = f"engine.hints(lines, effort={effort!r}, top={None if effort == '2-ply' else USUAL_TOP})"
    options = ["--effort", effort]
    return Job(_ids(positions), (), options, options, {"effort": effort}, statement=statement, is_large=True)


def _hint_of(text: str, *options: str) -> list[str]:
    return ["hint", text, *ONE_THREAD, *options]


def _hint_commands(positions: Sequence[Position], plies: int) -> list[str]:
    setup = [*Level(plies).commands(cubeful=True), "set display off"]
    return setup + [f"set gnubgid {text}\nhint 5" for text in _ids(positions)]


def _gnubg_rate(rival: Rival, positions: Sequence[Position], plies: int) -> float:
    start = rival.run(_hint_commands([], plies)).cpu_seconds
    return len(positions) / rival.run(_hint_commands(positions, plies)).less(start).cpu_seconds


def _rates(name: str, job: Job, theirs: float | None) -> Iterator[Timing]:
    for interface, seconds in work_seconds(job):
        yield Timing(f"{name} per CPU second: {interface}", len(job.lines) / seconds, theirs)


def _whole_processes(name: str, jobs: Sequence[Job], theirs: Sequence[float]) -> Iterator[Timing]:
    ours = defaultdict(list)
    for job in jobs:
        for interface, run in runs_of(job):
            ours[interface].append(run.cpu_seconds)
    other = 1000 * statistics.median(theirs) if theirs else None
    for interface, times in ours.items():
        yield Timing(f"{name}, median CPU ms: {interface}", 1000 * statistics.median(times), other, is_rate=False)


def _ids(positions: Sequence[Position]) -> list[str]:
    return list(map(gnubg_id, positions))


def _share_of(positions: Sequence[Position], share: float) -> Sequence[Position]:
    return positions[: max(round(share * len(positions)), 1)]


def _milliseconds(ask: Callable[[str], object], questions: list[str]) -> list[float]:
    times = []
    for question in questions:
        started = time.perf_counter()
        ask(question)
        times.append(1000 * (time.perf_counter() - started))
    return times[1:]
