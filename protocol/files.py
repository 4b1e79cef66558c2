"""Reads users' files, within limits."""

import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from barpoint.engine.errors import InputError

LARGEST_FILE = 10_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "cp932", "latin_1"]
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class NothingFound(InputError):
    """The file is of no kind that barpoint reads."""


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE // 10**6} MB")
    return content


def decode(content: bytes, encoding: str | None = None) -> str:
    # The lines of moves are the same in all but UTF-16, and would drown out the few with names.
    telling = b"\n".join(line for line in content.split(b"\n", 10**5) if not line.isascii())
    if encoding is None:
        guess = from_bytes(content if b"\0" in content else telling, cp_isolation=_ENCODINGS, threshold=1).best()
        encoding = guess.encoding if guess else "latin_1"
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"it is not text in the encoding {encoding}") from error
    if "\0" in text:
        raise NothingFound("it is not a text file, nor one of XG's or BGBlitz's")
    return text.removeprefix("\ufeff")


def unpack(packed: bytes, most_bytes: int) -> bytes:
    """Raises zlib.error if the stream is damaged or cut short."""
    stream = zlib.decompressobj(_ZLIB_OR_GZIP)
    content = stream.decompress(packed, most_bytes + 1)
    if len(content) > most_bytes:
        raise InputError(f"it unpacks to more than the limit of {most_bytes // 10**6} MB")
    if not stream.eof:
        raise zlib.error("the stream is cut short")
    return content
