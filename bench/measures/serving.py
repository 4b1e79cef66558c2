"""The HTTP server's throughput and memory under many clients, beside the pipe's throughput."""

import asyncio
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import aiohttp
import psutil

from barpoint.engine.errors import BarpointError

BARPOINT = [sys.executable, "-m", "barpoint.app.cli.main"]


@dataclass(frozen=True)
class Round:
    """Each rate is in answers a second of wall time."""

    pipe: float
    http: float
    server_megabytes: float  # resident, after the round


def measure_serving(ids: Sequence[str], clients: int, rounds: int, options: list[str]) -> Iterator[Round]:
    """The two take turns on the same positions, after a round of each that warms them up."""
    with running("hint", "--json", *options) as pipe, running("serve", "--port", "0", *options) as server:
        address = server_address(server)
        for number in range(rounds + 1):
            seconds = _through_pipe(pipe, ids), asyncio.run(_through_http(f"{address}/v1/hint", ids, clients))
            if number:
                yield Round(
                    len(ids) / seconds[0], len(ids) / seconds[1], psutil.Process(server.pid).memory_info().rss / 1e6
                )


@contextmanager
def running(*arguments: str) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*BARPOINT, *arguments], stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def server_address(server: subprocess.Popen[str]) -> str:
    assert server.stderr
    greeting = server.stderr.readline()
    if not (address := re.search(r"http://\S+", greeting)):
        raise BarpointError(f"the server did not start: {greeting}")
    return address[0]


def _through_pipe(process: subprocess.Popen[str], ids: Sequence[str]) -> float:
    assert process.stdout
    started = time.perf_counter()
    # Written by a thread, since replies must be read before all the lines fit in.
    threading.Thread(target=print, args=["\n".join(ids)], kwargs={"file": process.stdin, "flush": True}).start()
    for _ in ids:
        if '"equity"' not in (reply := process.stdout.readline()):
            raise BarpointError(f"the pipe answered {reply!r}")
    return time.perf_counter() - started


async def _through_http(url: str, ids: Sequence[str], clients: int) -> float:
    waiting = iter(ids)

    async def client(session: aiohttp.ClientSession) -> None:
        for text in waiting:
            async with session.post(url, json={"position": text}) as response:
                if b'"equity"' not in (reply := await response.read()):
                    raise BarpointError(f"the server answered {reply!r}")

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        started = time.perf_counter()
        await asyncio.gather(*(client(session) for _ in range(clients)))
        return time.perf_counter() - started
