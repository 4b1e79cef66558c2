"""What all engines that are spoken to in lines have in common: time limits, restarts and the reading of plays."""

import queue
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.workers.waiting import WAKING_SECONDS
from barpoint.protocol.ids.gnubg_ids import gnubg_id
from barpoint.protocol.notation import find_play

from .failures import MOST_FAILURES_IN_A_ROW, Failure, Fault

_LONGEST_LINE, _LINES_AHEAD = 1 << 16, 256


class Replies:
    """An engine's lines, read by a thread, since nothing else puts a time limit on a pipe on every platform."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._lines: queue.Queue[bytes] = queue.Queue(_LINES_AHEAD)
        self._wanted = True
        threading.Thread(target=self._read, args=[stream], daemon=True).start()

    def next(self, deadline: float) -> str:
        """Raises TimeoutError, or EOFError once the engine has gone."""
        line = None
        while line is None:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            with suppress(queue.Empty):
                line = self._lines.get(timeout=min(left, WAKING_SECONDS))
        if not line:
            raise EOFError
        return line.decode(errors="replace").strip("\0\ufeff \t\r\n")

    def discard(self) -> None:
        self._wanted = False
        with suppress(queue.Empty):
            while True:
                self._lines.get_nowait()

    def _read(self, stream: IO[bytes]) -> None:
        with suppress(OSError), stream:
            while self._wanted and (line := stream.readline(_LONGEST_LINE)):
                self._lines.put(line)
        self._lines.put(b"")


class OutsidePlayer(ABC):
    """After any failure it starts afresh, so that a late or stray line is never taken for the next answer."""

    def __init__(self, name: str, timeout: float) -> None:
        self.name = name
        self._timeout = timeout
        self._running = False
        self._failures_in_a_row = 0

    def choose(self, positions: Sequence[Position]) -> list[Action | Failure]:
        choices: list[Action | Failure] = []
        for position in positions:
            hopeless = choices and self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW
            choices.append(choices[-1] if hopeless else self._choice(position))
        return choices

    def start(self) -> None:
        self._running = True
        try:
            self._connect()
        except (OSError, EOFError) as error:
            raise self._failure(error, "on starting") from error

    def stop(self) -> None:
        if self._running:
            self._disconnect()
        self._running = False

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _disconnect(self) -> None:
        """This is called also after a `_connect` that failed."""

    @abstractmethod
    def _ask(self, position: Position, deadline: float) -> Action:
        """Raises InputError for an answer that cannot be used."""

    def _last_words(self) -> str:
        return ""

    def _choice(self, position: Position) -> Action | Failure:
        try:
            if not self._running:
                self.start()
            action = self._ask(position, time.monotonic() + self._timeout)
        except Failure as failure:
            reason = failure
        except (InputError, OSError, EOFError) as error:
            reason = self._failure(error, f"at {gnubg_id(position)}")
        else:
            self._failures_in_a_row = 0
            return action
        self.stop()
        self._failures_in_a_row += 1
        return reason

    def _failure(self, error: Exception, when: str) -> Failure:
        if isinstance(error, InputError):
            return Failure(Fault.ILLEGAL, f"{self.name} gave an illegal answer {when}: {error}")
        if isinstance(error, TimeoutError):
            return Failure(Fault.TIMEOUT, f"{self.name} gave no answer in time {when}")
        detail = self._last_words() or getattr(error, "strerror", None)
        return Failure(Fault.CRASH, f"{self.name} went away {when}{f': {detail}' if detail else ''}")


def read_answer(position: Position, text: str, cube_words: dict[str, Act]) -> Action:
    if position.dice:
        return Action(position, Act.PLAY, *find_play(position.board, position.dice, text[:200]))
    possible = (Act.TAKE, Act.PASS) if position.doubled else (Act.DOUBLE, Act.ROLL)
    if (act := cube_words.get(text.lower())) is None or act not in possible:
        raise InputError(f"{text[:60]!r} does not say whether to {' or '.join(possible)}")
    return Action(position, act)
