"""Finds positions in text as people paste it: one line with an ID, a list, or whole clipboards."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.lines import split_lines

from .id_line import (
    LABELS,
    LONGEST_CLIPBOARD,
    holds_id,
    holds_whole_position,
    is_bare,
    is_lone_match_id,
    read_dice,
    read_line,
    tidy,
    without_comment,
)

__all__ = ["Found", "Pasted", "read_dice", "read_position"]

Found = tuple[int, Position | InputError]  # with its line number

_DIAGRAM_OR_ANALYSIS = re.compile(r"\|BAR\||\+-*1[23]-1[41]-|\bEq\.?:|^\s*1\. .*\d/\d")
_DICE_LINE = re.compile(r"(?i)\b(?:dice|roll|rolls|rolled|to play)\W{0,3}(\d[-, ]?\d)\W*$")


def read_position(text: str) -> Position:
    """The one position in `text`, checked. Dice after the ID replace any inside it."""
    if len(text) > LONGEST_CLIPBOARD:
        raise InputError(f"the text is longer than {LONGEST_CLIPBOARD:,} characters")
    lines = split_lines(tidy(text).strip())
    if len(lines) == 1:
        return read_line(lines[0])
    found = [position for _, position in Pasted(lines)]
    positions = [position for position in found if isinstance(position, Position)]
    if not positions:
        raise next((e for e in found if isinstance(e, InputError)), InputError("the text holds no Position ID or XGID"))
    if len({position.board for position in positions}) > 1:
        raise InputError(f"the text holds {len(positions)} positions, where one is needed")
    return positions[0]


class Pasted:
    """The positions in a list or in clipboards, read as they are iterated over.

    In a list, where most lines are IDs, any other line is an error. Among diagrams and prose it is passed over.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._id_rows: list[int] = []
        self._match_id_rows: set[int] = set()
        other_rows = []
        for row, line in enumerate(lines):
            # Comments, rules and headings.
            if not re.search(r"\w", line) or line.lstrip().startswith("#"):
                continue
            if holds_id(line):
                self._id_rows.append(row)
            elif is_lone_match_id(line):
                self._match_id_rows.add(row)
            elif not line.rstrip().removesuffix("[").rstrip().endswith(":"):
                other_rows.append(row)
        first = self._id_rows[0] if self._id_rows else len(lines)
        # Diagrams give the Match ID a line of its own. The first one shows on which side they keep it.
        self._match_id_step = -1 if first - 1 in self._match_id_rows else 1
        has_title = bool(other_rows) and other_rows[0] < first
        is_list = len(self._id_rows) + (not has_title) > len(other_rows) and not any(
            _DIAGRAM_OR_ANALYSIS.search(lines[row][:200]) for row in other_rows
        )
        dice_rows = {self._dice_row(row) for row in self._id_rows} if other_rows else set()
        other_rows = [row for row in other_rows if row not in dice_rows]
        self._bad_rows = [row for row in other_rows if row > first] if is_list else []
        self.passed_over = len(other_rows) - len(self._bad_rows)

    def __len__(self) -> int:
        return len(self._id_rows)

    def __iter__(self) -> Iterator[Found]:
        paired = {row + self._match_id_step for row in self._id_rows} if self._match_id_rows else set()
        held: Found | None = None
        for row in sorted([*self._id_rows, *self._bad_rows, *(self._match_id_rows - paired)]):
            found = row + 1, self._read(row)
            if held and (both := self._one_clipboard(held, found)):
                yield both
                held = None
                continue
            if held:
                yield held
            held = found
        if held:
            yield held

    def _read(self, row: int) -> Position | InputError:
        line, beside = self._lines[row], row + self._match_id_step
        try:
            if row in self._match_id_rows:
                raise InputError("this is a Match ID with no Position ID beside it, or a damaged Position ID")
            if beside in self._match_id_rows:
                return read_line(f"{without_comment(line)} {self._lines[beside]}")
            position = read_line(line)
            if not position.dice and (below := self._dice_row(row)) and (dice := _DICE_LINE.search(self._lines[below])):
                return replace(position, dice=read_dice(dice[1]))
        except InputError as error:
            return error
        return position

    def _dice_row(self, row: int) -> int | None:
        """The next line, if it gives the dice of a bare ID."""
        below = self._lines[row + 1][:200] if row + 1 < len(self._lines) else ""
        gives_dice = _DICE_LINE.search(below) and not holds_id(below) and not below.lstrip().startswith("#")
        return row + 1 if gives_dice and is_bare(self._lines[row]) else None

    def _one_clipboard(self, first: Found, second: Found) -> Found | None:
        """Some programs copy a position as labelled gnubg IDs and as an XGID, which says more about the rules."""
        for (line, labelled), (other_line, whole) in ((first, second), (second, first)):
            if not isinstance(labelled, Position) or not isinstance(whole, Position) or labelled.board != whole.board:
                return None
            text = self._lines[line - 1]
            if (
                LABELS.search(text)
                and not holds_whole_position(text)
                and holds_whole_position(self._lines[other_line - 1])
            ):
                only_board = (
                    labelled == Position(labelled.board) and line - 1 + self._match_id_step not in self._match_id_rows
                )
                if _question(labelled) == _question(whole) or (only_board and is_bare(text)):
                    return first[0], whole
        return None


def _question(position: Position) -> tuple[object, ...]:
    """What every form of ID says, whichever seat it gives the player on roll."""
    score = position.score[position.player], position.score[1 - position.player]
    return position.dice, position.cube, position.doubled, position.match_length, position.match_length and score
