"""Finds the ID in one line of text, whatever stands around it."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position

from .fibs import FIBS, read_fibs
from .gnubg_ids import MATCH_ID_LENGTH, POSITION_ID_LENGTH, read_match_id, read_position_id
from .ogid import OGID, read_ogid
from .snowie import SNOWIE, read_snowie
from .words import dice_in, match_in
from .xgid import read_xgid

LONGEST_CLIPBOARD = 100_000

CLEAN_GNUBG_ID = re.compile(r"([A-Za-z0-9+/]{14})(?::([A-Za-z0-9+/]{12}))?(?: ([1-6][1-6]))?")
LABELS = re.compile(r"(?i)(?<![\w+/])(?:gnu ?bg|position|match)[ _-]?id(?![\w+/])")
_XGID = re.compile(r"(?i:XGID) *[=:] *([-\w:]*\w)|(?<![-\w])([-A-Za-z]{20,32}(?::-?\w+){3,})", re.ASCII)
# The forms that hold a whole position in one piece, unlike gnubg's pair of IDs.
_WHOLE_FORMS: dict[re.Pattern[str], Callable[[str], Position]] = {
    FIBS: read_fibs,
    _XGID: read_xgid,
    OGID: read_ogid,
    SNOWIE: read_snowie,
}
_TOKEN = re.compile(r"[A-Za-z0-9+/]+")
_MATCH_LABEL = re.compile(r"(?i)match[ _-]?id\W*$")
_DICE = re.compile(r"(\d)(?:\s*[-,;/]\s*|\s*)(\d)")
_WORD = re.compile(r"[A-Z]?[a-z]*|[A-Z]*")
_HYPHENS = str.maketrans({"\ufeff": "", "\u200b": "", "\u2010": "-", "\u2013": "-", "\u2212": "-"})


def tidy(text: str) -> str:
    """Undoes what word processors and web pages do to spaces, digits and hyphens."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_HYPHENS)


def read_dice(text: str) -> Dice:
    found = _DICE.fullmatch(tidy(text).strip(" \t\r\n\"'"))
    if not found or not set(found.groups()) <= set("123456"):
        raise InputError(f"dice are two numbers from 1 to 6, such as 31; {text[:40]!r} is not")
    return int(max(found.groups())), int(min(found.groups()))


def read_line(line: str) -> Position:
    """The line's one position, checked. Dice beside the ID replace any inside it."""
    if clean := CLEAN_GNUBG_ID.fullmatch(line):
        return _with_dice(_from_gnubg_ids(clean[1], clean[2]), clean[3]).check()
    if len(line) > LONGEST_CLIPBOARD:
        raise InputError(f"the line is longer than {LONGEST_CLIPBOARD:,} characters")
    line = LABELS.sub(" ", line if SNOWIE.match(line) else without_comment(line))
    for pattern, read in _WHOLE_FORMS.items():
        if found := pattern.search(line):
            if any(_id_text(other) != _id_text(found) for other in pattern.finditer(line)):
                raise InputError("the line holds several positions, where one is needed")
            dice = dice_in(line[: found.start()], line[found.end() :], id_is_bare=False)
            return _with_dice(read(_id_text(found)), dice).check()
    position_text, match_text = _pick_gnubg_ids(line)
    position = _from_gnubg_ids(position_text, match_text)
    before, _, after = line.replace(match_text or "\n", " ").partition(position_text)
    if not match_text:
        position = match_in(f"{before} {after}").apply(position)
    return _with_dice(position, dice_in(before, after, id_is_bare=not match_text)).check()


def without_comment(line: str) -> str:
    return line.partition(" #")[0].partition("\t#")[0]


def holds_id(line: str) -> bool:
    """Whether the line has a position in any form, or something that looks like a damaged one."""
    line = line[:LONGEST_CLIPBOARD]
    if holds_whole_position(line):
        return True
    tokens = _id_tokens(line)
    if not tokens or is_lone_match_id(line):
        return False
    if any(map(_is_position_id, tokens)):
        return True
    # Players' names can be jumbles too, but they seldom have these runs of zero bits or signs.
    labelled_or_first = LABELS.search(line) or not re.search("[A-Za-z]", line[: line.index(tokens[0])])
    likely = tokens[:1] if labelled_or_first else [token for token in tokens if re.search("AA|[+/]", token)]
    return "://" not in line and any(len(token) <= POSITION_ID_LENGTH + 3 for token in likely)


def holds_whole_position(line: str) -> bool:
    """Whether it has an XGID, an OGID, a FIBS board or Snowie's text."""
    return any(pattern.search(line) for pattern in _WHOLE_FORMS)


def is_bare(line: str) -> bool:
    """Whether its ID gives only the board."""
    return not holds_whole_position(line) and len(_id_tokens(line)) < 2


def is_lone_match_id(line: str) -> bool:
    tokens = _id_tokens(line) if len(line) <= LONGEST_CLIPBOARD else []
    if len(tokens) != 1 or holds_whole_position(line):
        return False
    bare = len(tokens[0]) == MATCH_ID_LENGTH and line.strip() == tokens[0] and tokens[0][-1] in "ABCDEFGH"
    return bare or bool(_MATCH_LABEL.search(line[: line.index(tokens[0])]))


def _id_text(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def _id_tokens(line: str) -> list[str]:
    """Runs of base64 that are neither words nor plays nor numbers."""
    return [
        token
        for token in _TOKEN.findall(LABELS.sub(" ", line))
        if len(token) >= 9 and ("AAA" in token or "AA" in token[-4:] or _is_jumble(token) or _is_position_id(token))
    ]


def _is_position_id(token: str) -> bool:
    with suppress(InputError):
        return token[-1] in "AQgw" and not _WORD.fullmatch(token) and bool(read_position_id(token))
    return False


def _is_jumble(token: str) -> bool:
    # Names in CamelCase have lone capitals; an ID nearly always has some side by side.
    return bool(re.search("[A-Z][A-Z]", token) and re.search("[a-z]", token) and re.search("[a-z0-9+/][A-Z]", token))


def _pick_gnubg_ids(line: str) -> tuple[str, str | None]:
    tokens = _id_tokens(line)
    positions = [token for token in tokens if len(token) == POSITION_ID_LENGTH]
    if len(positions) > 1:
        raise InputError(f"the line holds {len(positions)} Position IDs, where one is needed")
    if not positions:
        if not tokens:
            raise InputError(f"no Position ID or XGID in {line.strip()[:40]!r}")
        # Reading the likeliest one produces the message that says what is wrong with it.
        return next((token for token in tokens if len(token) != MATCH_ID_LENGTH), tokens[0]), None
    others = [token for token in tokens if token != positions[0]]
    joined = re.search(re.escape(positions[0]) + r":(?!\d\d?\b)([A-Za-z0-9+/]+)", line)
    return positions[0], joined[1] if joined else next(iter(others), None)


def _from_gnubg_ids(position_text: str, match_text: str | None) -> Position:
    board = read_position_id(position_text)
    return read_match_id(match_text, board) if match_text else Position(board)


def _with_dice(position: Position, dice: str | None) -> Position:
    return replace(position, dice=read_dice(dice)) if dice else position
