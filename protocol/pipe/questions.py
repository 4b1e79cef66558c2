"""Reads the pipe's lines a batch at a time, which for clean IDs is several times faster than one by one."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from barpoint.engine.cube.stakes import Stake, stake_of
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import START, WIDTH, Boards, flip
from barpoint.engine.rules.dice import ROLL_INDEX
from barpoint.engine.rules.position import Position, surely_possible
from barpoint.protocol.ids.gnubg_ids import match_id, position_id, read_position_ids
from barpoint.protocol.ids.id_line import CLEAN_GNUBG_ID
from barpoint.protocol.ids.overrides import Overrides
from barpoint.protocol.ids.pasted import read_position
from barpoint.protocol.ids.xgid import board_letters, read_boards
from barpoint.protocol.output.match_context import MatchContext

from .lines import TOO_LONG

_SITUATIONS_CACHED = 1 << 14


class Situation(NamedTuple):
    """All that a line says but the board. Many lines share one."""

    position: Position  # with any board
    match_id: str
    stake: Stake
    roll: int | None  # a row of ROLLS, if the question is how to play it
    context: MatchContext


class Questions(NamedTuple):
    boards: Boards
    situations: list[Situation | str]  # or why the line is refused


class _CleanForm(NamedTuple):
    pattern: re.Pattern[str]  # its first group is the board
    opening: str  # in place of the board, this lets the rest be read and checked alone
    read_boards: Callable[[Sequence[str]], Boards]
    seen_by_player_1: bool


_CLEAN_FORMS = (
    _CleanForm(
        CLEAN_GNUBG_ID,
        position_id(START.tobytes()),
        read_position_ids,
        seen_by_player_1=False,
    ),
    _CleanForm(
        re.compile(r"XGID=([-a-z][-A-Za-z]{24}[-A-Z]):[-0-9D:]{17,40}(?: [1-6][1-6])?"),
        f"XGID={board_letters(START)}",
        read_boards,
        seen_by_player_1=True,
    ),
)


class QuestionReader:
    def __init__(self, overrides: Overrides, cubeless: bool) -> None:
        self._overrides = overrides
        self._cubeless = cubeless
        self._cached_situation = lru_cache(_SITUATIONS_CACHED)(self._situation_if_valid)

    def read(self, lines: Sequence[str | None]) -> Questions:
        """None stands for an oversized line."""
        boards = np.zeros((len(lines), WIDTH), np.int8)
        found: dict[int, Situation | str] = {}
        unread = dict(enumerate(lines))
        for form in _CLEAN_FORMS:
            found |= self._read_clean(form, unread, boards)
            unread = {row: line for row, line in unread.items() if row not in found}
        for row, line in unread.items():
            try:
                situation = self._read_alone(line)
                boards[row], found[row] = situation.position.points, situation
            except InputError as error:
                found[row] = str(error)
        return Questions(boards, [found[row] for row in range(len(lines))])

    def _read_clean(self, form: _CleanForm, lines: dict[int, str | None], boards: Boards) -> dict[int, Situation]:
        """Fills in `boards`. A line in any doubt is left out, to be read alone and perhaps refused with a reason."""
        clean = [
            (row, parts[1], situation)
            for row, line in lines.items()
            if (parts := form.pattern.fullmatch(line or ""))
            and (situation := self._cached_situation(form.opening + parts.string[parts.end(1) :]))
        ]
        if not clean:
            return {}
        rows, texts, situations = zip(*clean, strict=True)
        read = form.read_boards(texts)
        if form.seen_by_player_1:
            read = np.where([[situation.position.player] for situation in situations], read, flip(read))
        boards[list(rows)] = read
        possible = surely_possible(read).tolist()
        return {row: situation for row, situation, sure in zip(rows, situations, possible, strict=True) if sure}

    def _read_alone(self, line: str | None) -> Situation:
        if line is None:
            raise InputError(TOO_LONG)
        position = self._overrides.apply(read_position(line))
        roll = int(ROLL_INDEX[position.dice]) if position.dice and not position.resignation else None
        return Situation(
            position, match_id(position), stake_of(position, self._cubeless), roll, MatchContext.of(position)
        )

    def _situation_if_valid(self, line: str) -> Situation | None:
        with suppress(InputError):
            return self._read_alone(line)
        return None
