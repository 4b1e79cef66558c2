"""Reads Jellyfish-style .mat and .txt matches, as XG, Snowie, gnubg and the online sites write them, and .gam games."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE
from barpoint.engine.rules.turn import turned
from barpoint.engine.rules.variation import variation_named
from barpoint.protocol.ids.id_line import tidy
from barpoint.protocol.ids.xgid import cube_limit, read_board
from barpoint.protocol.lines import split_lines
from barpoint.protocol.pipe.lines import LONGEST_LINE

from .mat_rows import ENTRY, ROW_NUMBER, read_rows
from .transcript import (
    CENTRE,
    Entry,
    EntryKind,
    GameTranscript,
    StatedResult,
    Transcript,
    read_date,
    read_rating,
    signed_cube_entries,
)

_LENGTH = re.compile(r"(?i)(\d{1,5})[ -]*points? +match\b|(?:money|unlimited) (?:game|session|match)$")
_GAME = re.compile(r"(?i)game +\d+\W*$")
_ANY_GAME = re.compile(r"(?i)(?:^|[\r\n])\W{0,80}game[ \t\xa0]{1,9}\d{1,9}[^\w\r\n]{0,200}(?:[\r\n]|$)")
_PLAYERS = re.compile(r"(.{0,200}?) ?: *(\d{1,5}) (.{0,200}?) ?: *(\d{1,5})$")
# A .gam file is one game: a line with the two names, and then the rows.
_LONE_GAME = re.compile(r"\s{0,99}([^\r\n]{1,400})[\r\n]\s{0,99}1\)[ \t\xa0]{1,200}\d\d:")
_GAM_NAME_WIDTH = 31
_TAG = re.compile(r'\[(\w[\w ]{0,40}?) "(.*?)"\]')
_SET_POSITION = re.compile(r"(?i); ?set pos ?= ?([^/ ]*)(?:/(-?\d{1,2}))?")
_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(("off", "false", "no", "0"), False)


def looks_like_mat(text: str) -> bool:
    return bool(_ANY_GAME.search(text) and re.search(r"\d\)\s{1,200}\d\d:|(?i:points?\s{1,9}match)", text))


def looks_like_gam(text: str) -> bool:
    return bool(_LONE_GAME.match(text))


def read_gam(text: str) -> Transcript:
    """The file says nothing of a match, so the game is taken to be for money."""
    reader = _Reader()
    reader.matches.append((transcript := Transcript(0), {}))
    reader.begin_game(1)
    reader.read_all(text)
    heading = text.lstrip().splitlines()[0].expandtabs().replace("\xa0", " ").strip()
    if transcript.games[0].score is None:
        left, gap, right = heading.partition("  ")
        transcript.names = (left, right) if gap else (heading[:_GAM_NAME_WIDTH], heading[_GAM_NAME_WIDTH:])
    return replace(transcript, money_reason="a .gam file does not give the length of its match")


def read_mat(text: str) -> list[Transcript]:
    """One transcript for each `N point match` heading that has games."""
    reader = _Reader()
    reader.read_all(text)
    return [_tagged(transcript, tags) for transcript, tags in reader.matches if transcript.games]


class _Reader:
    def __init__(self) -> None:
        self.matches: list[tuple[Transcript, dict[str, str]]] = []
        self._tags: dict[str, str] = {}
        self._game: GameTranscript | None = None
        self._columns_swapped = False

    def read_all(self, text: str) -> None:
        for number, raw in enumerate(split_lines(text), 1):
            if len(raw) > LONGEST_LINE:
                raise InputError(f"line {number} is longer than {LONGEST_LINE} characters")
            self._read(number, raw.expandtabs().replace("\xa0", " ").replace("\ufeff", "").rstrip())

    def _read(self, number: int, line: str) -> None:
        content, game = " ".join(line.split()), self._game
        is_comment = content.startswith((";", "#", "["))
        # A name may begin like a comment.
        may_name_players = game and not game.entries and not (is_comment and (game.score or " : " not in content))
        if game and may_name_players and not ROW_NUMBER.match(line) and (players := _PLAYERS.match(content)):
            self._name_players(game, players)
        elif game and (set_position := _SET_POSITION.match(content)):
            self._add(game, _set_up(number, set_position))
        elif is_comment:
            self._tags |= {name.lower(): value.strip() for name, value in _TAG.findall(content)}
            # Some editors list an XGID for each move, which nobody wrote.
            if game and not game.result and not _TAG.search(content) and not re.match(r"\W*XGID=\S*$", content):
                game.comment(content.lstrip(";#"))
        elif heading := _LENGTH.match(content):
            self.matches.append((Transcript(int(heading[1] or 0), ("", "")), {}))
            self._game = None
        elif _GAME.match(content):
            self.begin_game(number)
        elif game and (ROW_NUMBER.match(line) or ENTRY.match(content) or re.search(r"\d\d: ?\w+/\w", content)):
            self._add(game, list(read_rows(number, tidy(line))))

    def begin_game(self, number: int) -> None:
        if not self.matches:
            raise InputError(f"line {number}: a game begins before any heading such as `7 point match`")
        transcript, tags = self.matches[-1]
        if not transcript.games:
            tags |= self._tags
        self._game, self._tags, self._columns_swapped = GameTranscript(number), {}, False
        transcript.games.append(self._game)

    def _name_players(self, game: GameTranscript, players: re.Match[str]) -> None:
        transcript, _ = self.matches[-1]
        names, score = (players[1].strip(), players[3].strip()), (int(players[2]), int(players[4]))
        if len(transcript.games) == 1:
            transcript.names = names
        self._columns_swapped = names != transcript.names == names[::-1]
        game.score = score[::-1] if self._columns_swapped else score

    def _add(self, game: GameTranscript, found: list[Entry] | list[Entry | StatedResult]) -> None:
        for each in found:
            if isinstance(each, StatedResult):
                game.result = each._replace(winner=each.winner ^ self._columns_swapped)
            elif self._columns_swapped and each.seat != CENTRE:
                game.entries.append(replace(each, seat=1 - each.seat, board=each.board and turned(each.board)))
            else:
                game.entries.append(each)


def _set_up(number: int, found: re.Match[str]) -> list[Entry]:
    """The board is an XGID's, with the left-hand player's checkers in capitals. The cube's sign is gnubg's."""
    try:
        board = read_board(found[1], bottom_on_roll=True)
    except InputError:
        return [Entry(number, 0, EntryKind.UNREADABLE, text=found[0])]
    return [Entry(number, 0, EntryKind.SET_UP, board=board), *signed_cube_entries(number, int(found[2] or 0), 1)]


def _tagged(transcript: Transcript, tags: dict[str, str]) -> Transcript:
    crawford, jacoby, beavers = (_SWITCH.get(tags.get(name, "").lower()) for name in ("crawford", "jacoby", "beaver"))
    limit = int(tags["cubelimit"]) if re.fullmatch(r"[1-9]\d{0,5}", tags.get("cubelimit", "")) else LARGEST_CUBE
    names, ratings = _players(transcript.names, tags)
    event, round_, site = (tags.get(name) or None for name in ("event", "round", "site"))
    return replace(
        transcript,
        names=names,
        details=Details(read_date(tags.get("eventdate") or tags.get("date", "")), event, round_, site, ratings),
        crawford_rule=crawford,
        jacoby=jacoby,
        beavers=beavers,
        cube_limit=cube_limit(limit.bit_length() - 1),
        variation=variation_named(tags.get("variation") or "backgammon"),
    )


def _players(
    columns: tuple[str, str], tags: dict[str, str]
) -> tuple[tuple[str, str], tuple[float | None, float | None]]:
    """The names and ratings. `Player 1` in the tags need not be the left-hand column."""
    tagged = ["player 1", "player 2"]
    if any(name and name == tags.get(tag) for name, tag in zip(columns, tagged[::-1], strict=True)):
        tagged.reverse()
    left, right = (name or tags.get(tag, "") for name, tag in zip(columns, tagged, strict=True))
    left_rating, right_rating = (read_rating(tags.get(f"{tag} elo", "")) for tag in tagged)
    return (left, right), (left_rating, right_rating)
