"""The shell's input and output."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import BinaryIO, TextIO

from barpoint.engine.errors import BarpointError, InputError
from barpoint.protocol.pipe.lines import TOO_LONG, each_line

from .refusals import Complaint, Refusal


class Terminal:
    def __init__(self, source: BinaryIO, out: TextIO, errors: TextIO, interactive: bool = False) -> None:
        self.interactive = interactive
        self._source, self._out, self._errors = source, out, errors
        self._lines = each_line(source)

    def say(self, text: str, end: str = "\n") -> None:
        print(text, end=end, file=self._out, flush=True)

    def complain(self, text: str) -> None:
        print(text, file=self._errors, flush=True)

    def read(self, prompt: str) -> str:
        """The end of the input ends the program, wherever it comes."""
        try:
            self.say(prompt, end="")
            line = next(self._lines)
        except StopIteration:
            raise SystemExit from None
        except KeyboardInterrupt:
            # That has ended the generator.
            self._lines = each_line(self._source)
            raise
        if line is None:
            raise InputError(TOO_LONG)
        return line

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
