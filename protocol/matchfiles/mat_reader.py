"""Reads Jellyfish-style .mat and .txt matches, as XG, Snowie, gnubg and the online sites write them."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.game import Act
from barpoint.engine.rules.turn import turned
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side
from barpoint.protocol.ids.pasted import tidy
from barpoint.protocol.pipe.lines import LONGEST_LINE

from .transcript import Entry, Event, GameTranscript, Transcript

_LENGTH = re.compile(r"(?i)(\d{1,5})[ -]*points? +match\b")
_GAME = re.compile(r"(?i)game +\d+\W*$")
_PLAYERS = re.compile(r"(\S.{0,199}?) ?: *(\d{1,5}) +(\S.{0,199}?) ?: *(\d{1,5})$")
_TAG = re.compile(r'; *\[(\w+) +"([^"]*)"\]')
_ROW_NUMBER = re.compile(r" *\d+\)")
_ENTRY = re.compile(
    r"(?i)(?<![\w/])(?:(\d\d):|(doubles|takes|accepts|drops|passes|rejects|beavers|raccoons|wins|losses|resigns?)\b)"
)
_ILLEGAL_PLAY = re.compile(r"(?i)illegal play(?: *\((.*)\))?")
_KINDS: dict[str, Act | Event] = {
    "doubles": Act.DOUBLE,
    "takes": Act.TAKE,
    "accepts": Act.TAKE,
    "drops": Act.PASS,
    "passes": Act.PASS,
    "rejects": Act.PASS,
    "beavers": Act.BEAVER,
    "raccoons": Event.RACCOON,
    "wins": Event.WIN,
}
# A row's only entry belongs to the right-hand player if it starts past this column.
_LAST_LEFT_COLUMN = 15


def looks_like_mat(text: str) -> bool:
    return any(_GAME.match(line.strip()) for line in text.splitlines()) and bool(
        re.search(r"\d\)\s+\d\d:|(?i:point\s+match)", text)
    )


def read_mat(text: str) -> list[Transcript]:
    """One transcript for each `N point match` heading."""
    transcripts: list[Transcript] = []
    tags: dict[str, str] = {}
    for number, raw in enumerate(text.splitlines(), 1):
        if len(raw) > LONGEST_LINE:
            raise InputError(f"line {number} is longer than {LONGEST_LINE} characters")
        line = raw.expandtabs().replace("\xa0", " ").replace("\ufeff", "").rstrip()
        content = " ".join(line.split())
        games = transcripts[-1].games if transcripts else []
        if content.startswith((";", "#")):
            tags |= {name.lower(): value.lower() for name, value in _TAG.findall(content)}
        elif heading := _LENGTH.match(content):
            transcripts.append(_new_transcript(int(heading[1]), tags))
            tags = {}
        elif _GAME.match(content):
            if not transcripts:
                raise InputError(f"line {number}: a game begins before any heading such as `7 point match`")
            games.append(GameTranscript(number))
        elif games and not games[-1].entries and not _ROW_NUMBER.match(line) and (players := _PLAYERS.match(content)):
            games[-1].score = int(players[2]), int(players[4])
            if len(games) == 1:
                transcripts[-1].names = players[1].strip(), players[3].strip()
        elif games and (_ROW_NUMBER.match(line) or _ENTRY.match(content)):
            games[-1].entries += _read_row(number, tidy(line))
    return transcripts


def _new_transcript(length: int, tags: dict[str, str]) -> Transcript:
    if tags.get("variation", "backgammon") not in ("backgammon", "standard", ""):
        raise InputError(f"this is a match of {tags['variation']}, and barpoint plays only standard backgammon")
    return Transcript(
        length,
        crawford_rule=tags.get("crawford") != "off",
        jacoby=tags.get("jacoby") == "on",
        beavers=tags.get("beaver") == "on",
    )


def _read_row(number: int, line: str) -> list[Entry]:
    line = re.sub(r"\(\d+;[^)]*\)|(;.*)", lambda found: "" if found[1] else found[0], line)
    # Names inside a Snowie position could pass for entries, so search a copy with it blanked out.
    starts = list(_ENTRY.finditer(re.sub(r"\(\d+;[^)]*\)", lambda found: " " * len(found[0]), line)))
    ends = [start.start() for start in starts[1:]] + [len(line)]
    lead = _ROW_NUMBER.sub("", line[: starts[0].start() if starts else len(line)], count=1).strip()
    if lead or len(starts) > 3:
        return [Entry(number, 0, Event.UNREADABLE, text=line.strip())]
    entries = []
    for order, (start, end) in enumerate(zip(starts, ends, strict=False)):
        seat = int(order > 0 or start.start() > _LAST_LEFT_COLUMN)
        rest = line[start.end() : end].strip()
        if start[1]:
            entries.append(_read_play(number, seat, start[1], rest))
        elif kind := _KINDS.get(start[2].lower()):
            points = re.search(r"\d{1,9}", rest)
            entries.append(Entry(number, seat, kind, points=int(points[0]) if points else 0))
    return entries


def _read_play(number: int, seat: int, roll: str, text: str) -> Entry:
    if not set(roll) <= set("123456"):
        return Entry(number, seat, Event.UNREADABLE, text=f"{roll}: {text}")
    entry = Entry(number, seat, Act.PLAY, (int(max(roll)), int(min(roll))), text)
    if illegal := _ILLEGAL_PLAY.match(text):
        return replace(entry, text="marked as an illegal play", board=_snowie_board(illegal[1] or "", seat))
    if re.match(r"(?i)can.?n?.?t move|no move", text):
        return replace(entry, text="")
    return replace(entry, text=None) if "??" in text and "/" not in text else replace(entry, text=text.strip("!? "))


def _snowie_board(text: str, mover: int) -> bytes | None:
    """Snowie gives the position after the play, seen by the next player: the other's bar, points, own bar."""
    try:
        other_bar, *cells, own_bar = map(int, text.split(";")[12:38])
        if len(cells) != 24:
            return None
        board = board_from_counts(*counts_by_side(cells, own_bar, other_bar))
    except ValueError:
        return None
    return board if mover == 1 else turned(board)
