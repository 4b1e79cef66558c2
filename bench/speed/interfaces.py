"""Runs a job in a process of its own, through each of the interfaces that users call."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.request import ProxyHandler, build_opener

from barpoint.bench.measures.serving import BARPOINT, running, server_address
from barpoint.bench.measures.timed_run import TimedRun, children_cpu_seconds, run_timed

ONE_THREAD = ["--threads", "1"]
# Importing torch is part of starting up, though a short job would go without it.
_WITH_TORCH = [sys.executable, "-c", "from barpoint.app.cli.main import main; import torch; main()"]
_SCRIPT = """
import os, sys
from barpoint.engine.workers.cores import ONE_THREAD_EACH
os.environ.update(ONE_THREAD_EACH)
from barpoint.api import *
if {is_large}: import torch
engine, lines = Engine(quick_start=True), sys.stdin.read().splitlines()
{statement}
"""


@dataclass(frozen=True)
class Job:
    """The same work in the terms of each interface. What is left empty does not exist there."""

    lines: Sequence[str] = ()  # the positions
    arguments: Sequence[str] = ()  # of a command that needs no input
    pipe_options: Sequence[str] | None = None
    table_options: Sequence[str] | None = None  # of `analyse`, which gets the lines as a column of CSV
    request: dict[str, Any] | None = None  # the fields that each line gets; on the pipe too, if that has no options
    upload: bytes = b""  # a match file, for the server to analyse
    statement: str = ""  # in Python, of `engine` and `lines`
    shell: list[str] = field(default_factory=list)
    is_large: bool = False  # if so, torch is loaded from the start

    @property
    def program(self) -> list[str]:
        return _WITH_TORCH if self.is_large else BARPOINT


def _by_argument(job: Job) -> TimedRun | None:
    return run_timed([*job.program, *job.arguments]) if job.arguments else None


def _by_pipe(job: Job) -> TimedRun | None:
    command = [*job.program, "hint", "--json", *ONE_THREAD]
    if job.pipe_options is not None:
        return run_timed([*command, *job.pipe_options], job.lines)
    return run_timed(command, list(map(json.dumps, _requests(job)))) if job.request is not None else None


def _by_table(job: Job) -> TimedRun | None:
    if job.table_options is None:
        return None
    rows = ["number,position", *(f"{number},{line}" for number, line in enumerate(job.lines or ["start"], 1))]
    return run_timed([*job.program, "analyse", "-", "--csv", "-", "--workers", "1", *job.table_options], rows)


def _by_python(job: Job) -> TimedRun | None:
    script = _SCRIPT.format(is_large=job.is_large, statement=job.statement)
    return run_timed([sys.executable, "-c", script], job.lines) if job.statement else None


def _by_http(job: Job) -> TimedRun | None:
    if job.request is None and not job.upload:
        return None
    requests, most = _requests(job), 500
    calls = [("hint", json.dumps(requests[at : at + most]).encode()) for at in range(0, len(requests), most)]
    before, replies = children_cpu_seconds(), []
    with running("serve", "--port", "0", "--max-work", "10000", *ONE_THREAD) as server:
        address = server_address(server)
        for route, body in [("analyse", job.upload)] if job.upload else calls:
            with build_opener(ProxyHandler({})).open(f"{address}/v1/{route}", body) as reply:
                replies.append(reply.read().decode())
    return TimedRun(children_cpu_seconds() - before, "\n".join(replies))


def _by_shell(job: Job) -> TimedRun | None:
    return run_timed([*job.program, "shell", *ONE_THREAD], job.shell) if job.shell else None


def _requests(job: Job) -> list[dict[str, Any]]:
    return [{"position": line, **(job.request or {})} for line in job.lines]


_INTERFACES: dict[str, Callable[[Job], TimedRun | None]] = {
    "argument": _by_argument,
    "pipe": _by_pipe,
    "table": _by_table,
    "Python": _by_python,
    "HTTP": _by_http,
    "shell": _by_shell,
}


def runs_of(job: Job) -> Iterator[tuple[str, TimedRun]]:
    """Whole processes, by the name of each interface that has the job. A server's start is never counted."""
    for name, run_by in _INTERFACES.items():
        if run := run_by(job):
            yield name, run.less(start_seconds(name)) if name == "HTTP" else run


@cache
def start_seconds(interface: str) -> float:
    """The CPU time of a large job's process that is given nothing to do."""
    idle = Job(
        arguments=["hint"],
        pipe_options=[],
        table_options=["--plies", "0"],
        request={},
        statement="pass",
        shell=["quit"],
        is_large=True,
    )
    return min(run.cpu_seconds for _ in range(2) if (run := _INTERFACES[interface](idle)))


def work_seconds(job: Job) -> Iterator[tuple[str, float]]:
    """The CPU time of a large job through each interface, less that of starting up."""
    for name, run in runs_of(job):
        yield name, (run if name == "HTTP" else run.less(start_seconds(name))).cpu_seconds
