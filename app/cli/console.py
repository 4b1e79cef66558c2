"""Standard output and error, for a command that has files to finish whether or not anyone still listens."""

import os
import sys
from typing import TextIO

from tqdm import tqdm

from barpoint.protocol.output.words import printable


class Console:
    def __init__(self, has_files_to_write: bool) -> None:
        self._carries_on = has_files_to_write
        self._failure: OSError | None = None

    def print(self, text: str) -> None:
        if failure := _write(sys.stdout, text):
            if not self._carries_on:
                raise failure
            self._failure = failure

    def warn(self, *lines: str) -> None:
        _write(sys.stderr, "".join(f"{printable(line)}\n" for line in lines))

    def raise_any_failure(self) -> None:
        """A reader that has seen enough is no failure, but a full disk is."""
        if self._failure and not isinstance(self._failure, BrokenPipeError):
            raise self._failure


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
