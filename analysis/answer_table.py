"""The columns that barpoint adds to a table of positions, for CSV, workbooks and Python alike."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.gnubg_ids import match_id, position_ids
from barpoint.protocol.ids.xgid import xgids
from barpoint.protocol.notation import write_plays
from barpoint.protocol.output.match_context import DECIMALS
from barpoint.protocol.tables.columns import RENAMED

from .lists import Answer
from .wording import advice, dice_text

_FIGURES = ("best", "equity", *Probabilities._fields, "second", "second_equity")
_CUBE_FIGURES = ("no_double", "double_take", "double_pass")
# A table that has a column of one of these names keeps its own, and gets no second one.
_PARTICULARS = ("decision", "dice", "id", "xgid", "plies", "second_plies")

Column = Sequence[object]


class AnswerColumns(NamedTuple):
    has_loss: bool = False
    has_confidence: bool = False

    @property
    def answers(self) -> tuple[str, ...]:
        return (*_FIGURES, *_CUBE_FIGURES, *["loss"] * self.has_loss, "error")

    @property
    def particulars(self) -> tuple[str, ...]:
        return (*_PARTICULARS, *["confidence"] * self.has_confidence)

    def cells(self, answers: Sequence[Answer]) -> Iterator[Sequence[object]]:
        """A row for each answer, under `answers` and then `particulars`. An empty cell is None."""
        names = (*self.answers, *self.particulars)
        columns = _columns([(answer, answer.hint) for answer in answers if answer.hint])
        answered = zip(*(columns[name] for name in names), strict=True)
        for answer in answers:
            yield next(answered) if answer.hint else [answer.error if name == "error" else None for name in names]


def free_name(name: str, taken: Collection[object]) -> str:
    """For one of barpoint's answers, beside a table's own columns."""
    if name not in taken:
        return name
    names = (f"{RENAMED}{name}" + (f"_{number}" if number > 1 else "") for number in count(1))
    return next(each for each in names if each not in taken)


def numbered(headings: Sequence[object]) -> list[tuple[object, int]]:
    """A table may use a heading twice."""
    counters: defaultdict[object, Iterator[int]] = defaultdict(lambda: count(1))
    return [(heading, next(counters[heading])) for heading in headings]


def _columns(answered: Sequence[tuple[Answer, Hint]]) -> dict[str, Column]:
    hints = [hint for _, hint in answered]
    positions = [hint.position for hint in hints]
    plays = [() if hint.resignation else hint.plays for hint in hints]
    cubes = [None if hint.resignation else hint.cube for hint in hints]
    seconds = [_second_play(listed, answer.named) for listed, (answer, _) in zip(plays, answered, strict=True)]
    best = _moves([listed[0] if listed else None for listed in plays])
    chances = np.reshape([hint.probabilities for hint in hints], (-1, len(Probabilities._fields)))
    boards = position_ids(stack_boards(position.board for position in positions))
    return {
        "best": [move or advice(hint) for move, hint in zip(best, hints, strict=True)],
        "equity": _rounded([hint.equity for hint in hints]),
        **dict(zip(Probabilities._fields, chances.round(DECIMALS).T.tolist(), strict=True)),
        "second": _moves(seconds),
        "second_equity": _rounded([play and play.equity for play in seconds]),
        **{name: _rounded([cube and getattr(cube, name) for cube in cubes]) for name in _CUBE_FIGURES},
        "loss": _rounded([answer.loss for answer, _ in answered]),
        "error": [answer.error for answer, _ in answered],
        "decision": [str(hint.decision) for hint in hints],
        "dice": [dice_text(hint.position) or None for hint in hints],
        "id": [f"{board}:{match_id(position)}" for board, position in zip(boards, positions, strict=True)],
        "xgid": xgids(positions),
        "plies": [hint.plies for hint in hints],
        "second_plies": [play and play.plies for play in seconds],
        "confidence": _rounded([hint.confidence for hint in hints]),
    }


def _second_play(plays: Sequence[RankedPlay], named: Sequence[bytes]) -> RankedPlay | None:
    """A named play is searched however bad it is, and so ranks above better ones that were dropped on the way."""
    if len(plays) < 2:
        return None
    return max(plays[1 : len(named) + 2], key=lambda play: play.equity) if plays[1].board in named else plays[1]


def _moves(plays: Sequence[RankedPlay | None]) -> list[str | None]:
    return [move or None for move in write_plays(np.array([play.path if play else 0 for play in plays], np.uint64))]


def _rounded(figures: Sequence[object]) -> Column:
    numbers = np.array(figures, float).round(DECIMALS)
    return np.where(np.isnan(numbers), np.array(None), numbers).tolist()
