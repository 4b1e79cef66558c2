"""Runs a program on some lines of input, and times it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from typing import NamedTuple

from barpoint.bench.players.gnubg import FLAGS, clean_environment, find_gnubg
from barpoint.engine.errors import BarpointError


class TimedRun(NamedTuple):
    cpu_seconds: float
    output: str

    def less(self, start_seconds: float) -> "TimedRun":
        return TimedRun(max(self.cpu_seconds - start_seconds, 1e-3), self.output)


def fastest_gnubg() -> str:
    """The gnubg that the user has named, or else the one from `scripts/build-gnubg`, or else the usual one."""
    built = shutil.which("gnubg-simd", path=sysconfig.get_path("scripts"))
    return built if built and not os.environ.get("BARPOINT_GNUBG") else find_gnubg()


def run_gnubg(commands: Sequence[str], program: str | None = None) -> TimedRun:
    with tempfile.TemporaryDirectory() as home:
        return run_timed([program or fastest_gnubg(), *FLAGS], commands, clean_environment(home))


def run_timed(command: list[str], lines: Sequence[str] = (), env: dict[str, str] | None = None) -> TimedRun:
    # With files at both ends, the program never waits for this one.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as sink:
        source.writelines(f"{line}\n".encode() for line in lines)
        source.seek(0)
        before = children_cpu_seconds()
        run = subprocess.run(command, stdin=source, stdout=sink, stderr=subprocess.PIPE, env=env)
        seconds = children_cpu_seconds() - before
        if run.returncode:
            raise BarpointError(f"{' '.join(command)} failed: {run.stderr.decode(errors='replace').strip()[-300:]}")
        sink.seek(0)
        return TimedRun(seconds, sink.read())


def children_cpu_seconds() -> float:
    """Windows keeps no such sum, so there the wall clock stands in for it."""
    if sys.platform == "win32":
        return time.perf_counter()
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
