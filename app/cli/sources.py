"""The files and folders that `analyse` is given, read one file at a time."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from barpoint.analysis.rollouts.saved import is_saved_rollout
from barpoint.app.reports.html import is_html_report
from barpoint.app.reports.quiz import is_quiz
from barpoint.app.reports.rollouts import is_rollout_csv
from barpoint.app.reports.spreadsheet import is_csv_report, is_library_csv
from barpoint.engine.errors import InputError
from barpoint.protocol import written
from barpoint.protocol.files import NothingFound
from barpoint.protocol.importing import Content, Reading
from barpoint.protocol.matchfiles.sgf_writer import source_of
from barpoint.protocol.output.words import plural
from barpoint.protocol.position_list import PositionList

from .console import Console
from .options import import_named

# In a folder, one of these must be readable, and one of the second kind may be a list. Any other may be a match.
_MATCH_SUFFIXES = (".mat", ".sgf", ".xg", ".xgp", ".bgf", ".gam", ".pos")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", "")


class Sources:
    def __init__(self, given: Sequence[Path], reading: Reading, console: Console, as_json: bool) -> None:
        self._reading, self._console, self._as_json = reading, console, as_json
        self._named = {path for path in given if not path.is_dir()}
        self._passed_over: list[Path] = []
        self.any_refused = False
        self.files: list[Path] = []
        for path in given:
            found = [path] if path in self._named else _files_under(path)
            if not found:
                self._refuse(path, InputError("the folder holds no match and no position"))
            self.files += found
        names = {path.name for path in self.files}
        self.files = [path for path in self.files if path in self._named or not _is_our_report(path, names)]

    def __iter__(self) -> Iterator[tuple[Path, Content]]:
        for path in self.files:
            yield from ((path, content) for content in self._read(path))
        if self._passed_over:
            listed = ", ".join(map(str, self._passed_over[:5])) + (", ..." if len(self._passed_over) > 5 else "")
            self._console.warn(
                f"Passed over {plural(len(self._passed_over), 'file')} with nothing to analyse: {listed}"
            )

    def _read(self, path: Path) -> list[Content]:
        suffix = path.suffix.lower()
        is_wanted = path in self._named or suffix in _MATCH_SUFFIXES
        try:
            contents = import_named(path, self._reading)
        except InputError as error:
            if is_wanted or (suffix in _LIST_SUFFIXES and not isinstance(error, NothingFound)):
                self._refuse(path, error)
            elif suffix in _LIST_SUFFIXES:
                self._passed_over.append(path)
            return []
        if is_wanted or suffix in _LIST_SUFFIXES:
            return contents
        return [content for content in contents if not isinstance(content, PositionList)]

    def _refuse(self, path: Path, error: InputError) -> None:
        self.any_refused = True
        self._console.warn(f"Error: {error}" if str(path) in str(error) else f"Error: {path}: {error}")
        if self._as_json:
            self._console.print(json.dumps({"file": str(path), "error": str(error)}) + "\n")


def _files_under(folder: Path) -> list[Path]:
    """Without hidden files, and those by which Excel locks an open workbook."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(
        path for path in found if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def _is_our_report(path: Path, names: set[str]) -> bool:
    """An analysed SGF counts as one only beside the match that it was made from."""
    try:
        is_ours = (
            is_csv_report(path)
            or is_rollout_csv(path)
            or is_library_csv(path)
            or (path.suffix == ".xlsx" and written.is_unchanged(path))
            or is_html_report(path)
            or is_quiz(path)
            or is_saved_rollout(path)
        )
        return is_ours or source_of(path) in names - {path.name}
    except OSError:
        return False
