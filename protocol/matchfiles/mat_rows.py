"""Reads one row of a .mat game, which has a column for each player."""

import re
from collections.abc import Iterator

from barpoint.engine.errors import InputError
from barpoint.engine.rules.position import Act
from barpoint.protocol.ids.snowie import read_snowie

from .game_replay import CANNOT_MOVE
from .transcript import Entry, EntryKind, StatedResult, play_entry

ROW_NUMBER = re.compile(r" *\d+\)")
ENTRY = re.compile(
    r"(?i)(?<![\w/])(?:(\d\d):|(doubles|takes|accepts|drops|passes|rejects|beavers|raccoons|wins|loss?es|resigns?)\b)"
)
_NEXT_ROW_NUMBER = re.compile(r"(?<= )(?=\d{1,3}\)(?: |$))")
_SNOWIE_POSITION = r"\(\d+;[^)]*\)"
_ILLEGAL_PLAY = re.compile(r"(?i)illegal play(?: *\((.*)\))?")
_KINDS: dict[str, Act | EntryKind] = {
    "doubles": Act.DOUBLE,
    "takes": Act.TAKE,
    "accepts": Act.TAKE,
    "drops": Act.PASS,
    "passes": Act.PASS,
    "rejects": Act.PASS,
    "beavers": Act.BEAVER,
    "raccoons": Act.BEAVER,
}
# A row's only entry belongs to the right-hand player if it starts past this column.
_LAST_LEFT_COLUMN = 15


def read_rows(number: int, line: str) -> Iterator[Entry | StatedResult]:
    """Some sites run the row with the result on from the one before, so a line may hold two."""
    line = re.sub(rf"{_SNOWIE_POSITION}|(;.*)", lambda found: "" if found[1] else found[0], line)
    first, *others = [part for part in _NEXT_ROW_NUMBER.split(line) if part.strip()] or [""]
    yield from _read_row(number, line[: line.index(first) + len(first)])
    for other in others:
        yield from _read_row(number, f"  {other}")


def _read_row(number: int, line: str) -> Iterator[Entry | StatedResult]:
    # Names inside a Snowie position could pass for entries, so search a copy with it blanked out.
    starts = list(ENTRY.finditer(re.sub(_SNOWIE_POSITION, lambda found: " " * len(found[0]), line)))
    ends = [start.start() for start in starts[1:]] + [len(line)]
    lead = ROW_NUMBER.sub("", line[: starts[0].start() if starts else len(line)], count=1).strip()
    if len(starts) > 3 or re.search(r"\w/\w", lead):
        yield Entry(number, 0, EntryKind.UNREADABLE, text=line.strip())
        return
    if re.search(r"\w", lead):
        yield Entry(number, 0, EntryKind.STRAY, text=" ".join(lead.split()))
    loser = None
    for order, (start, end) in enumerate(zip(starts, ends, strict=False)):
        seat = int(order > 0 or start.start() > _LAST_LEFT_COLUMN)
        word, rest = (start[2] or "").lower(), line[start.end() : end].strip()
        points = int(found[0]) if (found := re.search(r"\d{1,9}", rest)) else 0
        if start[1]:
            yield _read_play(number, seat, (int(start[1][0]), int(start[1][1])), rest)
        elif word in _KINDS:
            yield Entry(number, seat, _KINDS[word], points=points)
        elif word == "wins":
            yield StatedResult(number, seat if loser is None else 1 - loser, points, "match" in rest.lower())
        elif word.startswith("los"):
            loser = seat
            yield StatedResult(number, 1 - seat, points, "match" in rest.lower())


def _read_play(number: int, seat: int, dice: tuple[int, int], text: str) -> Entry:
    if illegal := _ILLEGAL_PLAY.match(text):
        return play_entry(number, seat, dice, None, _board_after(illegal[1] or "", seat))
    if re.match(r"(?i)can.?n?.?t move|no move", text):
        return play_entry(number, seat, dice, CANNOT_MOVE)
    return play_entry(number, seat, dice, None if "??" in text and "/" not in text else text.strip("!? "))


def _board_after(snowie_text: str, mover: int) -> bytes | None:
    """Snowie gives the position after an illegal play, with the other side on roll."""
    try:
        position = read_snowie(snowie_text)
    except (InputError, ValueError):
        return None
    return position.seen_by(position.player if mover == 1 else 1 - position.player).tobytes()
