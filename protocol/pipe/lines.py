"""Lines from a stream, bounded in length and handed over as soon as they are there."""

import io
from collections.abc import Iterator
from typing import BinaryIO

LONGEST_LINE = 4096
TOO_LONG = f"the line is longer than {LONGEST_LINE} bytes"

_READ_SIZE = 1 << 16
# Requests are ASCII, so with these gone UTF-16 reads the same as UTF-8. gnubg also ends its lines with a NUL.
_IGNORED_BYTES = b"\x00\xfe\xff"


def waiting_lines(stream: BinaryIO | io.BufferedIOBase) -> Iterator[list[str | None]]:
    """Yields the complete lines that have arrived, never waiting for more. An oversized line is None."""
    unfinished, after_return = b"", False
    while received := stream.read1(_READ_SIZE):  # type: ignore[union-attr]
        chunk = received.translate(None, _IGNORED_BYTES)
        if not chunk:
            continue
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        *lines, unfinished = (unfinished + rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")).split(b"\n")
        unfinished = unfinished[: LONGEST_LINE + 1]
        if lines:
            yield [_decode(line) for line in lines]
    if unfinished:
        yield [_decode(unfinished)]


def each_line(stream: BinaryIO | io.BufferedIOBase) -> Iterator[str | None]:
    for lines in waiting_lines(stream):
        yield from lines


def _decode(line: bytes) -> str | None:
    return line.decode(errors="replace").lstrip("\ufeff").strip() if len(line) <= LONGEST_LINE else None
