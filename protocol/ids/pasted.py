"""Finds positions in text as people paste it: one line with an ID, a list, a forum post or whole clipboards."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position
from barpoint.protocol.lines import split_lines

from .id_line import (
    LABELS,
    LONGEST_CLIPBOARD,
    comment_in,
    holds_id,
    holds_whole_position,
    is_bare,
    is_clean,
    is_lone_match_id,
    read_dice,
    read_line,
    tidy,
    without_comment,
)
from .overrides import AS_GIVEN, Overrides
from .rows import LIST_HEADINGS, PositionReader, Remarks, Row, in_batches
from .several import pieces_of

__all__ = ["Pasted", "read_dice", "read_position"]

_DICE_LINE = re.compile(r"(?i)\b(?:dice|roll|rolls|rolled|to play)\W{0,3}(\d[-, ]?\d)\W*$")
# One word, perhaps with dice. In a list it is taken for what is left of an ID.
_LONE_WORD = re.compile(r"\s*[\w+/=:-]+(?:[\s,;]+\d[- ]?\d)?\s*")
_WORDS_AFTER = re.compile(r"\s*([^\s,;]+)(?:[\s,;]+[1-6][- ]?[1-6]\b)?[\s,;]+(?=.*[^\W\d]{3})(.*)")
_NAME = re.compile(r"\W*[A-Z][a-z]*\s*")


class _Pasting(NamedTuple):
    line: int
    shown: str  # as it was written
    text: str  # tidied, and with the Match ID or the dice of the line beside it
    fault: str = ""


def read_position(text: str, overrides: Overrides = AS_GIVEN) -> Position:
    """The one position in `text`, checked. Dice after the ID replace any inside it."""
    if len(text) > LONGEST_CLIPBOARD:
        raise InputError(f"the text is longer than {LONGEST_CLIPBOARD:,} characters")
    lines = split_lines(tidy(text).strip())
    if len(lines) == 1:
        return read_line(lines[0], overrides)
    positions, errors = [], []
    for pasting in Pasted(lines).pastings():
        try:
            if pasting.fault:
                raise InputError(pasting.fault)
            positions.append(read_line(pasting.text, overrides))
        except InputError as error:
            errors.append(error)
    if not positions:
        raise errors[0] if errors else InputError("the text holds no Position ID or XGID")
    if len({position.board for position in positions}) > 1:
        raise InputError(f"the text holds {len(positions)} positions, where one is needed; `analyse` takes several")
    return positions[0]


class Pasted:
    """The positions in a list, a post or clipboards. Prose and diagrams are passed over; a damaged ID is an error."""

    headings = LIST_HEADINGS

    def __init__(self, lines: Sequence[str]) -> None:
        self._shown, self._lines = lines, list(map(tidy, lines))
        self._id_rows: list[int] = []
        self._match_id_rows: set[int] = set()
        other_rows = []
        for row, line in enumerate(self._lines):
            if is_clean(line):
                self._id_rows.append(row)
            elif not re.search(r"\w", line) or line.lstrip().startswith("#"):
                continue
            elif holds_id(line):
                self._id_rows.append(row)
            elif is_lone_match_id(line):
                self._match_id_rows.add(row)
            elif not line.rstrip().removesuffix("[").rstrip().endswith(":"):
                other_rows.append(row)
        first = self._id_rows[0] if self._id_rows else len(lines)
        # Diagrams give the Match ID or the dice a line of their own. The first shows on which side that is.
        self._match_id_step = -1 if first - 1 in self._match_id_rows else 1
        self._dice_step = -1 if self._dice_line_at(first - 1) else 1
        beside_ids = {row + self._dice_step for row in self._id_rows} if other_rows else set()
        other_rows = [row for row in other_rows if row not in beside_ids or not self._dice_line_at(row)]
        self._bad_rows = self._remains_of_ids([row for row in other_rows if row > first])
        self.passed_over = len(other_rows) - len(self._bad_rows)

    def __len__(self) -> int:
        return len(self._id_rows)

    def rows(self, overrides: Overrides) -> Iterator[Row]:
        reader = PositionReader(partial(read_line, overrides=overrides))
        for batch in in_batches(self.pastings()):
            positions = reader.read([pasting.text for pasting in batch], by_board=bool(overrides.after))
            for (line, shown, _, fault), position in zip(batch, positions, strict=True):
                yield Row(line, (shown,), InputError(fault) if fault else position)

    def remarks_on(self, row: Row) -> Remarks:
        """In a list, words that follow a line's ID and dice are a note even without a #."""
        line = self._shown[row.line - 1]
        found = _WORDS_AFTER.fullmatch(re.split(r"\s#", line)[0])
        is_note = found and is_clean(found[1]) and not holds_id(found[2]) and not _DICE_LINE.search(found[2][:200])
        words = found[2].split("\t") if found and is_note else []
        return Remarks("\n".join(filter(None, [*map(str.strip, words), comment_in(line)])))

    def pastings(self) -> Iterator[_Pasting]:
        paired = {row + self._match_id_step for row in self._id_rows} if self._match_id_rows else set()
        held: _Pasting | None = None
        for row in sorted([*self._id_rows, *self._bad_rows, *(self._match_id_rows - paired)]):
            for pasting in self._pastings_at(row):
                if held and (both := _one_position(held, pasting)):
                    held = both
                    continue
                if held:
                    yield held
                held = pasting
        if held:
            yield held

    def _remains_of_ids(self, rows: list[int]) -> list[int]:
        """Of the lines without an ID below the first one. With a sentence among them, they are all prose."""
        if len(rows) > len(self._id_rows) or not all(_LONE_WORD.fullmatch(self._lines[row]) for row in rows):
            return []
        return [row for row in rows if row < self._id_rows[-1] or not _NAME.fullmatch(self._lines[row])]

    def _pastings_at(self, row: int) -> list[_Pasting]:
        shown, beside = self._shown[row].strip(), row + self._match_id_step
        if row in self._match_id_rows:
            return [
                _Pasting(
                    row + 1, shown, "", "this is a Match ID with no Position ID beside it, or a damaged Position ID"
                )
            ]
        text = without_comment(self._lines[row]).strip()
        if beside in self._match_id_rows:
            return [_Pasting(row + 1, shown, f"{text} {self._lines[beside]}")]
        if not is_clean(text) and len(pieces := pieces_of(text)) > 1:
            return [_Pasting(row + 1, piece, piece) for piece in pieces]
        if (dice := self._dice_line_at(row + self._dice_step)) and is_bare(text):
            return [_Pasting(row + 1, f"{shown} {dice[0]}", f"{text} dice {dice[1]}")]
        return [_Pasting(row + 1, shown, text)]

    def _dice_line_at(self, row: int) -> re.Match[str] | None:
        line = self._lines[row][:200] if 0 <= row < len(self._lines) else ""
        dice = None if is_clean(line) else _DICE_LINE.search(line)
        return dice if dice and not holds_id(line) and not line.lstrip().startswith("#") else None


def _one_position(first: _Pasting, second: _Pasting) -> _Pasting | None:
    """A link repeats its ID. And some programs copy labelled gnubg IDs with an XGID, which says more of the rules."""
    on_one_line = first.line == second.line
    if not on_one_line and (is_clean(first.text) and is_clean(second.text)):
        return None
    plain, whole = sorted((first, second), key=lambda pasting: holds_whole_position(pasting.text))
    is_clipboard = (
        LABELS.search(plain.text) and not holds_whole_position(plain.text) and holds_whole_position(whole.text)
    )
    if on_one_line or is_clipboard:
        with suppress(InputError):
            one, other = read_line(plain.text), read_line(whole.text)
            says_less = one == Position(one.board) and is_bare(plain.text) and holds_whole_position(whole.text)
            differs = holds_whole_position(plain.text) and (one.jacoby, one.beavers) != (other.jacoby, other.beavers)
            if one.board == other.board and (says_less or (_question(one) == _question(other) and not differs)):
                return whole._replace(line=first.line)
    return None


def _question(position: Position) -> tuple[object, ...]:
    """What every form of ID says, whichever seat it gives the player on roll."""
    seen = position if position.player else position.mirrored()
    return (
        seen.dice,
        seen.cube,
        seen.cube_owner,
        seen.doubled,
        seen.crawford,
        seen.match_length and (seen.match_length, seen.score),
    )
