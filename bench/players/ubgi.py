"""Any program that speaks the Universal Backgammon Interface, v0.2 or v0.1, as a player."""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import IO

import psutil

from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.ids.gnubg_ids import position_id
from barpoint.protocol.ids.xgid import xgid

from .failures import Failure, Fault
from .interrupts import interrupts_deferred
from .outside import OutsidePlayer, Replies, read_answer

_LEAST_START_SECONDS, _QUIT_SECONDS = 20, 0.2
_CUBE_WORDS = {
    "double": Act.DOUBLE,
    "nodouble": Act.ROLL,
    "take": Act.TAKE,
    "beaver": Act.TAKE,
    "pass": Act.PASS,
    "drop": Act.PASS,
}


class UbgiPlayer(OutsidePlayer):
    def __init__(self, command: str, plies: int | None, cubeful: bool, timeout: float) -> None:
        """`plies` is set if the engine has a key for it, and is None after the start if it has not."""
        super().__init__(command, timeout)
        self.plies = plies
        self._command, self._cubeful = command, cubeful
        self._process: subprocess.Popen[bytes] | None = None

    def _connect(self) -> None:
        self._launch()
        deadline = time.monotonic() + max(self._timeout, _LEAST_START_SECONDS)
        greeting = self._exchange(["ubgi"], "ubgiok", deadline)
        names = [line.removeprefix("id name ") for line in greeting if line.startswith("id name ")]
        if names and self.name == self._command:
            self.name = "".join(filter(str.isprintable, names[0].strip()))[:60]
        declared = {word for line in greeting if line.startswith(("key ", "option ")) for word in line.split()[1:3]}
        self._is_old = any(line.startswith(("option ", "proto 0.1")) for line in greeting) and not any(
            line.startswith(("key ", "proto 0.2")) for line in greeting
        )
        variant, depth = ("Variant", "Ply") if self._is_old else ("game.variant", "engine.ply")
        self.plies = self.plies if depth in declared else None
        values: dict[str, object] = {variant: "backgammon"} if variant in declared else {}
        if self.plies is not None:
            # UBGI counts the bare network as one ply.
            values[depth] = self.plies + 1
        form = "setoption name {} value {}" if self._is_old else "set {} {}"
        commands = [*(form.format(*each) for each in values.items()), "newgame", "isready"]
        for line in self._exchange(commands, "readyok", deadline):
            if line.startswith("error"):
                raise Failure(Fault.ILLEGAL, f"{self.name} refused its settings {values}: {line[:200]!r}")

    def check_cube(self) -> None:
        """UBGI leaves it optional, and without it the engine would forfeit every game."""
        question = "go role cube" if self._is_old else "go cube"
        try:
            deadline = time.monotonic() + max(self._timeout, _LEAST_START_SECONDS)
            replies = self._exchange([f"position xgid {xgid(Position())}", question, "isready"], "readyok", deadline)
        except (OSError, EOFError):
            replies = []
        # An answer may still be on its way, and must not be taken for the next one.
        self.stop()
        if refusal := next((line for line in replies if line.startswith("error")), None):
            raise InputError(f"{self.name} cannot play with the cube, as --cube and --length need: {refusal[:200]!r}")

    def _launch(self) -> None:
        self._process, self._complaints = None, deque[bytes](maxlen=1)
        try:
            with interrupts_deferred():
                self._process = _started(self._command)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise Failure(Fault.CRASH, f"cannot start {self._command}: {reason}") from error
        assert self._process.stdout
        self._replies = Replies(self._process.stdout)
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr], daemon=True)
        self._listener.start()

    def _listen(self, errors: IO[bytes]) -> None:
        with errors:
            self._complaints.extend(filter(bytes.strip, iter(lambda: errors.readline(200), b"")))

    def _last_words(self) -> str:
        self._listener.join(_QUIT_SECONDS)
        return "".join(repr(line.decode(errors="replace").strip()) for line in list(self._complaints))

    def _disconnect(self) -> None:
        if not (process := self._process):
            return
        self._replies.discard()
        family = []
        with suppress(psutil.Error):
            # A script that starts the engine would otherwise leave it behind.
            family = psutil.Process(process.pid).children(recursive=True)
        try:
            assert process.stdin
            with suppress(OSError, subprocess.TimeoutExpired):
                with process.stdin:
                    process.stdin.write(b"quit\n")
                process.wait(_QUIT_SECONDS)
        finally:
            process.kill()
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
            process.wait()

    def _ask(self, position: Position, deadline: float) -> Action:
        # Only an XGID carries the cube and the score, and only the Position ID is known to every engine.
        commands = [
            f"position xgid {xgid(position)}" if self._cubeful else f"position gnubgid {position_id(position.board)}"
        ]
        commands += ["dice {} {}".format(*position.dice)] if position.dice else []
        role, expected = ("chequer", "bestmove") if position.dice else ("cube", "bestcube")
        self._send([*commands, f"go role {role}" if self._is_old else f"go {role}"])
        while not (line := self._replies.next(deadline)).startswith(("best", "error")):
            pass
        word, _, answer = line.partition(" ")
        if word != expected:
            raise InputError(repr(line[:200]))
        answer = answer.strip()
        return read_answer(position, "" if position.dice and answer == "pass" else answer, _CUBE_WORDS)

    def _exchange(self, commands: list[str], last_reply: str, deadline: float) -> list[str]:
        self._send(commands)
        return list(deque(iter(lambda: self._replies.next(deadline), last_reply), maxlen=1000))

    def _send(self, commands: list[str]) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write("".join(f"{command}\n" for command in commands).encode())
        self._process.stdin.flush()


def _started(command: str) -> "subprocess.Popen[bytes]":
    """In a group or a session of its own, the engine is spared our Ctrl-C."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        # Windows splits a command line itself.
        apart = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=apart)
    arguments = list(map(os.path.expanduser, shlex.split(command)))
    return subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
