"""Tells what each column of a table of positions is, by its heading and by what it holds."""

import re

from barpoint.protocol.ids.gnubg_ids import MATCH_ID_LENGTH, POSITION_ID_LENGTH
from barpoint.protocol.ids.id_line import holds_id, holds_whole_position, is_bare, is_clean, is_lone_match_id

from .cells import pair_in_date
from .fields import PAIRS, READERS, cell_at, field_of, plain_heading, reads, value_at

# Before the name of an answer's column, where the table has one of that name already.
RENAMED = "barpoint_"

_MAY_MATTER = re.compile(r"dice|roll(?!out|er)|length|score|away|cube|owner|crawford|jacoby|beaver")
_ANSWERS = re.compile(r"action|decision|error|equity|loss|best")
_COUNTS = re.compile(
    r"|match|n[or]?|num\w*|\w*number|index|idx|row|line|game|move|turn|page|problem|chapter|rank|year|\w*(pips?|count|rating|id)"
)
_NOTES = re.compile(r"(my)?(note|comment|remark|description|annotation)s?")
_TAGS = re.compile(r"(tag|label|theme|topic|collection)s?|categor(y|ies)")
# Among the answers, these say again what the question was.
_REPEATED = ("dice", "id", "xgid")
_STARTS = ("start", "nackgammon")


class Columns:
    """`fields` has the column of each, and `not_understood` the headings that look as if they mattered."""

    def __init__(self, headings: list[str], sample: list[list[str]]) -> None:
        self.headings = headings
        self.fields: dict[str, int] = {}
        may_be_dice, may_matter = [], []
        has_whole_ids = all(any(map(holds_whole_position, cells)) for cells in sample)
        self._first_answer = _first_answer(headings)
        for column, heading in enumerate(headings):
            if column > self._first_answer and heading in _REPEATED:
                continue
            field, plain = field_of(heading), plain_heading(heading)
            values = [value for cells in sample if (value := value_at(cells, column))]
            if field == "played":
                self.fields.setdefault(field, column)
            elif not values and field not in READERS:
                continue
            elif _holds_match_ids(field, [cell_at(cells, column) for cells in sample]):
                self.fields.setdefault("match_id", column)
            elif field in READERS and field not in self.fields and _reads_any(field, values):
                self.fields[field] = column
            elif not field and not _COUNTS.fullmatch(plain) and _holds_dice(plain, values):
                may_be_dice.append(column)
            elif field in READERS or _may_matter(plain, values, has_whole_ids):
                may_matter.append(column)
        for halves in PAIRS.values():
            if sum(half in self.fields for half in halves) == 1:
                may_matter += [self.fields.pop(half) for half in halves if half in self.fields]
        if not self.fields.keys() & {"dice", "first_die"}:
            if len(may_be_dice) == 1:
                self.fields["likely_dice"] = may_be_dice[0]
            else:
                may_matter += may_be_dice
        self.not_understood = [headings[column] for column in sorted(may_matter)]
        self._id_headed = {column for column, heading in enumerate(headings) if field_of(heading) == "id"}
        ids = list(filter(None, map(self._best_id, sample)))
        self.notes, self.tags = (
            [column for column, heading in enumerate(headings) if pattern.fullmatch(plain_heading(heading))]
            for pattern in (_NOTES, _TAGS)
        )
        self.has_ids = bool(ids)
        self._usual_id = min(ids, default=(True, True, True, 0))

    def id_text(self, cells: list[str]) -> str:
        """Empty if the row has none."""
        text = cell_at(cells, self._usual_id[-1])
        if not is_clean(text) and text.lower() not in _STARTS:
            # Another column may stand in only if it is as likely to hold the row's position.
            best = self._best_id(cells)
            text = cells[best[-1]] if best and best[:2] <= self._usual_id[:2] else ""
        match_column = self.fields.get("match_id", len(cells))
        if text and value_at(cells, match_column) and (len(text) == POSITION_ID_LENGTH or is_bare(text)):
            return f"{text}:{cells[match_column]}"
        return text

    def _best_id(self, cells: list[str]) -> tuple[bool, bool, bool, int] | None:
        """The rank of the cell with the row's ID, ending in its column. One headed `id` may only number the rows."""
        found = [
            (column > self._first_answer, column not in self._id_headed, not holds_whole_position(cell), column)
            for column, cell in enumerate(cells)
            if column != self.fields.get("match_id")
            and (holds_id(cell) if cell.lower() not in _STARTS else column in self._id_headed)
        ]
        return min(found, default=None)


def _first_answer(headings: list[str]) -> int:
    """In a table that barpoint has answered before, the later columns may be out of date."""
    names = [heading.removeprefix(RENAMED) for heading in headings]
    return next(
        (at for at in range(len(names)) if names[at : at + 4] == ["best", "equity", "win", "win_gammon"]), len(names)
    )


def _reads_any(field: str, values: list[str]) -> bool:
    """Then the cells that do not read are errors in their rows. That is always so for the dice."""
    return field == "dice" or not values or any(reads(field, value) or pair_in_date(value) for value in values)


def _may_matter(plain: str, values: list[str], has_whole_ids: bool) -> bool:
    if plain == "match":
        # Beside an ID that has its own length, this is the number of the match.
        return not has_whole_ids and any(reads("length", value) for value in values)
    return bool(_MAY_MATTER.search(plain)) and not _ANSWERS.search(plain)


def _holds_dice(plain: str, values: list[str]) -> bool:
    """A slash may be that of a play."""
    if _MAY_MATTER.search(plain) and not re.search("dice|roll", plain):
        return False
    rolls = sum("/" not in value and len(value) > 1 and reads("dice", value) for value in values)
    return rolls > 0.75 * len(values)


def _holds_match_ids(field: str | None, cells: list[str]) -> bool:
    """Sites number their matches, and head that column `Match ID` too."""
    filled = [cell for cell in cells if cell]
    if field == "match_id":
        return any(abs(len(cell) - MATCH_ID_LENGTH) <= 2 and not cell.isdecimal() for cell in filled)
    return 2 * sum(map(is_lone_match_id, filled)) > len(filled)
