"""The one writer of users' files. It checks before the work starts, and a write happens whole or not at all."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.replacing import replacing

from . import written
from .file_system import identity_of, is_locked, try_creating_beside, unused_name_like, why_windows_forbids

# As a file's name, this is stdin or stdout.
STANDARD_STREAM = Path("-")

_HEAD_BYTES = 1 << 16
_BINARY_SUFFIXES = ".bgf .bmp .doc .docx .gif .gz .jpeg .jpg .ods .pdf .png .tif .tiff .webp .xg .xgp .xls .xlsx .zip"


@dataclass(frozen=True)
class Output:
    """A file to be written. Unless forced, it replaces only an empty file, or an unchanged one of its own kind."""

    path: Path
    is_earlier: Callable[[Path], bool] | None = None  # without this, nothing counts as its own kind
    force: bool = False
    continues: bool = False  # the earlier file's work is carried on in this one, so it need not be unchanged

    def check(self, inputs: Iterable[Path] = ()) -> "Output":
        """Raises InputError unless `write` may go ahead. Even force does not replace one of the `inputs`."""
        if self.path == STANDARD_STREAM:
            return self
        path = self.path
        if sys.platform == "win32" and (reason := why_windows_forbids(path.name)):
            raise InputError(f"cannot write {path}: on Windows, {reason}")
        if os.path.islink(target := Path(os.path.realpath(path))):
            raise InputError(f"{path} is a loop of symbolic links")
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file")
        if self._is_stream:
            return self
        try:
            try_creating_beside(target)
        except OSError as error:
            raise InputError(f"cannot write in the folder {path.parent}: {error.strerror}") from error
        if not path.exists():
            return self
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"{path} is being read, so it cannot be written as well")
        if not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only")
        if is_locked(target):
            raise InputError(f"{path} is open in another program; close it there, or choose another name")
        if not self.force and path.stat().st_size and (reason := self._reason_to_keep()):
            raise InputError(f"{path} exists and {reason}; choose another name, or give --force to replace it")
        return self

    def refuse_replacing(self, reason: str) -> None:
        """For unfinished work, which may be written only where nothing would be lost, even with force."""
        if self.path.is_file() and self.path.stat().st_size:
            raise BarpointError(f"{self.path} is left as it was, since {reason}")

    def _reason_to_keep(self) -> str | None:
        if not self.is_earlier:
            return "would be lost"
        if written.was_changed(self.path) and not self.continues:
            return "has been changed since barpoint wrote it"
        if not self.is_earlier(self.path):
            return "is not an earlier report of this kind"
        return (
            None if self.continues or written.is_unchanged(self.path) else "may have been changed since it was written"
        )

    def write(self, content: str | bytes | Iterable[bytes], is_final: bool = True) -> None:
        """Text is written as UTF-8, with its line endings as they are. What `is_final` is not lost to a lock."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        chunks = [data] if isinstance(data, bytes) else data
        with failure_explained(self.path):
            if self.path == STANDARD_STREAM:
                sys.stdout.buffer.writelines(chunks)
                sys.stdout.buffer.flush()
                return
            if is_final and is_locked(self.path.resolve()):
                Output(spare := unused_name_like(self.path)).write(chunks)
                raise BarpointError(f"{self.path} is now open in another program, so {spare} was written instead")
            # Something else may have taken the name while the work went on.
            self.check()
            if self._is_stream:
                with self.path.open("ab") as stream:
                    stream.writelines(chunks)
                return
            with replacing(self.path.resolve()) as file:
                file.writelines(chunks)
        written.remember(self.path)

    @property
    def _is_stream(self) -> bool:
        """A device or a pipe, such as /dev/stdout, is written to and never replaced."""
        return self.path.exists() and (not self.path.is_file() or self.path == Path("/dev/stdout"))


@contextmanager
def failure_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        return
    except OSError as error:
        raise BarpointError(f"cannot write {path}: {error.strerror or error}") from error


def check_name_fits_text(path: Path) -> None:
    if (suffix := path.suffix.lower()) in _BINARY_SUFFIXES.split():
        advice = "; `analyse --xlsx` writes a workbook" if suffix == ".xlsx" else ""
        raise InputError(f"this output is text, and {path} would not open as a {suffix} file{advice}")


def begins_with(pattern: bytes) -> Callable[[Path], bool]:
    """An `is_earlier` for files that a regular expression knows by their first bytes."""

    def matches(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(_HEAD_BYTES), re.DOTALL))

    return matches


def check_all(outputs: Sequence[Output], inputs: Sequence[Path] = ()) -> None:
    taken: set[str] = set()
    for output in outputs:
        if (name := identity_of(output.check(inputs).path)) in taken:
            raise InputError(f"two outputs would both be written to {output.path}")
        taken.add(name)


def write_all(writes: Iterable[Callable[[], object]]) -> None:
    """Tries every write, whatever becomes of the others, and then reports those that failed."""
    failures = []
    for write in writes:
        try:
            write()
        except BarpointError as error:
            failures.append(str(error))
    if failures:
        raise BarpointError("\n".join(failures))
