"""The shell's input and output."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import BinaryIO, TextIO

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.pipe.lines import TOO_LONG, waiting_lines

from .refusals import Complaint, Refusal


class Terminal:
    def __init__(self, source: BinaryIO, out: TextIO, errors: TextIO, interactive: bool = False) -> None:
        self.interactive = interactive
        self._source, self._out, self._errors = source, out, errors
        self._arrivals = waiting_lines(source)
        # The lines that come next, as far as they have arrived; or the rest of a file of commands.
        self.waiting: deque[str | None] = deque()
        self._unread = self.waiting

    def say(self, text: str, end: str = "\n") -> None:
        print(text, end=end, file=self._out, flush=True)

    def complain(self, text: str) -> None:
        print(text, file=self._errors, flush=True)

    def read(self, prompt: str) -> str:
        """The end of the input ends the program, wherever it comes."""
        try:
            self.say(prompt, end="")
            if not self._unread:
                self._unread += next(self._arrivals)
        except StopIteration:
            raise SystemExit from None
        except KeyboardInterrupt:
            # That has ended the generator.
            self._arrivals = waiting_lines(self._source)
            raise
        if (line := self._unread.popleft()) is None:
            raise InputError(TOO_LONG)
        return line

    def run_through(self, lines: Iterable[str]) -> Iterator[str]:
        """Yields the lines of a file, while those that are left count as `waiting`."""
        before, left = self.waiting, deque[str | None](lines)
        self.waiting = left
        try:
            while left:
                yield left.popleft() or ""
        finally:
            self.waiting = before

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Prints an error that is meant for the user, and carries on."""
        try:
            yield
        except Complaint as complaint:
            self.complain(str(complaint))
        except BarpointError as error:
            self.say(str(error) if isinstance(error, Refusal) else f"Error: {error}.")

    @contextmanager
    def captured(self) -> Iterator[StringIO]:
        out = self._out
        self._out = captured = StringIO()
        try:
            yield captured
        finally:
            self._out = out
