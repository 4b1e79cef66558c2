"""Lines from a stream, bounded in length and handed over as soon as they are there."""

import codecs
import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

LONGEST_LINE = 4096
TOO_LONG = f"the line is longer than {LONGEST_LINE} characters"

_READ_SIZE = 1 << 16
_BYTES_THAT_TELL_ENCODINGS = 4


def waiting_lines(stream: BinaryIO | io.BufferedIOBase) -> Iterator[list[str | None]]:
    """Yields the complete lines that have arrived, never waiting for more. An oversized line is None."""
    return lines_of(waiting_chunks(stream))


def waiting_chunks(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: stream.read1(_READ_SIZE), b"")  # type: ignore[union-attr]


def lines_of(chunks: Iterator[bytes]) -> Iterator[list[str | None]]:
    unfinished, after_return = "", False
    for received in _text_of(chunks):
        # gnubg ends its lines with a NUL.
        if not (chunk := received.replace("\0", "")):
            continue
        rest = chunk.removeprefix("\n") if after_return else chunk
        after_return = chunk.endswith("\r")
        *lines, unfinished = (unfinished + rest.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
        unfinished = unfinished[: LONGEST_LINE + 1]
        if lines:
            yield [_trimmed(line) for line in lines]
    if unfinished:
        yield [_trimmed(unfinished)]


def each_line(stream: BinaryIO | io.BufferedIOBase) -> Iterator[str | None]:
    for lines in waiting_lines(stream):
        yield from lines


def _text_of(chunks: Iterator[bytes]) -> Iterator[str]:
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _BYTES_THAT_TELL_ENCODINGS or head.endswith((b"\n", b"\r")):
            break
    # This tells UTF-8 from UTF-16 by the first bytes alone, which is all that a stream has to show.
    yield from codecs.iterdecode(chain([head], chunks), json.detect_encoding(head), errors="replace")


def _trimmed(line: str) -> str | None:
    return line.lstrip("\ufeff").strip() if len(line) <= LONGEST_LINE else None
