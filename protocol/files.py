"""Reads users' files as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from barpoint.engine.errors import InputError

LARGEST_FILE = 10_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE // 10**6} MB")
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not a text file; export it as .mat, .txt or .sgf")
    return str(text)
