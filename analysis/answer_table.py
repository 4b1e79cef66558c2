"""The columns that barpoint adds to a table of positions, for CSV, workbooks and Python alike."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.engine.rules.position import stack_boards
from barpoint.protocol.ids.gnubg_ids import match_id, position_ids
from barpoint.protocol.ids.xgid import xgids
from barpoint.protocol.notation import write_play
from barpoint.protocol.output.match_context import DECIMALS
from barpoint.protocol.tables.columns import RENAMED

from .lists import Answer
from .wording import advice, dice_text

_FIGURES = (
    "best",
    "equity",
    *Probabilities._fields,
    "second",
    "second_equity",
    "no_double",
    "double_take",
    "double_pass",
)
# A table that has a column of one of these names keeps its own, and gets no second one.
_PARTICULARS = ("decision", "dice", "id", "xgid", "plies", "second_plies")


class AnswerColumns(NamedTuple):
    has_loss: bool = False
    has_confidence: bool = False

    @property
    def answers(self) -> tuple[str, ...]:
        return (*_FIGURES, *["loss"] * self.has_loss, "error")

    @property
    def particulars(self) -> tuple[str, ...]:
        return (*_PARTICULARS, *["confidence"] * self.has_confidence)

    def cells(self, answers: Sequence[Answer]) -> list[list[object]]:
        """A row for each answer, under `answers` and then `particulars`. An empty cell is None."""
        positions = [answer.hint.position for answer in answers if answer.hint]
        ids = zip(position_ids(stack_boards(position.board for position in positions)), xgids(positions), strict=True)
        rows = []
        for answer in answers:
            hint, second = answer.hint, _second_play(answer)
            row: list[object] = _figures(hint, second) if hint else [None] * len(_FIGURES)
            if self.has_loss:
                row.append(_rounded(answer.loss))
            row.append(answer.error)
            row += self._particulars(hint, second, *next(ids)) if hint else [None] * len(self.particulars)
            rows.append(row)
        return rows

    def _particulars(self, hint: Hint, second: RankedPlay | None, board: str, xgid: str) -> list[object]:
        full_id, second_plies = f"{board}:{match_id(hint.position)}", second and second.plies
        cells: list[object] = [hint.decision.value, dice_text(hint) or None, full_id, xgid, hint.plies, second_plies]
        return [*cells, _rounded(hint.confidence)] if self.has_confidence else cells


def free_name(name: str, taken: Collection[object]) -> str:
    """For one of barpoint's answers, beside a table's own columns."""
    if name not in taken:
        return name
    names = (f"{RENAMED}{name}" + (f"_{number}" if number > 1 else "") for number in count(1))
    return next(each for each in names if each not in taken)


def _second_play(answer: Answer) -> RankedPlay | None:
    """A named play is searched however bad it is, and so ranks above better ones that were dropped on the way."""
    if not answer.hint or answer.hint.resignation or len(answer.hint.plays) < 2:
        return None
    others = answer.hint.plays[1:]
    if others[0].board not in answer.named:
        return others[0]
    return max(others[: len(answer.named) + 1], key=lambda play: play.equity)


def _figures(hint: Hint, second: RankedPlay | None) -> list[object]:
    cells: list[object] = [advice(hint), *[round(figure, DECIMALS) for figure in (hint.equity, *hint.probabilities)]]
    if second:
        return [*cells, write_play(second.path), round(second.equity, DECIMALS), None, None, None]
    if (cube := hint.cube) and not hint.resignation:
        return [*cells, None, None, *map(_rounded, (cube.no_double, cube.double_take, cube.double_pass))]
    return [*cells, None, None, None, None, None]


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, DECIMALS)
