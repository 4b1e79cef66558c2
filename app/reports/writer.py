"""What every form of report has in common: it takes results as they come, and keeps none of them."""

from collections.abc import Callable, Sequence

from barpoint.analysis.lists import Answer, ListReport
from barpoint.analysis.reviewed import MatchReport
from barpoint.engine.errors import BarpointError
from barpoint.protocol.saving import Draft, Output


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


def check_may_be_saved(output: Output, is_complete: bool) -> None:
    if not is_complete and output.path.is_file() and output.path.stat().st_size:
        raise BarpointError(f"{output.path} is left as it was, since the analysis was not finished")


class FileWriter(Writer):
    def __init__(self, output: Output) -> None:
        self._draft = Draft(output)
        self._is_empty = True

    def finish(self, is_complete: bool) -> None:
        if self._is_empty:
            return
        check_may_be_saved(self._draft.output, is_complete)
        self._draft.save(*self._head_and_tail())

    def _add(self, text: str) -> None:
        self._is_empty = False
        self._draft.add(text)

    def _head_and_tail(self) -> tuple[str, str]:
        return "", ""
