"""Standard output and error, for a command that has files to finish whether or not anyone still listens."""

import os
import re
import sys
from typing import TextIO

from tqdm import tqdm

from barpoint.protocol.output.words import printable


class Console:
    def __init__(self, has_files_to_write: bool) -> None:
        self._carries_on = has_files_to_write
        self._failure: OSError | None = None

    def print(self, text: str) -> None:
        if failure := _write(sys.stdout, _for_terminal(text) if sys.stdout and sys.stdout.isatty() else text):
            if not self._carries_on:
                raise failure
            self._failure = failure

    def print_aside(self, text: str) -> None:
        """For what would be printed if stdout were not taken by a file's content."""
        _write(sys.stderr, text)

    def warn(self, *lines: str) -> None:
        _write(sys.stderr, "".join(f"{printable(line)}\n" for line in lines))

    def raise_any_failure(self) -> None:
        """A reader that has seen enough is no failure, but a full disk is."""
        if self._failure and not isinstance(self._failure, BrokenPipeError):
            raise self._failure


def _for_terminal(text: str) -> str:
    """A table's cells come back as they were, control codes and all."""
    return re.sub(r"[^\t\n]+", lambda run: printable(run[0]), text)


def _write(stream: TextIO | None, text: str) -> OSError | None:
    if stream is None or not text:
        return None
    try:
        with tqdm.external_write_mode(stream, nolock=True):
            stream.write(text)
            stream.flush()
    except OSError as error:
        # What is left in the stream's buffer would fail again, at the latest when Python exits.
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        return error
    return None
