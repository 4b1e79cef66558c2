"""Reads users' files, within limits."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from barpoint.engine.errors import InputError
from barpoint.protocol.lines import MOST_LINES

LARGEST_FILE = 10_000_000
LARGEST_TABLE = 200_000_000

_HEAD_BYTES, _LINES_SAMPLED = 1 << 16, 10_000
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class NothingFound(InputError):
    """The file is of no kind that barpoint reads."""


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_bytes(path: Path) -> bytes:
    with opened(path) as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE // 10**6} MB")
    return content


@contextmanager
def decoded_lines(file: IO[bytes], encoding: str | None = None) -> Iterator[Iterator[str]]:
    """The lines of a file that is too large to decode at once."""
    file.seek(0)
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    sample = head if b"\0" in head else b"".join(islice((line for line in file if not line.isascii()), _LINES_SAMPLED))
    encoding = encoding or _likeliest_encoding(sample)
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            yield chain([text.readline().removeprefix("\ufeff")], text)
    except UnicodeError as error:
        raise InputError(f"it is not text in the encoding {encoding}") from error


def decode(content: bytes, encoding: str | None = None) -> str:
    encoding = encoding or _likeliest_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"it is not text in the encoding {encoding}") from error
    if "\0" in text:
        raise NothingFound("it is not a text file, nor one of XG's or BGBlitz's")
    return text.removeprefix("\ufeff")


def _likeliest_encoding(content: bytes) -> str:
    if b"\0" in content:
        guesses = from_bytes(content, cp_isolation=["utf_16", "utf_16_le", "utf_16_be"], threshold=1)
    else:
        # The lines of moves are the same in all of these, and would drown out the few with names.
        names = b"\n".join(line for line in content.split(b"\n", MOST_LINES) if not line.isascii())
        guesses = from_bytes(names, cp_isolation=["utf_8", "cp1252", "cp1251", "cp932", "latin_1"], threshold=1)
    # Bytes are hardly ever valid UTF-8 by chance, however well they read as something else.
    valid = [encoding for guess in guesses for encoding in guess.could_be_from_charset]
    return "utf_8" if "utf_8" in valid else next(iter(valid), "latin_1")


def unpack(packed: bytes, most_bytes: int) -> bytes:
    """Raises zlib.error if the stream is damaged or cut short."""
    stream = zlib.decompressobj(_ZLIB_OR_GZIP)
    content = stream.decompress(packed, most_bytes + 1)
    if len(content) > most_bytes:
        raise InputError(f"it unpacks to more than the limit of {most_bytes // 10**6} MB")
    if not stream.eof:
        raise zlib.error("the stream is cut short")
    return content
