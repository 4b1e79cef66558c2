"""The rows of a list or a table, each with the position that it names."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import WIDTH
from barpoint.engine.rules.position import Position, check_score_is_in_table

from .clean_ids import CleanIds
from .overrides import Overrides

# A list's one column.
LIST_HEADINGS = ("position",)
ROWS_AT_ONCE = 2048

_Item = TypeVar("_Item")


class Row(NamedTuple):
    line: int
    cells: Sequence[object]  # as they were given
    position: Position | InputError | None  # None where nothing is asked, as in a blank row
    played: str = ""


class Remarks(NamedTuple):
    """What the user wrote beside a position."""

    note: str = ""
    tags: str = ""


class RowSource(Protocol):
    @property
    def headings(self) -> Sequence[object]: ...

    def __len__(self) -> int: ...

    def rows(self, overrides: Overrides) -> Iterator[Row]: ...

    def remarks_on(self, row: Row) -> Remarks: ...


class PositionReader:
    def __init__(self, read: Callable[..., Position]) -> None:
        """`read` takes the text with an ID, and whatever stands `beside` it."""
        self._read = read
        self._clean_ids = CleanIds(self._answerable)

    def read(
        self, texts: Sequence[str], beside: Sequence[tuple[Hashable, ...]] = (), by_board: bool = False
    ) -> list[Position | InputError]:
        """With `by_board`, the rest of a position depends on its board, as it does when plays follow."""
        boards, clean = self._clean_ids.read([] if by_board else texts, beside)
        as_bytes = boards.view(f"V{WIDTH}").ravel().tolist()
        return [
            clean[row].with_board(as_bytes[row]) if row in clean else self._alone(text, beside[row] if beside else ())
            for row, text in enumerate(texts)
        ]

    def _alone(self, text: str, beside: tuple[Hashable, ...]) -> Position | InputError:
        try:
            return self._answerable(text, *beside)
        except InputError as error:
            return InputError(str(error))  # without the frames that it would keep alive

    def _answerable(self, text: str, *beside: Hashable) -> Position:
        check_score_is_in_table(position := self._read(text, *beside))
        return position


def in_batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    unread = iter(items)
    return iter(lambda: list(islice(unread, ROWS_AT_ONCE)), [])
