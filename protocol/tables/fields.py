"""The things that a column can say of a position: the headings of each, and how its cells are read."""

import re
from collections.abc import Callable
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.protocol.ids.id_line import holds_id, read_dice
from barpoint.protocol.ids.overrides import read_pair

from .cells import pair_in_date

_OWN_SIDE = r"(my|me|own|our|player|mover|onroll|roller)"
OTHER_SIDE = r"(opp|opps|opponent|opponents|other|their)"
# Each field's heading, in small letters with nothing between the words.
_HEADINGS = {
    "id": r"(gnubg|gnu|xg|og|position|pos)?ids?|positions?|gnubg",
    "match_id": r"\w*match\w?id",
    "first_die": r"(dice|die|roll|d)(1|a|one)|(first|high)die",
    "second_die": r"(dice|die|roll|d)(2|b|two)|(second|low)die",
    "dice": r"(dice|die)(rolls?|rolled|thrown)?|rolls?|rolled|throw|toplay",
    "length": r"(match)?(length|len)|match(to|points)|pointstowin",
    "score": r"(match)?scores?",
    "own_score": rf"{_OWN_SIDE}score|score({_OWN_SIDE}|1|a)|(p|player)1score",
    "other_score": rf"{OTHER_SIDE}score|score({OTHER_SIDE}|2|b)|(p|player)2score",
    "away": r"(points)?away(score)?",
    "own_away": rf"{_OWN_SIDE}away|away({_OWN_SIDE}|1|a)",
    "other_away": rf"{OTHER_SIDE}away|away({OTHER_SIDE}|2|b)",
    "cube": r"cube(value|level|size)?",
    "owner": r"(cube)?(owner|ownership)|cube(position|pos)",
    "crawford": r"(is)?crawford(game)?",
    "post_crawford": r"(is)?postcrawford",
    "jacoby": r"jacoby(rule)?",
    "beavers": r"beavers?",
    "after": r"after",
    "played": r"(move)?played(move)?|(my|actual)(move|play)",
}
PAIRS = {
    "dice": ("first_die", "second_die"),
    "score": ("own_score", "other_score"),
    "away": ("own_away", "other_away"),
}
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


READERS: dict[str, Callable[[str], Any]] = {
    **{half: _number for halves in PAIRS.values() for half in halves},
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
    return field_of(heading) in ("id", "dice", "first_die")


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())[:100]


def field_of(heading: str) -> str | None:
    return next((field for field, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain_heading(heading))), None)


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def value_at(cells: list[str], column: int) -> str:
    return bare_value(cell_at(cells, column))


def bare_value(cell: str) -> str:
    """Without the marks that spreadsheets put on text and on whole numbers."""
    value = cell.lower().removeprefix("'").removesuffix(".0").removesuffix(",0")
    return "" if value in _EMPTY else value


def reads(field: str, value: str) -> bool:
    try:
        READERS[field](value)
    except InputError:
        return False
    return True
