"""Writes the shell's files. gnubg takes a script's silence for a yes; here that goes only where nothing is lost."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from barpoint.engine.rules.game import GameRecord
from barpoint.protocol import written
from barpoint.protocol.output.words import printable_lines
from barpoint.protocol.saving import STANDARD_STREAM, Output, check_name_fits_text, write_all

from .contents import Contents
from .refusals import Refusal
from .session import Session

# An SGF file's comments and rollouts.
_SOMEBODYS_WORK = re.compile(rb"[\];]\s*G?C\[|X ver \d")


def write_files(
    session: Session, texts: dict[Path, str], is_same_kind: Callable[[Path], bool], games: Sequence[GameRecord] = ()
) -> None:
    """`games` are those that the text holds for a program to read. No file is written unless all may be."""
    if STANDARD_STREAM in texts:
        session.say(printable_lines(texts[STANDARD_STREAM]), end="")
        return
    for path in texts:
        check_name_fits_text(path)
    contents = Contents.of(games)
    existing = [path for path in texts if path.is_file() and path.stat().st_size]
    if existing and session.settings.confirm_save:
        _require_consent(session, {path: _reason_to_keep(session, path, is_same_kind, contents) for path in existing})
    # A wrapper saves each new game over the last, but a file that was loaded is the user's record.
    were_loaded = any(session.files_of_match.get(written.checksum(path), Contents(0)).moves for path in existing)
    kept = contents if were_loaded else Contents(contents.games)
    outputs = {Output(path, force=path in existing).check(): text for path, text in texts.items()}
    write_all(partial(output.write, text) for output, text in outputs.items())
    session.files_of_match |= {written.checksum(path): kept for path in texts if path.is_file()}


def _require_consent(session: Session, reasons: dict[Path, str | None]) -> None:
    at_risk = [path for path, reason in reasons.items() if reason]
    if at_risk and not session.terminal.interactive and session.settings.default_answer is None:
        raise Refusal(f"{at_risk[0]} {reasons[at_risk[0]]}; choose another name, or `set confirm save off'.")
    if not all(session.confirms(f'File "{path}" exists. Overwrite?') for path in at_risk or list(reasons)[:1]):
        raise Refusal("Nothing has been written.")


def _reason_to_keep(
    session: Session, path: Path, is_same_kind: Callable[[Path], bool], contents: Contents
) -> str | None:
    if not is_same_kind(path):
        return "is another kind of file"
    if (held := session.files_of_match.get(written.checksum(path))) is not None:
        return None if contents.include(held) else "holds more than would be written to it"
    if written.was_changed(path):
        return "has been changed since barpoint wrote it"
    return "holds comments or rollouts" if _SOMEBODYS_WORK.search(path.read_bytes()) else None
