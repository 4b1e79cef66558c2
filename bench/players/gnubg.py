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
from typing import Self

import pexpect

from barpoint.engine.errors import BarpointError
from barpoint.engine.workers.cores import available_cores

from .children import start_child
from .failures import Failure, Fault
from .interrupts import interrupts_deferred

FLAGS = ["-t", "-q", "-r"]

_START_SECONDS = 60


def find_gnubg() -> str:
    if chosen := os.environ.get("BARPOINT_GNUBG"):
        found = shutil.which(chosen)
    else:
        folders = os.pathsep.join([os.environ.get("PATH", ""), *_usual_folders()])
        # Where there are both, as on Windows, `gnubg` is the one with windows.
        found = shutil.which("gnubg-cli", path=folders) or shutil.which("gnubg", path=folders)
    if not found:
        source = "with `sudo apt-get install gnubg`" if shutil.which("apt-get") else "from gnu.org/software/gnubg"
        raise BarpointError(
            f"{chosen or 'gnubg'} was not found. Install it {source}, or set BARPOINT_GNUBG to the program's path"
        )
    return found


def _usual_folders() -> list[str]:
    """Where gnubg is installed without being put on PATH."""
    if os.name != "nt":
        return ["/usr/games", "/usr/local/games"]
    parents = filter(None, map(os.environ.get, ("LOCALAPPDATA", "PROGRAMFILES(X86)", "PROGRAMFILES")))
    return [os.path.join(parent, "gnubg") for parent in parents]


def pool_size(plies: int) -> int:
    """At 0-ply gnubg mostly sleeps; deeper, it needs a core."""
    return available_cores() + 1 if plies else 16


def clean_environment(home: str | Path) -> dict[str, str]:
    """Keeps the user's gnubg settings, language and terminal out."""
    needed_by_windows = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
    return {"HOME": str(home), "LC_ALL": "C", "TERM": "dumb", "PATH": os.defpath} | needed_by_windows


class Gnubg:
    """One process."""

    def __init__(self, setup: Sequence[str] = (), timeout: float = 120, program: str | None = None) -> None:
        program = program or find_gnubg()
        self._timeout = timeout
        self._home = tempfile.TemporaryDirectory(prefix="barpoint-gnubg-")
        self._replies_due = 0
        try:
            with interrupts_deferred():
                self._child = start_child(program, FLAGS, clean_environment(self._home.name))
        except (pexpect.ExceptionPexpect, OSError) as error:
            self._home.cleanup()
            raise Failure(Fault.CRASH, f"cannot start {program}: {error}") from error
        self._setup = [*self._child.greeting, "set confirm new off", "set confirm default no", *setup]
        self._banner: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return int(self._child.process.pid)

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
        output, process = b"", self._child.process
        try:
            while self._replies_due:
                process.expect_exact(self._child.end_of_reply, timeout=max(deadline - time.monotonic(), 0.1))
                output += process.before
                self._replies_due -= 1
        except pexpect.TIMEOUT as error:
            raise Failure(Fault.TIMEOUT, f"gnubg gave no answer within {timeout or self._timeout:g} seconds") from error
        except (pexpect.EOF, OSError) as error:
            raise Failure(Fault.CRASH, "gnubg exited unexpectedly") from error
        return output.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")

    def close(self) -> None:
        with suppress(OSError, pexpect.ExceptionPexpect):
            self._child.kill()
        self._home.cleanup()

    def _started(self) -> str:
        if self._banner is None:
            self._write(self._setup)
            self._replies_due += self._child.extra_replies
            self._banner = self.receive(min(_START_SECONDS, 5 * self._timeout))
        return self._banner

    def _write(self, commands: Sequence[str]) -> None:
        try:
            self._child.send(commands)
        except OSError as error:
            raise Failure(Fault.CRASH, "gnubg exited unexpectedly") from error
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

    def ask(self, requests: Sequence[Sequence[str]]) -> list[str | Failure]:
        """A request that loses its process is tried once more, in a new one."""
        replies: dict[int, str | Failure] = {}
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
            except Failure:
                replies[request] = self._retry(slot, requests[request])
            idle.append(slot)
        return [replies[request] for request in range(len(requests))]

    def close(self) -> None:
        for process in self._processes:
            process.close()

    def _retry(self, slot: int, request: Sequence[str]) -> str | Failure:
        self._restart(slot)
        try:
            return self._processes[slot].ask(*request)
        except Failure as failure:
            self._restart(slot)
            return failure

    def _restart(self, slot: int) -> None:
        self._processes[slot].close()
        self._processes[slot] = Gnubg(self._setup, self._timeout)
        self.restarts += 1
