"""Reads positions from a list of IDs, a clipboard, or a spreadsheet's CSV."""

import csv
import io
import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Position

from .pasted import find_positions, holds_id, read_dice, read_position, tidy

Found = list[tuple[int, Position | InputError]]

_ID_HEADING = re.compile(r"(gnubg|gnu|xg|position|pos)?ids?|positions?|gnubg")
_MATCH_HEADING = re.compile(r"matchid")
_DICE_HEADING = re.compile(r"(dice|die|rolls?|rolled|d)[12]?|diceroll")
_TITLE_ROWS = 20


def read_position_list(text: str) -> Found:
    """Each position, or what is wrong with it, by line number."""
    tables = [table for delimiter in ",;\t|" if (table := _read_table(text, delimiter))]
    return max(tables, key=lambda table: table[0])[1] if tables else find_positions(text)


def _read_table(text: str, delimiter: str) -> tuple[int, Found] | None:
    """The number of columns and the positions, if the text has a header row with this delimiter."""
    reader = csv.reader(io.StringIO(tidy(text), newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if reader.line_num > _TITLE_ROWS or any(map(holds_id, row)):
                return None
            headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
            if len(row) > 1 and any(_ID_HEADING.fullmatch(h) or _DICE_HEADING.fullmatch(h) for h in headings):
                rows = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
                return len(headings), _read_rows(headings, rows)
    except csv.Error:
        return None
    return None


def _read_rows(headings: list[str], rows: list[tuple[int, list[str]]]) -> Found:
    def cells_under(pattern: re.Pattern[str], cells: list[str]) -> list[str]:
        return [cell.strip() for h, cell in zip(headings, cells, strict=False) if pattern.fullmatch(h) and cell.strip()]

    found: Found = []
    for line, cells in rows:
        if cells[0].startswith("#") and not any(map(holds_id, cells)):
            continue
        # A column headed `id` may only number the rows, so the content has the last word.
        ids = [cell for cell in cells_under(_ID_HEADING, cells) if holds_id(cell)] or list(filter(holds_id, cells))
        try:
            if not ids:
                raise InputError("this row has no Position ID or XGID")
            match_ids = [] if ":" in ids[0] else [c for c in cells_under(_MATCH_HEADING, cells) if not c.isdecimal()]
            position = read_position(":".join([ids[0].strip(), *match_ids[:1]]))
            dice = " ".join(cell.removesuffix(".0") for cell in cells_under(_DICE_HEADING, cells))
            # Zeros or a dash stand for no dice.
            if dice.strip("0 -"):
                position = replace(position, dice=read_dice(dice)).check()
            found.append((line, position))
        except InputError as error:
            found.append((line, error))
    return found
