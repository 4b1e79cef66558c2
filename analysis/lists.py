"""Answers a list or a table of positions a batch at a time, so that its length does not matter."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from barpoint.engine.batches import TASK_SECONDS, position_batches
from barpoint.engine.engine import Engine
from barpoint.engine.errors import InputError
from barpoint.engine.hints import Hint
from barpoint.engine.queries import Listing, Query, answer_together
from barpoint.engine.rules.position import Position
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import INLINE, Pool
from barpoint.protocol.ids.rows import Row, in_batches
from barpoint.protocol.position_list import PositionList

from .played import Played, read_played
from .stored_analysis import Notes, position_notes

_NO_POSITION = Position()


class Answer(NamedTuple):
    """A row whose `played` cannot be read has an error beside its hint. A blank row has neither."""

    line: int
    cells: Sequence[object]
    hint: Hint | None = None
    named: Sequence[bytes] = ()  # the play that was made, as in `RankedPlay.board`
    loss: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class ListReport:
    file: str
    listing: Listing
    listed: PositionList

    def notes_on(self, line: int) -> Notes:
        return position_notes(game) if (game := self.listed.saved.get(line)) else Notes()


class _Found(NamedTuple):
    hint: Hint
    named: Sequence[bytes]
    loss: float | None
    error: str | None


def answer_list(report: ListReport, engine: Engine, pool: Pool = INLINE) -> Iterator[list[Answer]]:
    for answers in answer_rows(engine, report.listing, report.listed.rows(), pool):
        for answer in answers:
            if answer.error:
                report.listed.refuse(answer.line, answer.error)
        yield answers


def answer_rows(
    engine: Engine, listing: Listing, rows: Iterable[Row], pool: Pool = INLINE, seconds: float = TASK_SECONDS
) -> Iterator[list[Answer]]:
    """An answer for each row, in order, some `seconds` of work at a time."""
    # The users' own cells stay here, and only the questions travel to the workers.
    waiting: deque[list[Row]] = deque()

    def tasks() -> Iterator[Callable[[], list[_Found]]]:
        for batch in in_batches(rows):
            positions = [row.position if isinstance(row.position, Position) else _NO_POSITION for row in batch]
            for part in position_batches(positions, seconds, listing.effort.cost):
                waiting.append(batch[part])
                asked = [(position, played) for _, _, position, played in batch[part] if isinstance(position, Position)]
                yield partial(_answer, engine, listing, asked)

    for found in map(iter, results_in_order(pool, tasks())):
        yield [
            Answer(line, cells, *next(found))
            if isinstance(position, Position)
            else Answer(line, cells, error=str(position) if position else None)
            for line, cells, position, _ in waiting.popleft()
        ]


def _answer(engine: Engine, listing: Listing, asked: Sequence[tuple[Position, str]]) -> list[_Found]:
    positions = [position for position, _ in asked]
    choices = read_played(positions, [played for _, played in asked])
    named = [(each.board,) if isinstance(each, Played) and each.board else () for each in choices]
    # Naming a play changes the settings, and a row's answer must not depend on the others.
    plain = [row for row, boards in enumerate(named) if not boards]
    hints = dict(zip(plain, Query([positions[row] for row in plain], listing).answer(engine), strict=True))
    if with_plays := {row: Query([positions[row]], listing, boards) for row, boards in enumerate(named) if boards}:
        hints |= zip(with_plays, answer_together(engine, list(with_plays.values())), strict=True)
    return [
        _Found(hints[row], (), None, str(choice))
        if isinstance(choice, InputError)
        else _Found(hints[row], named[row], choice.loss(hints[row]), None)
        for row, choice in enumerate(choices)
    ]
