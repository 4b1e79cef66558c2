"""Tells what each column of a table of positions is, by its heading and by what it holds."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position
from barpoint.protocol.ids.gnubg_ids import MATCH_ID_LENGTH, POSITION_ID_LENGTH
from barpoint.protocol.ids.id_line import holds_id, holds_whole_position, is_bare, is_clean, is_lone_match_id, read_dice
from barpoint.protocol.ids.overrides import Overrides, read_pair
from barpoint.protocol.ids.pasted import read_position

from .cells import pair_in_date

# Before the name of an answer's column, where the table has one of that name already.
RENAMED = "barpoint_"

_OWN = r"(my|me|own|our|player|mover|onroll|roller)"
_OTHER = r"(opp|opps|opponent|opponents|other|their)"
# Each field's heading, in small letters with nothing between the words.
_HEADINGS = {
    "id": r"(gnubg|gnu|xg|og|position|pos)?ids?|positions?|gnubg",
    "match_id": r"\w*match\w?id",
    "first_die": r"(dice|die|roll|d)(1|a|one)|(first|high)die",
    "second_die": r"(dice|die|roll|d)(2|b|two)|(second|low)die",
    "dice": r"(dice|die)(rolls?|rolled|thrown)?|rolls?|rolled|throw|toplay",
    "length": r"(match)?(length|len)|match(to|points)|pointstowin",
    "score": r"(match)?scores?",
    "own_score": rf"{_OWN}score|score({_OWN}|1|a)|(p|player)1score",
    "other_score": rf"{_OTHER}score|score({_OTHER}|2|b)|(p|player)2score",
    "away": r"(points)?away(score)?",
    "own_away": rf"{_OWN}away|away({_OWN}|1|a)",
    "other_away": rf"{_OTHER}away|away({_OTHER}|2|b)",
    "cube": r"cube(value|level|size)?",
    "owner": r"(cube)?(owner|ownership)|cube(position|pos)",
    "crawford": r"(is)?crawford(game)?",
    "post_crawford": r"(is)?postcrawford",
    "jacoby": r"jacoby(rule)?",
    "beavers": r"beavers?",
    "after": r"after",
    "played": r"(move)?played(move)?|(my|actual)(move|play)",
}
_PAIRS = {
    "dice": ("first_die", "second_die"),
    "score": ("own_score", "other_score"),
    "away": ("own_away", "other_away"),
}
_MAY_MATTER = re.compile(r"dice|roll(?!out|er)|length|score|away|cube|owner|crawford|jacoby|beaver")
_ANSWERS = re.compile(r"action|decision|error|equity|loss|best")
_COUNTS = re.compile(
    r"|match|n[or]?|num\w*|\w*number|index|idx|row|line|game|move|turn|page|problem|chapter|rank|year|\w*(pips?|count|rating|id)"
)
# Among the answers, these say again what the question was.
_REPEATED = ("dice", "id", "xgid")
_STARTS = ("start", "nackgammon")
_EMPTY = ("", "-", "n/a", "na", "none", "null", "nan")
_OWNERS = {
    "centre": ("centre", "center", "centred", "centered", "middle", "nobody", "c", "0"),
    "me": ("me", "own", "owned", "mine", "player", "mover", "on roll"),
    "opponent": ("opponent", "opp", "other", "theirs"),
}
_SWITCH = {True: ("1", "yes", "y", "true", "on", "x"), False: ("0", "no", "n", "false", "off")}


def _number(text: str) -> int:
    if not re.fullmatch(r"\d{1,5}", text):
        raise InputError(f"expected a number, not {text[:20]!r}")
    return int(text)


def _length(text: str) -> int:
    return 0 if text in ("money", "unlimited") else _number(re.sub(r"[ -]?(points?|pts?|p)( match)?$", "", text))


def _dice(text: str) -> Dice | None:
    """Zeros stand for no dice."""
    if text[:4].isdecimal() and (pair := pair_in_date(text)):  # from a workbook
        text = "{} {}".format(*pair)
    return read_dice(text.strip("()[]")) if text.strip("0 -") else None


def _plays(text: str) -> str:
    if not re.search(r"\d/\w|double", text) or holds_id(text):
        raise InputError(f"expected plays such as 31: 8/5 6/5, not {text[:20]!r}")
    return text


def _choice(spellings: dict[Any, tuple[str, ...]]) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        for meaning, words in spellings.items():
            if text in words:
                return meaning
        raise InputError(f"expected {' or '.join(words[0] for words in spellings.values())}, not {text[:20]!r}")

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    **{half: _number for halves in _PAIRS.values() for half in halves},
    **dict.fromkeys(("crawford", "post_crawford", "jacoby", "beavers"), _choice(_SWITCH)),
    "dice": _dice,
    "after": _plays,
    "length": _length,
    "score": read_pair,
    "away": lambda text: read_pair(re.sub(r"-?a(way)?", "", text)),
    "cube": _number,
    "owner": _choice(_OWNERS),
}


def is_known_heading(heading: str) -> bool:
    return _field_of(heading) in ("id", "dice", "first_die")


class Columns:
    """`not_understood` has the headings that look as if they mattered, and `assumptions` grows as rows are read."""

    def __init__(self, headings: list[str], sample: list[list[str]]) -> None:
        self._headings = headings
        self._fields: dict[str, int] = {}
        self.assumptions: dict[str, None] = {}
        may_be_dice, may_matter = [], []
        has_whole_ids = all(any(map(holds_whole_position, cells)) for cells in sample)
        self._first_answer = _first_answer(headings)
        for column, heading in enumerate(headings):
            if column > self._first_answer and heading in _REPEATED:
                continue
            field, plain = _field_of(heading), _plain(heading)
            values = [value for cells in sample if (value := _value(cells, column))]
            if field == "played":
                self._fields.setdefault(field, column)
            elif not values and field not in _READERS:
                continue
            elif _holds_match_ids(field, [_cell(cells, column) for cells in sample]):
                self._fields.setdefault("match_id", column)
            elif field in _READERS and field not in self._fields and _reads_any(field, values):
                self._fields[field] = column
            elif not field and not _COUNTS.fullmatch(plain) and _holds_dice(plain, values):
                may_be_dice.append(column)
            elif field in _READERS or _may_matter(plain, values, has_whole_ids):
                may_matter.append(column)
        for halves in _PAIRS.values():
            if sum(half in self._fields for half in halves) == 1:
                may_matter += [self._fields.pop(half) for half in halves if half in self._fields]
        if not self._fields.keys() & {"dice", "first_die"}:
            if len(may_be_dice) == 1:
                self._fields["likely_dice"] = may_be_dice[0]
            else:
                may_matter += may_be_dice
        self.not_understood = [headings[column] for column in sorted(may_matter)]
        self._read_fields = {
            field: column for field, column in self._fields.items() if field.removeprefix("likely_") in _READERS
        }
        self._id_headed = {column for column, heading in enumerate(headings) if _field_of(heading) == "id"}
        ids = list(filter(None, map(self._best_id, sample)))
        self.has_ids = bool(ids)
        self._usual_id = min(ids, default=(True, True, True, 0))

    @property
    def has_played(self) -> bool:
        return "played" in self._fields

    @property
    def has_plays_first(self) -> bool:
        return "after" in self._fields

    def id_text(self, cells: list[str]) -> str:
        """Empty if the row has none."""
        text = _cell(cells, self._usual_id[-1])
        if not is_clean(text) and text.lower() not in _STARTS:
            # Another column may stand in only if it is as likely to hold the row's position.
            best = self._best_id(cells)
            text = cells[best[-1]] if best and best[:2] <= self._usual_id[:2] else ""
        match_column = self._fields.get("match_id", len(cells))
        if text and _value(cells, match_column) and (len(text) == POSITION_ID_LENGTH or is_bare(text)):
            return f"{text}:{cells[match_column]}"
        return text

    def beside_id(self, cells: list[str]) -> tuple[str, ...]:
        """The other cells that say something of the position."""
        return tuple([_cell(cells, column) for column in self._read_fields.values()])

    def played(self, cells: list[str]) -> str:
        value = _value(cells, self._fields["played"]) if self.has_played else ""
        return "{}/{}".format(*pair) if value and (pair := pair_in_date(value)) else value

    def read(self, overrides: Overrides, id_text: str, *beside_id: str) -> Position:
        """The columns overrule the ID, and `overrides` both."""
        if not id_text:
            raise InputError("this row has no Position ID or XGID")
        cells = dict(zip(self._read_fields, beside_id, strict=True))
        given = {field: self._read(field, cell) for field, cell in cells.items() if field in _READERS}
        position = read_position(id_text, Overrides(after=given.pop("after", None) or overrides.after))
        for whole, halves in _PAIRS.items():
            first, second = (given.pop(half, None) for half in halves)
            if first is not None and second is not None:
                given[whole] = _READERS[whole](f"{first}-{second}")
            elif first or second:
                raise InputError(f"this row has only half of the {whole}")
        if "likely_dice" in cells and is_bare(id_text) and not position.dice:
            given["dice"] = self._read("likely_dice", cells["likely_dice"])
            self._assume(f"the column {self._headings[self._fields['likely_dice']]!r} holds the dice")
        if given.pop("post_crawford", None):
            given["crawford"] = False
        return replace(overrides, after=None).apply(self._fitted(Overrides(**given), position).apply(position))

    def _best_id(self, cells: list[str]) -> tuple[bool, bool, bool, int] | None:
        """The rank of the cell with the row's ID, ending in its column. One headed `id` may only number the rows."""
        found = [
            (column > self._first_answer, column not in self._id_headed, not holds_whole_position(cell), column)
            for column, cell in enumerate(cells)
            if column != self._fields.get("match_id")
            and (holds_id(cell) if cell.lower() not in _STARTS else column in self._id_headed)
        ]
        return min(found, default=None)

    def _read(self, field: str, cell: str) -> Any:
        heading, value = self._headings[self._fields[field]], _bare(cell)
        if not value and cell.strip("'-"):
            self._assume(f"{cell!r} under {heading!r} stands for a blank")
        try:
            return _READERS[field.removeprefix("likely_")](value) if value else None
        except InputError as error:
            cause = "; a spreadsheet has made a date of it, so format the column as text" if pair_in_date(value) else ""
            raise InputError(f"under {heading!r}: {error}{cause}") from error

    def _fitted(self, given: Overrides, position: Position) -> Overrides:
        """Settles what the columns leave open, going by the ID where it agrees with them."""
        same_length = given.length in (None, position.match_length)
        # Unless its heading says whose it is, a score may be given by seat.
        is_by_seat = not any(
            re.search(_OTHER, _plain(self._headings[self._fields[half]]))
            for half in ("other_score", "other_away")
            if half in self._fields
        )
        if is_by_seat and given.score and same_length and sorted(given.score) == sorted(position.score):
            given = replace(given, score=None)
        if is_by_seat and given.away and sorted(given.away) == sorted(map(position.away, (0, 1))):
            given = replace(given, away=None)
        if given.score and given.away:
            given = replace(given, away=None)
        if (pair := given.score or given.away) and pair[0] != pair[1]:
            self._assume("the first score is that of the player on roll")
        if (given.cube or 1) > 1 and not given.owner and position.cube_owner is None and given.cube != position.cube:
            self._assume("a turned cube belongs to the player on roll")
            given = replace(given, owner="me")
        return given

    def _assume(self, assumption: str) -> None:
        self.assumptions[assumption] = None


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())[:100]


def _first_answer(headings: list[str]) -> int:
    """In a table that barpoint has answered before, the later columns may be out of date."""
    names = [heading.removeprefix(RENAMED) for heading in headings]
    return next(
        (at for at in range(len(names)) if names[at : at + 4] == ["best", "equity", "win", "win_gammon"]), len(names)
    )


def _field_of(heading: str) -> str | None:
    return next((field for field, pattern in _HEADINGS.items() if re.fullmatch(pattern, _plain(heading))), None)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _value(cells: list[str], column: int) -> str:
    return _bare(_cell(cells, column))


def _bare(cell: str) -> str:
    """Without the marks that spreadsheets put on text and on whole numbers."""
    value = cell.lower().removeprefix("'").removesuffix(".0").removesuffix(",0")
    return "" if value in _EMPTY else value


def _reads(field: str, value: str) -> bool:
    try:
        _READERS[field](value)
    except InputError:
        return False
    return True


def _reads_any(field: str, values: list[str]) -> bool:
    """Then the cells that do not read are errors in their rows. That is always so for the dice."""
    return field == "dice" or not values or any(_reads(field, value) or pair_in_date(value) for value in values)


def _may_matter(plain_heading: str, values: list[str], has_whole_ids: bool) -> bool:
    if plain_heading == "match":
        # Beside an ID that has its own length, this is the number of the match.
        return not has_whole_ids and any(_reads("length", value) for value in values)
    return bool(_MAY_MATTER.search(plain_heading)) and not _ANSWERS.search(plain_heading)


def _holds_dice(plain_heading: str, values: list[str]) -> bool:
    """A slash may be that of a play."""
    if _MAY_MATTER.search(plain_heading) and not re.search("dice|roll", plain_heading):
        return False
    rolls = sum("/" not in value and len(value) > 1 and _reads("dice", value) for value in values)
    return rolls > 0.75 * len(values)


def _holds_match_ids(field: str | None, cells: list[str]) -> bool:
    """Sites number their matches, and head that column `Match ID` too."""
    filled = [cell for cell in cells if cell]
    if field == "match_id":
        return any(abs(len(cell) - MATCH_ID_LENGTH) <= 2 and not cell.isdecimal() for cell in filled)
    return 2 * sum(map(is_lone_match_id, filled)) > len(filled)
