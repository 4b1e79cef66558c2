"""What a command has to do for itself on Windows, and elsewhere leaves to the system or the shell."""

import errno
import glob
import io
import os
import re
import stat
from collections.abc import Iterator
from typing import Any, TextIO


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None


def reporting_a_closed_pipe(stream: TextIO) -> TextIO:
    """Windows calls writing to a closed pipe an invalid argument."""
    if not isinstance(stream, io.TextIOWrapper) or not stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, line_buffering=stream.line_buffering or stream.write_through)


def with_files_listed(arguments: list[str]) -> Iterator[str]:
    """click's own way would take `match[1].xg` for a pattern, and `$$` in a note for a variable."""
    for argument in arguments:
        path = os.path.expanduser(argument) if re.match(r"~(?:[\\/]|$)", argument) else argument
        # `??` alone is a mark.
        is_pattern = "*" in path or ("?" in path and path.strip("?!"))
        found = glob.glob(path.replace("[", "[[]"), recursive=True) if is_pattern else []
        yield from sorted(found) or [path]
