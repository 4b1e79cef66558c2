"""Analyses reference positions, and reads them with their answers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from barpoint.analysis.lists import answer_rows
from barpoint.analysis.review import PLAYS_KEPT, Question, verdict_on
from barpoint.analysis.stored_analysis import Notes, notes_of
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing
from barpoint.engine.verdict import Verdict
from barpoint.engine.workers.pool import INLINE, Pool
from barpoint.protocol.ids.rows import Row
from barpoint.protocol.ids.xgid import read_written

from .database import Library
from .reference_record import Reference
from .references import answer_in, reference_in, reference_row, store_answers
from .rollouts import corrected


class AnsweredReference(NamedTuple):
    number: int
    reference: Reference
    verdict: Verdict  # on the best choice
    weights: str

    @property
    def notes(self) -> Notes:
        return notes_of(self.verdict.action.position, self.reference.note, self.reference.opinions)


class ReferenceAnalyser:
    def __init__(self, library: Library, engine: Engine, effort: Effort) -> None:
        self._library, self.engine, self.effort = library, engine, effort

    def waiting(self) -> dict[int, str]:
        """The XGIDs, by number."""
        return self._positions("weights IS NULL")

    def out_of_date(self) -> dict[int, str]:
        return self._positions("weights IS NOT ? OR effort != ?", self.engine.weights.fingerprint, self.effort.name)

    def analyse(self, positions: dict[int, str], pool: Pool = INLINE) -> Iterator[int]:
        """Yields how many have been stored at each step."""
        rows = (Row(number, (), read_written(text)) for number, text in positions.items())
        for answers in answer_rows(self.engine, Listing.of(self.effort, PLAYS_KEPT), rows, pool):
            verdicts = {answer.line: _on_the_best_choice(answer.hint) for answer in answers if answer.hint}
            with self._library.writing() as database:
                store_answers(database, verdicts, self.engine.weights.fingerprint, self.effort.name)
            yield len(answers)

    def read(self, number: int) -> AnsweredReference:
        """It is analysed now if need be."""
        with self._library.reading() as database:
            row = reference_row(database, number)
            verdicts = corrected(database, [searched]) if (searched := answer_in(row)) else []
        if not verdicts:
            list(self.analyse({number: row["xgid"]}))
            return self.read(number)
        verdict = verdicts[0] if verdicts[0] is searched else _on_the_best_choice(verdicts[0].hint)
        verdict = replace(verdict, marks=self._library.marks)
        return AnsweredReference(number, reference_in(row), verdict, row["weights"])

    def _positions(self, condition: str, *values: str) -> dict[int, str]:
        with self._library.reading() as database:
            return dict(map(tuple, database.execute(f"SELECT number, xgid FROM positions WHERE {condition}", values)))


def _on_the_best_choice(hint: Hint) -> Verdict:
    return verdict_on(Question(1, 1, hint.best_action()), hint, None)
