"""Starts the real gnubg under pexpect, and keeps a pool of them busy."""

import os
import re
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import pexpect

from barpoint.engine.errors import BarpointError
from barpoint.engine.workers.pool import available_cores

from .interrupts import interrupts_deferred

FLAGS = ["-t", "-q", "-r"]

_PROMPT = "@@>"
_START_SECONDS = 60


class GnubgFailure(BarpointError):
    """One gnubg process hung or died."""


def find_gnubg() -> str:
    if chosen := os.environ.get("BARPOINT_GNUBG"):
        found = shutil.which(chosen)
    else:
        folders = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games", "/usr/local/games"])
        found = shutil.which("gnubg", path=folders) or shutil.which("gnubg-cli", path=folders)
    if not found:
        raise BarpointError(
            f"{chosen or 'gnubg'} was not found. Install it with `sudo apt-get install gnubg`, "
            "or set BARPOINT_GNUBG to the program's path"
        )
    return found


def pool_size(plies: int) -> int:
    """At 0-ply gnubg mostly sleeps; deeper, it needs a core."""
    return available_cores() + 1 if plies else 16


def clean_environment(home: str | Path) -> dict[str, str]:
    """Keeps the user's gnubg settings, language and terminal out."""
    return {"HOME": str(home), "LC_ALL": "C", "TERM": "dumb", "PATH": os.defpath}


class Gnubg:
    """One process. It has a terminal of its own, whose closing ends it even if we are killed."""

    _child: Any

    def __init__(self, setup: Sequence[str] = (), timeout: float = 120) -> None:
        program = find_gnubg()
        self._timeout = timeout
        self._home = tempfile.TemporaryDirectory(prefix="barpoint-gnubg-")
        self._replies_due = 0
        try:
            with interrupts_deferred():
                self._child = pexpect.spawn(program, FLAGS, env=clean_environment(self._home.name), echo=False)
        except (pexpect.ExceptionPexpect, OSError) as error:
            self._home.cleanup()
            raise GnubgFailure(f"cannot start {program}: {error}") from error
        self._child.delaybeforesend = self._child.delayafterread = None
        self._child.ptyproc.delayafterclose = self._child.ptyproc.delayafterterminate = 0
        self._setup = [f"set prompt {_PROMPT}", "set confirm new off", "set confirm default no", *setup]
        self._banner: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return int(self._child.pid)

    def version(self) -> str:
        found = re.search(r"GNU Backgammon (\S+)", self._started())
        return found[1] if found else "unknown"

    def ask(self, *commands: str) -> str:
        self.send(commands)
        return self.receive()

    def send(self, commands: Sequence[str]) -> None:
        self._started()
        self._write(commands)

    def receive(self, timeout: float | None = None) -> str:
        """All output of the commands sent since the last call."""
        deadline = time.monotonic() + (timeout or self._timeout)
        output = b""
        try:
            while self._replies_due:
                self._child.expect_exact(_PROMPT, timeout=max(deadline - time.monotonic(), 0.1))
                output += self._child.before
                self._replies_due -= 1
        except pexpect.TIMEOUT as error:
            raise GnubgFailure(f"gnubg gave no answer within {timeout or self._timeout:g} seconds") from error
        except (pexpect.EOF, OSError) as error:
            raise GnubgFailure("gnubg exited unexpectedly") from error
        return output.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")

    def close(self) -> None:
        with suppress(OSError, pexpect.ExceptionPexpect):
            self._child.kill(9)
            self._child.wait()
            self._child.close()
        self._home.cleanup()

    def _started(self) -> str:
        if self._banner is None:
            self._write(self._setup)
            # gnubg quotes the new prompt back before it first shows it.
            self._replies_due += 1
            self._banner = self.receive(min(_START_SECONDS, 5 * self._timeout))
        return self._banner

    def _write(self, commands: Sequence[str]) -> None:
        try:
            self._child.send("".join(f"{command}\n" for command in commands))
        except OSError as error:
            raise GnubgFailure("gnubg exited unexpectedly") from error
        self._replies_due += len(commands)


class GnubgPool:
    """gnubg sleeps for 10 ms in each hint; with many processes at work, nobody waits for that."""

    def __init__(self, size: int, setup: Sequence[str], timeout: float = 120) -> None:
        self._setup = setup
        self._timeout = timeout
        self._processes: list[Gnubg] = []
        self.restarts = 0
        try:
            self._processes.extend(Gnubg(setup, timeout) for _ in range(size))
            self.version = self._processes[0].version()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._processes]

    def ask(self, requests: Sequence[Sequence[str]]) -> list[str | GnubgFailure]:
        """A request that loses its process is tried once more, in a new one."""
        replies: dict[int, str | GnubgFailure] = {}
        waiting = deque(range(len(requests)))
        idle = deque(range(len(self._processes)))
        busy: deque[tuple[int, int]] = deque()
        while waiting or busy:
            sending = bool(waiting and idle)
            slot, request = (idle.popleft(), waiting.popleft()) if sending else busy.popleft()
            try:
                if sending:
                    self._processes[slot].send(requests[request])
                    busy.append((slot, request))
                    continue
                replies[request] = self._processes[slot].receive()
            except GnubgFailure:
                replies[request] = self._retry(slot, requests[request])
            idle.append(slot)
        return [replies[request] for request in range(len(requests))]

    def close(self) -> None:
        for process in self._processes:
            process.close()

    def _retry(self, slot: int, request: Sequence[str]) -> str | GnubgFailure:
        self._restart(slot)
        try:
            return self._processes[slot].ask(*request)
        except GnubgFailure as failure:
            self._restart(slot)
            return failure

    def _restart(self, slot: int) -> None:
        self._processes[slot].close()
        self._processes[slot] = Gnubg(self._setup, self._timeout)
        self.restarts += 1
