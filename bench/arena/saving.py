"""Saves the games of an automated match."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details, Match
from barpoint.protocol import written
from barpoint.protocol.matchfiles.mat_writer import write_mat
from barpoint.protocol.saving import STANDARD_STREAM, Output, begins_with, write_all

from .runner import Contest, completed
from .settings import MatchSettings

_EVENT = "barpoint match, seed "
_is_saved_match = begins_with(rb'; \[Event "%b' % _EVENT.encode())


class SavedContests:
    """A .mat file holds one money session or one match, so several matches get numbered files."""

    def __init__(self, path: Path, settings: MatchSettings, force: bool, resumed: bool) -> None:
        """A run that is `resumed` may replace what it saved before, unless that has been changed."""
        self._path, self._length, self._force = path, settings.length, force
        self._digits = (
            len(str(settings.games)) if settings.length and settings.games > 1 and path != STANDARD_STREAM else 0
        )
        self._event = f"{_EVENT}{settings.seed}"
        self._is_resumed = resumed

    def check(self, inputs: Sequence[Path]) -> None:
        if self._path.is_dir():
            raise InputError(f"{self._path} is a folder; name a file")
        self._output(1).check(inputs)
        for earlier in self._numbered_files():
            self._output_to(earlier).check(inputs)

    def save(self, contests: Sequence[Contest], names: tuple[str, str]) -> None:
        played = completed(contests)
        if not played:
            return
        groups = [[contest] for contest in played] if self._length else [played]
        outputs = [self._output(number) for number in range(1, len(groups) + 1)]
        write_all(partial(self._write, output, group, names) for output, group in zip(outputs, groups, strict=True))
        if self._force or self._is_resumed:
            # What is left of a longer run would pass for part of this one.
            for earlier in set(self._numbered_files()) - {output.path for output in outputs}:
                if _is_saved_match(earlier) and written.is_unchanged(earlier):
                    earlier.unlink()

    def _write(self, output: Output, group: list[Contest], names: tuple[str, str]) -> None:
        games = [game for contest in group for game in contest.games]
        # A reader takes the first game at 1-away for the Crawford game, unless it is told that there is none.
        start = games[0].start
        starts_post_crawford = self._length and start.score.count(self._length - 1) == 1 and not start.crawford
        record = Match(names, self._length, games, Details(event=self._event), crawford_rule=not starts_post_crawford)
        output.write(write_mat(record, [contest.seat for contest in group for _ in contest.games]))

    def _output(self, number: int) -> Output:
        path = self._path.with_stem(f"{self._path.stem}-{number:0{self._digits}}") if self._digits else self._path
        return self._output_to(path)

    def _output_to(self, path: Path) -> Output:
        is_own = begins_with(rb'; \[Event "%b"' % self._event.encode()) if self._is_resumed else None
        return Output(path, is_own, self._force)

    def _numbered_files(self) -> list[Path]:
        pattern = rf"{re.escape(self._path.stem)}-\d+{re.escape(self._path.suffix)}"
        return sorted(path for path in self._path.parent.iterdir() if self._digits and re.fullmatch(pattern, path.name))
