"""What every form of report has in common: it takes results as they come, and keeps none of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.protocol.saving import Output, failure_explained
from barpoint.protocol.spool import Spool

_Piece = TypeVar("_Piece")


class Writer:
    """Passes over whatever a subclass has no use for."""

    def add_match(self, report: MatchReport) -> None: ...

    def begin_list(self, report: ListReport) -> None: ...

    def add_answers(self, report: ListReport, answers: Sequence[Answer]) -> None: ...

    def end_list(self, report: ListReport) -> None: ...

    def finish(self, is_complete: bool) -> None:
        """Only this may fail for want of a place to write."""


class Printer(Writer):
    def __init__(self, print_text: Callable[[str], None]) -> None:
        self._print = print_text


class FileWriter(Writer, Generic[_Piece]):
    """The file's pieces wait outside memory until the end."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._pieces: Spool[_Piece] = Spool()
        self._is_empty = True

    def finish(self, is_complete: bool) -> None:
        if self._is_empty:
            return
        if not is_complete:
            self._output.refuse_replacing("the analysis was not finished")
        with failure_explained(self._output.path):
            pieces = iter(self._pieces)
        self._save(pieces)

    def _add(self, piece: _Piece) -> None:
        self._is_empty = False
        self._pieces.add(piece)

    def _save(self, pieces: Iterator[_Piece]) -> None:
        raise NotImplementedError

    def _write_text(self, texts: Iterable[str]) -> None:
        self._output.write(text.encode(errors="replace") for text in texts)
