"""Finds the ID in one line of text, whatever stands around it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.dice import Dice
from barpoint.engine.rules.position import Position
from barpoint.engine.rules.variation import variation_named

from .fibs import FIBS, read_fibs
from .gnubg_ids import MATCH_ID_LENGTH, POSITION_ID_LENGTH, is_position_id, position_id, read_match_id, read_position_id
from .links import without_links
from .ogid import OGID, read_ogid
from .overrides import AS_GIVEN, Overrides
from .snowie import SNOWIE, read_snowie
from .words import dice_in, match_in
from .xgid import XGID, read_xgid

LONGEST_CLIPBOARD = 100_000

CLEAN_GNUBG_ID = re.compile(r"([A-Za-z0-9+/]{14})(?::([A-Za-z0-9+/]{12}))?(?: ([1-6][1-6]))?")
CLEAN_XGID = re.compile(
    r"(?:XGID=)?([-a-z][-A-Za-z]{24}[-A-Z]):[0-9]+:-?[01]:(?P<turn>-?1):[0-9D:]{11,30}(?: [1-6][1-6])?"
)
LABELS = re.compile(r"(?i)(?<![\w+/])(?:gnu ?bg|position|match)[ _-]?id(?![\w+/])")
_START = re.compile(r"(?i)[\s\"']*(?:start|(nackgammon))(?![\w+/])")
_START_ALONE = re.compile(r"start|(?i:start|nackgammon)[\s,;]+\d[- ]?\d(?:\s*[,;\t].*)?")
_FOR_SEVERAL = "`analyse` takes several"
# The forms that hold a whole position in one piece, unlike gnubg's pair of IDs.
_WHOLE_FORMS: dict[re.Pattern[str], Callable[[str], Position]] = {
    FIBS: read_fibs,
    XGID: read_xgid,
    OGID: read_ogid,
    SNOWIE: read_snowie,
}
_TOKEN = re.compile(r"[A-Za-z0-9+/]+")
_MATCH_LABEL = re.compile(r"(?i)match[ _-]?id\W*$")
_DICE = re.compile(r"(\d)(?:\s*[-,;/]\s*|\s*)(\d)")
_HYPHENS = str.maketrans({"\ufeff": "", "\u200b": "", "\u2010": "-", "\u2013": "-", "\u2212": "-"})


def tidy(text: str) -> str:
    """Undoes what word processors and web pages do to spaces, digits, hyphens and IDs."""
    return without_links(text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_HYPHENS))


def read_dice(text: str) -> Dice:
    found = _DICE.fullmatch(tidy(text).strip(" \t\r\n\"'"))
    if not found or not set(found.groups()) <= set("123456"):
        raise InputError(f"dice are two numbers from 1 to 6, such as 31; {text[:40]!r} is not")
    return int(max(found.groups())), int(min(found.groups()))


def read_line(line: str, overrides: Overrides = AS_GIVEN) -> Position:
    """The line's one position, checked. Dice beside the ID replace any inside it."""
    if clean := CLEAN_GNUBG_ID.fullmatch(line):
        return _checked(_from_gnubg_ids(clean[1], clean[2]), clean[3], overrides)
    if len(line) > LONGEST_CLIPBOARD:
        raise InputError(f"the line is longer than {LONGEST_CLIPBOARD:,} characters")
    line = LABELS.sub(" ", without_comment(line))
    for pattern, read in _WHOLE_FORMS.items():
        if found := pattern.search(line):
            if any(_id_text(other) != _id_text(found) for other in pattern.finditer(line)):
                raise InputError(f"the line holds several positions, where one is needed; {_FOR_SEVERAL}")
            dice = dice_in(line[: found.start()], line[found.end() :], id_is_bare=False)
            return _checked(read(_id_text(found)), dice, overrides)
    if (start := _START.match(line)) and not _id_tokens(line):
        line = position_id(variation_named(start[1] or "backgammon").board) + line[start.end() :]
    position_text, match_text = _pick_gnubg_ids(line)
    position = _from_gnubg_ids(position_text, match_text)
    before, _, after = line.replace(match_text or "\n", " ").partition(position_text)
    if not match_text:
        position = match_in(f"{before} {after}").apply(position)
    return _checked(position, dice_in(before, after, id_is_bare=not match_text), overrides)


def without_comment(line: str) -> str:
    """Snowie's text has the players' names, which may hold a #."""
    return line if "#" not in line or SNOWIE.match(line) else line.partition(" #")[0].partition("\t#")[0]


def comment_in(line: str) -> str:
    """What `without_comment` leaves out, less its #."""
    found = None if SNOWIE.match(line) else re.search(r"\s#+(.*)", line)
    return found[1].strip() if found else ""


def is_clean(line: str) -> bool:
    """Whether it is an ID as programs write it, perhaps with dice, and nothing else."""
    if CLEAN_GNUBG_ID.fullmatch(line):
        return line[POSITION_ID_LENGTH - 1] in "AQgw" and not (line.isalpha() and line[1:].islower())
    return bool(CLEAN_XGID.fullmatch(line))


def names_start(line: str) -> bool:
    """Alone on a line and with a capital, the word is more likely a heading."""
    return bool(_START_ALONE.fullmatch(without_comment(line[:200]).strip()))


def id_spans(line: str) -> list[tuple[int, int]]:
    """Where each position's ID begins and ends. A Match ID counts as part of the Position ID beside it."""
    spans = []
    for pattern in _WHOLE_FORMS:
        spans += [found.span() for found in pattern.finditer(line)]
        line = pattern.sub(lambda found: " " * len(found[0]), line)
    ids = set(_id_tokens(line))
    tokens = [token for token in _TOKEN.finditer(line) if token[0] in ids]
    match_id_step = -1 if tokens and len(tokens[0][0]) == MATCH_ID_LENGTH else 1
    for at, token in enumerate(tokens):
        if len(token[0]) != MATCH_ID_LENGTH and (is_position_id(token[0]) or re.search("AA|[+/]", token[0])):
            beside = tokens[at + match_id_step] if 0 <= at + match_id_step < len(tokens) else token
            other = beside if len(beside[0]) == MATCH_ID_LENGTH else token
            spans.append((min(token.start(), other.start()), max(token.end(), other.end())))
    return sorted(spans)


def holds_id(line: str) -> bool:
    """Whether the line has a position in any form, or something that looks like a damaged one."""
    line = line[:LONGEST_CLIPBOARD]
    if holds_whole_position(line) or names_start(line):
        return True
    tokens = _id_tokens(line)
    if not tokens or is_lone_match_id(line):
        return False
    if any(map(is_position_id, tokens)):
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
        if len(token) >= 9 and ("AAA" in token or "AA" in token[-4:] or _is_jumble(token) or is_position_id(token))
    ]


def _is_jumble(token: str) -> bool:
    # Names in CamelCase have lone capitals; an ID nearly always has some side by side.
    return bool(re.search("[A-Z][A-Z]", token) and re.search("[a-z]", token) and re.search("[a-z0-9+/][A-Z]", token))


def _pick_gnubg_ids(line: str) -> tuple[str, str | None]:
    tokens = _id_tokens(line)
    positions = list(dict.fromkeys(token for token in tokens if len(token) == POSITION_ID_LENGTH))
    if len(positions) > 1:
        raise InputError(f"the line holds {len(positions)} Position IDs, where one is needed; {_FOR_SEVERAL}")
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


def _checked(position: Position, typed_dice: str | None, overrides: Overrides) -> Position:
    dice = read_dice(typed_dice) if typed_dice else None
    if overrides.after:
        # Dice inside the ID are those of the first play, and dice beside it follow the last.
        return replace(overrides, dice=overrides.dice or dice).apply(position)
    return overrides.apply((replace(position, dice=dice) if dice else position).check())
