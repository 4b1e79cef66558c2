"""Reads clean IDs a batch at a time, which is several times faster than one by one.

Their boards are decoded together. The rest of an ID is shared by many, so it is read once, on the opening board.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import START, WIDTH, Boards, flip
from barpoint.engine.rules.position import surely_possible

from .gnubg_ids import position_id, read_position_ids
from .id_line import CLEAN_GNUBG_ID, CLEAN_XGID
from .xgid import board_letters, read_boards

_Rest = TypeVar("_Rest")
_RESTS_CACHED = 1 << 14


def _xgid_boards(ids: Sequence[re.Match[str]]) -> Boards:
    boards = read_boards([parts[1] for parts in ids])
    return np.where([[parts["turn"] == "1"] for parts in ids], boards, flip(boards))


class _CleanForm(NamedTuple):
    pattern: re.Pattern[str]  # its first group is the board
    opening: str
    read_boards: Callable[[Sequence[re.Match[str]]], Boards]


_CLEAN_FORMS = (
    _CleanForm(CLEAN_GNUBG_ID, position_id(START.tobytes()), lambda ids: read_position_ids([each[1] for each in ids])),
    _CleanForm(CLEAN_XGID, f"XGID={board_letters(START)}", _xgid_boards),
)


class CleanIds(Generic[_Rest]):
    def __init__(self, read_rest: Callable[..., _Rest]) -> None:
        """`read_rest` takes an ID's text and whatever stands `beside` it, and must not depend on its board."""
        self._read_rest = read_rest
        self._cached_rest = lru_cache(_RESTS_CACHED)(self._rest_if_valid)

    def read(
        self, texts: Sequence[str], beside: Sequence[tuple[Hashable, ...]] = ()
    ) -> tuple[Boards, dict[int, _Rest]]:
        """A row in any doubt is left out of the dict, to be read alone and perhaps refused with a reason."""
        boards = np.zeros((len(texts), WIDTH), np.int8)
        rests: dict[int, _Rest] = {}
        for form in _CLEAN_FORMS:
            clean = [
                (row, parts, rest)
                for row, text in enumerate(texts)
                if (parts := form.pattern.fullmatch(text))
                and (rest := self._cached_rest(form.opening + text[parts.end(1) :], *(beside[row] if beside else ())))
            ]
            if clean:
                rows, ids, _ = zip(*clean, strict=True)
                boards[list(rows)] = read = form.read_boards(ids)
                possible = surely_possible(read).tolist()
                rests |= {row: rest for (row, _, rest), is_sure in zip(clean, possible, strict=True) if is_sure}
        return boards, rests

    def _rest_if_valid(self, text: str, *beside: Hashable) -> _Rest | None:
        with suppress(InputError):
            return self._read_rest(text, *beside)
        return None
