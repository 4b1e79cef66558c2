"""Finds positions in text as people paste it: one line with an ID, or a whole clipboard."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position

from .gnubg_ids import MATCH_ID_LENGTH, POSITION_ID_LENGTH, read_match_id, read_position_id
from .xgid import read_xgid

LONGEST_CLIPBOARD = 100_000

CLEAN_GNUBG_ID = re.compile(r"([A-Za-z0-9+/]{14})(?::([A-Za-z0-9+/]{12}))?(?: ([1-6][1-6]))?")
_XGID = re.compile(r"(?i:XGID) *[=:] *([-\w:]*\w)|(?<![-\w])([-A-Za-z]{20,32}(?::-?\w+){3,})", re.ASCII)
_TOKEN = re.compile(r"[A-Za-z0-9+/]+")
_LABELS = re.compile(r"(?i)(?<![\w+/])(?:gnu ?bg|position|match)[ _]?id(?![\w+/])")
_MATCH_LABEL = re.compile(r"(?i)match[ _]?id\W*$")
_DICE = re.compile(r"(\d)(?:\s*[-,;/]\s*|\s*)(\d)")
_DICE_AFTER_ID = re.compile(r"(?i)(?:\W|dice|rolled|roll)*+(\d\d\b(?!\.\d)|\d[\w.]*(?:[\s,;/\"'-]+\d\b)*)")
_WORD = re.compile(r"[A-Z]?[a-z]*|[A-Z]*")
_HYPHENS = str.maketrans({"\ufeff": "", "\u200b": "", "\u2010": "-", "\u2013": "-", "\u2212": "-"})


def read_dice(text: str) -> Dice:
    found = _DICE.fullmatch(tidy(text).strip(" \t\r\n\"'"))
    if not found or not set(found.groups()) <= set("123456"):
        raise InputError(f"dice are two numbers from 1 to 6, such as 31; {text[:40]!r} is not")
    return int(max(found.groups())), int(min(found.groups()))


def tidy(text: str) -> str:
    """Undoes what word processors and web pages do to spaces, digits and hyphens."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_HYPHENS)


def read_position(text: str) -> Position:
    """The one position in `text`, checked. Dice after the ID replace any inside it."""
    if clean := CLEAN_GNUBG_ID.fullmatch(text):
        return _with_dice(_from_gnubg_ids(clean[1], clean[2]), clean[3]).check()
    if len(text) > LONGEST_CLIPBOARD:
        raise InputError(f"the text is longer than {LONGEST_CLIPBOARD:,} characters")
    text = tidy(text).strip()
    if len(text.splitlines()) == 1:
        return _read_line(text)
    found = [position for _, position in find_positions(text)]
    positions = [position for position in found if isinstance(position, Position)]
    if not positions:
        raise next((e for e in found if isinstance(e, InputError)), InputError("the text holds no Position ID or XGID"))
    if len({position.board for position in positions}) > 1:
        raise InputError(f"the text holds {len(positions)} positions, where one is needed")
    return positions[0]


def find_positions(text: str) -> list[tuple[int, Position | InputError]]:
    """Each ID in a list or a clipboard, with its line number. Lines with nothing like an ID are passed over."""
    numbered = enumerate(tidy(text).splitlines(), 1)
    lines = {number: line for number, line in numbered if line and not line.lstrip().startswith("#")}
    match_ids = {number: line for number, line in lines.items() if _is_lone_match_id(line)}
    found: list[tuple[int, Position | InputError]] = []
    step = 0
    for number, line in lines.items():
        if not holds_id(line):
            continue
        # Diagrams give the Match ID a line of its own. The first one shows on which side they keep it.
        step = step or (-1 if number - 1 in match_ids else 1)
        try:
            found.append((number, _read_line(f"{line.partition(' #')[0]} {match_ids.get(number + step, '')}")))
        except InputError as error:
            found.append((number, error))
    return found


def holds_id(line: str) -> bool:
    """Whether the line has an XGID or a Position ID, or starts with a damaged one."""
    if _XGID.search(line):
        return True
    tokens = _id_tokens(line)
    if not tokens or _is_lone_match_id(line):
        return False
    labelled_or_first = _LABELS.search(line) or not re.search("[A-Za-z]", line[: line.index(tokens[0])])
    return any(map(_is_position_id, tokens)) or bool(labelled_or_first and len(tokens[0]) <= POSITION_ID_LENGTH + 3)


def _is_lone_match_id(line: str) -> bool:
    tokens = _id_tokens(line)
    if len(tokens) != 1 or _XGID.search(line):
        return False
    bare = len(tokens[0]) == MATCH_ID_LENGTH and line.strip() == tokens[0] and tokens[0][-1] in "ABCDEFGH"
    return bare or bool(_MATCH_LABEL.search(line[: line.index(tokens[0])]))


def _id_tokens(line: str) -> list[str]:
    """Runs of base64 that are neither words nor plays nor numbers."""
    return [
        token
        for token in _TOKEN.findall(_LABELS.sub(" ", line))
        if len(token) >= 9 and ("AAA" in token or "AA" in token[-4:] or _is_jumble(token) or _is_position_id(token))
    ]


def _is_position_id(token: str) -> bool:
    with suppress(InputError):
        return token[-1] in "AQgw" and not _WORD.fullmatch(token) and bool(read_position_id(token))
    return False


def _is_jumble(token: str) -> bool:
    # Names in CamelCase have lone capitals; an ID nearly always has some side by side.
    return bool(re.search("[A-Z][A-Z]", token) and re.search("[a-z]", token) and re.search("[a-z0-9+/][A-Z]", token))


def _read_line(line: str) -> Position:
    line = _LABELS.sub(" ", line.partition(" #")[0].partition("\t#")[0])
    if found := _XGID.search(line):
        position = read_xgid(found[1] or found[2])
        before, after = line[: found.start()], line[found.end() :]
    else:
        position_text, match_text = _pick_gnubg_ids(line)
        position = _from_gnubg_ids(position_text, match_text)
        before, _, after = line.replace(match_text or "\n", " ").partition(position_text)
    if _DICE.fullmatch(before.strip(" \t,;\"'")):
        raise InputError(f"{before.strip()!r} may be dice or a number; put dice after the ID")
    dice = _DICE_AFTER_ID.match(after)
    return _with_dice(position, dice and re.sub("[\"']", "", dice[1])).check()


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
