"""Writes the shell's files. gnubg takes a script's silence for a yes; here that goes only where nothing is lost."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from barpoint.protocol import written
from barpoint.protocol.output.words import printable_lines
from barpoint.protocol.saving import Output, write_all

from .refusals import Refusal
from .session import Session

# An SGF file's comments and rollouts.
_SOMEBODYS_WORK = re.compile(rb"[\];]\s*G?C\[|X ver \d")


def write_files(session: Session, texts: dict[Path, str], is_same_kind: Callable[[Path], bool]) -> None:
    """No file is written unless all may be."""
    if Path("-") in texts:
        session.say(printable_lines(texts[Path("-")]), end="")
        return
    if existing := [path for path in texts if path.is_file() and path.stat().st_size]:
        _require_consent(session, existing, is_same_kind)
    outputs = {Output(path, force=path in existing).check(): text for path, text in texts.items()}
    write_all(partial(output.write, text) for output, text in outputs.items())
    session.files_of_match |= {written.checksum(path): True for path in texts if path.is_file()}


def _require_consent(session: Session, existing: list[Path], is_same_kind: Callable[[Path], bool]) -> None:
    settings = session.settings
    if not settings.confirm_save:
        return
    at_risk = {path: reason for path in existing if (reason := _reason_to_keep(session, path, is_same_kind))}
    if not session.terminal.interactive and settings.default_answer is None:
        for path, reason in at_risk.items():
            raise Refusal(f"{path} {reason}; choose another name, or `set confirm save off'.")
    if not all(session.confirms(f'File "{path}" exists. Overwrite?') for path in at_risk or existing[:1]):
        raise Refusal("Nothing has been written.")


def _reason_to_keep(session: Session, path: Path, is_same_kind: Callable[[Path], bool]) -> str | None:
    if not is_same_kind(path):
        return "is another kind of file"
    if (is_whole := session.files_of_match.get(written.checksum(path))) is not None:
        return None if is_whole else "holds more than could be loaded"
    if written.was_changed(path):
        return "has been changed since barpoint wrote it"
    return "holds comments or rollouts" if _SOMEBODYS_WORK.search(path.read_bytes()) else None
