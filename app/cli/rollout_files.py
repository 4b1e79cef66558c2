"""The reports that `barpoint rollout` writes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from barpoint.analysis.reviewed import MatchReport
from barpoint.analysis.rollouts.rollout import Rollout
from barpoint.app.reports.html import is_html_report, rollouts_page
from barpoint.app.reports.rollouts import is_rollout_csv, rollouts_csv, rollouts_sgf
from barpoint.app.reports.spreadsheet import BYTE_ORDER_MARK
from barpoint.engine.engine import Engine
from barpoint.engine.marks import Marks
from barpoint.protocol.saving import STANDARD_STREAM, Output, write_all


class RolloutFiles:
    def __init__(self, csv_file: Path | None, html_file: Path | None, sgf_file: Path | None, force: bool) -> None:
        self._csv = csv_file and Output(csv_file, is_rollout_csv, force)
        self._html = html_file and Output(html_file, is_html_report, force)
        # An SGF file is a match as well as a report, so none is replaced unasked.
        self._sgf = sgf_file and Output(sgf_file, force=force)
        self.outputs = [each for each in (self._csv, self._html, self._sgf) if each]

    @property
    def is_printed(self) -> bool:
        return any(output.path == STANDARD_STREAM for output in self.outputs)

    def write(self, engine: Engine, marks: Marks, rollouts: Sequence[Rollout], matches: Sequence[MatchReport]) -> None:
        """Rollouts that are not finished replace no earlier report."""

        def write(output: Output, text: Callable[[], str]) -> None:
            if not all(each.is_finished for each in rollouts):
                output.refuse_replacing("the rollout was not finished")
            output.write(text().removeprefix(BYTE_ORDER_MARK if output.path == STANDARD_STREAM else ""))

        begun = [report for each in rollouts if (report := each.report()).results] if self.outputs else []
        texts = [
            (self._csv, partial(rollouts_csv, begun)),
            (self._html, partial(rollouts_page, engine, begun, marks)),
            (self._sgf, partial(rollouts_sgf, begun, matches)),
        ]
        write_all(partial(write, output, text) for output, text in texts if output and begun)
