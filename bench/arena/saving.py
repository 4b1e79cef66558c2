"""Saves the games of an automated match."""

import hashlib
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details, Match
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.saving import STANDARD_STREAM, Output, write_all

from .runner import Contest, completed
from .settings import MatchSettings

_CHECKSUM_DIGITS = 16


class SavedContests:
    """A .mat file holds one money session or one match, so several matches get numbered files."""

    def __init__(self, path: Path, settings: MatchSettings, force: bool, own: Collection[str] = ()) -> None:
        """`own` has the checksums of what this run saved before it was resumed, which it may replace."""
        self._path, self._length, self._force, self._own = path, settings.length, force, set(own)
        self._event = f"barpoint match, seed {settings.seed}"
        self._digits = (
            len(str(settings.games)) if settings.length and settings.games > 1 and path != STANDARD_STREAM else 0
        )
        # A run that is made longer keeps its names, or its matches would be there twice.
        own_numbers = [file.stem.rpartition("-")[2] for file in self._numbered_files() if self._is_own(file)]
        self._digits = min(map(len, own_numbers), default=self._digits)

    def check(self, inputs: Sequence[Path]) -> None:
        if self._path.is_dir():
            raise InputError(f"{self._path} is a folder; name a file")
        for path in [self._path_of(1), *self._numbered_files()]:
            self._output(path).check(inputs)

    def save(
        self, contests: Sequence[Contest], names: tuple[str, str], note_own: Callable[[list[str]], None] | None = None
    ) -> list[Path]:
        """Returns the other files with names like these. `note_own` gets the checksums before anything is written."""
        played = completed(contests)
        groups = [[contest] for contest in played] if self._length else [played] * bool(played)
        files = {self._path_of(number): self._content(group, names) for number, group in enumerate(groups, 1)}
        if note_own:
            note_own(sorted({*self._own, *map(_checksum, files.values())}))
        write_all(partial(self._output(path).write, content) for path, content in files.items())
        return [path for path in self._numbered_files() if path not in files] if files else []

    def _content(self, group: list[Contest], names: tuple[str, str]) -> bytes:
        games = [game for contest in group for game in contest.games]
        # A reader takes the first game at 1-away for the Crawford game, unless it is told that there is none.
        start = games[0].start
        starts_post_crawford = self._length and start.score.count(self._length - 1) == 1 and not start.crawford
        record = Match(names, self._length, games, Details(event=self._event), crawford_rule=not starts_post_crawford)
        return write_mat(record, [contest.seat for contest in group for _ in contest.games]).encode(errors="replace")

    def _path_of(self, number: int) -> Path:
        return self._path.with_stem(f"{self._path.stem}-{number:0{self._digits}}") if self._digits else self._path

    def _output(self, path: Path) -> Output:
        return Output(path, self._is_own if self._own else None, self._force)

    def _is_own(self, path: Path) -> bool:
        return bool(self._own) and path.is_file() and _checksum(path.read_bytes()) in self._own

    def _numbered_files(self) -> list[Path]:
        if not self._digits or not self._path.parent.is_dir():
            return []
        pattern = rf"{re.escape(self._path.stem)}-\d+{re.escape(self._path.suffix)}"
        return sorted(path for path in self._path.parent.iterdir() if re.fullmatch(pattern, path.name))


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_CHECKSUM_DIGITS]
