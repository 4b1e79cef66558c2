"""Analysis as SGF, with a file for each match."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from barpoint.analysis.annotation import analysed_sgf
from barpoint.analysis.reviewed import MatchReport
from barpoint.engine.errors import BarpointError, InputError
from barpoint.engine.rules.match import Match
from barpoint.protocol.importing import import_file
from barpoint.protocol.matchfiles.replay import Replayed
from barpoint.protocol.matchfiles.sgf_writer import source_of
from barpoint.protocol.saving import Output

from .writer import Writer


class SgfFiles(Writer):
    """Each match must be added in its turn."""

    def __init__(self, target: Path, matches: Sequence[tuple[Path, Match]], force: bool) -> None:
        """`target` is a folder, which this makes if need be, or the name of one .sgf file."""
        if not matches:
            raise InputError("--sgf writes matches, and there is none in these files")
        if target.suffix.lower() == ".sgf" and not target.is_dir():
            if len(matches) > 1:
                raise InputError(f"there are {len(matches)} matches, so --sgf needs a folder, which {target} is not")
            paths = [target]
        elif os.path.lexists(target) and not target.is_dir():
            raise InputError(f"--sgf needs a folder, which {target} is not")
        else:
            target.mkdir(parents=True, exist_ok=True)
            paths = [target / name for name in _distinct_names([source for source, _ in matches])]
        self.outputs = [
            Output(path, partial(_is_analysis_of, match), force)
            for path, (_, match) in zip(paths, matches, strict=True)
        ]
        self._unwritten = iter(self.outputs)
        self._failures: list[str] = []

    def add_match(self, report: MatchReport) -> None:
        try:
            next(self._unwritten).write(analysed_sgf(report.match, report.verdicts, Path(report.file).name))
        except BarpointError as error:
            self._failures.append(str(error))

    def finish(self, is_complete: bool) -> None:
        if self._failures:
            raise BarpointError("\n".join(self._failures))


def _distinct_names(sources: list[Path]) -> Iterator[str]:
    taken: set[str] = set()
    for source in sources:
        names = (f"{source.stem}-{number}.sgf" if number > 1 else f"{source.stem}.sgf" for number in count(1))
        yield (name := next(name for name in names if name.casefold() not in taken))
        taken.add(name.casefold())


def _is_analysis_of(match: Match, path: Path) -> bool:
    """An SGF file is a match as well as a report, so only the same match may take its place."""

    def story(told: Match) -> list[object]:
        return [[action.board for action in game.actions if action.board] for game in told.games]

    with suppress(InputError):
        earlier = import_file(path) if source_of(path) else []
        return [story(each.match) for each in earlier if isinstance(each, Replayed)] == [story(match)]
    return False
