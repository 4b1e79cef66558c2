"""Answers a list of positions a batch at a time, so that its length does not matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from barpoint.engine.batches import TASK_SECONDS, position_batches
from barpoint.engine.effort import Effort
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing, Query
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool
from barpoint.protocol.ids.position_list import PositionList

from .stored_analysis import Notes, position_notes

Answers = list[tuple[int, Hint]]  # each with its line

_READ_AT_ONCE = 2048


@dataclass(frozen=True)
class ListReport:
    file: str
    effort: Effort
    listed: PositionList

    def notes_on(self, line: int) -> Notes:
        return position_notes(game) if (game := self.listed.saved.get(line)) else Notes()


def answer_list(report: ListReport, engine: Engine, cubeless: bool, pool: Pool) -> Iterator[Answers]:
    def tasks() -> Iterator[Callable[[], Answers]]:
        unread = report.listed.positions()
        while rows := list(islice(unread, _READ_AT_ONCE)):
            for part in position_batches([position for _, position in rows], TASK_SECONDS, report.effort.cost):
                yield partial(_answer, engine, report.effort, cubeless, rows[part])

    return results_in_order(pool, tasks())


def _answer(engine: Engine, effort: Effort, cubeless: bool, rows: Sequence[tuple[int, Position]]) -> Answers:
    lines, positions = zip(*rows, strict=True)
    return list(zip(lines, Query(positions, Listing.of(effort, None, cubeless)).answer(engine), strict=True))
