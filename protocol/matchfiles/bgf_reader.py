"""Reads BGBlitz's .bgf matches: a line of JSON, then compressed binary JSON. Green is seat 0."""

import re
from itertools import pairwise
from typing import Any

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, CHECKERS, OFF
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position
from barpoint.engine.rules.variation import Variation, other_game, variation_starting_at
from barpoint.protocol.files import unpack
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side

from .smile import MAGIC, decode_smile
from .transcript import (
    CENTRE,
    Entry,
    EntryKind,
    GameTranscript,
    StatedResult,
    Transcript,
    cube_entries,
    play_entry,
    read_date,
    read_rating,
)

# About 200 games with their analysis.
MOST_UNPACKED = 16_000_000

_SEATS = {-1: 0, 1: 1}
# A move whose green die shows 7 is no play, and its red die says what it is.
_NO_PLAY = 7
_CUBE_ACTS = {1: Act.DOUBLE, 2: Act.TAKE, 3: Act.PASS}
_GAME_END, _BLOCKED, _RESIGNS = 4, 5, 9


def looks_like_bgf(content: bytes) -> bool:
    return bool(re.match(rb'\{[^\n]{0,200}"format" ?: ?"BGF"', content))


def read_bgf(content: bytes) -> Transcript:
    body = content.partition(b"\n")[2]
    try:
        return _transcript(decode_smile(body if body.startswith(MAGIC) else unpack(body, MOST_UNPACKED)))
    except InputError:
        raise
    except Exception as error:
        # A match of another shape raises whatever it runs into.
        raise InputError("cannot decode this BGBlitz file; export the match from BGBlitz as .mat") from error


def _transcript(match: Any) -> Transcript:
    # Without a limit, BGBlitz writes -1.
    length, limit = int(match["matchlen"]), int(match.get("cubeLimit") or -1)
    limit = LARGEST_CUBE if length or limit < 1 else min(limit, LARGEST_CUBE)
    event, round_, comment = (_text(match, name) or None for name in ("event", "round", "comment"))
    site = _text(match, "site") or _text(match, "location") or None
    ratings = read_rating(_text(match, "ratingGreen")), read_rating(_text(match, "ratingRed"))
    transcript = Transcript(
        length,
        (_text(match, "nameGreen"), _text(match, "nameRed")),
        details=Details(read_date(_text(match, "date")), event, round_, site, ratings, comment=comment),
        crawford_rule=bool(match.get("useCrawford")),
        jacoby=None if length else bool(match.get("useJacoby")),
        beavers=None if length else bool(match.get("useBeaver")),
        cube_limit=limit if match.get("useCube", True) else 1,
        is_whole=True,
    )
    scores = [(int(game["scoreGreen"]), int(game["scoreRed"])) for game in match["games"]]
    scores.append((int(match["finalGreen"]), int(match["finalRed"])))
    number = 1
    for game, (before, after) in zip(match["games"], pairwise(scores), strict=True):
        transcript.games.append(_game(number, game, before, after))
        number += 1 + len(game["moves"])
    if any(game["initial"].get("egyptian") for game in match["games"]):
        raise other_game("backgammon with the Egyptian rule")
    if match.get("gameMode"):
        transcript.variation = _variation_of(transcript.games[0])
    return transcript


def _text(fields: Any, name: str) -> str:
    return str(fields.get(name) or "").strip()


def _variation_of(game: GameTranscript) -> Variation:
    """BGBlitz does not publish what its numbers for the variations mean, so this goes by the first board."""
    board = game.entries[0].board or b""
    if variation := variation_starting_at(board):
        return variation
    raise other_game("Hypergammon" if Position(board).points[OFF] >= CHECKERS - 3 else None)


def _game(number: int, game: Any, before: tuple[int, int], after: tuple[int, int]) -> GameTranscript:
    initial = game["initial"]
    # The points are in Red's order, with Green's checkers positive, and the bars follow.
    *counts, green_bar, red_bar = map(int, initial["points"][: BAR + 1])
    board = board_from_counts(*counts_by_side(counts[::-1], green_bar, red_bar))
    recorded = GameTranscript(number, before, crawford=bool(game.get("isCrawford")))
    recorded.entries.append(Entry(number, 0, EntryKind.SET_UP, board=board))
    recorded.entries += cube_entries(number, int(initial["cube"]), _SEATS.get(initial["cubeOwner"], CENTRE))
    for at, move in enumerate(game["moves"], number + 1):
        if entry := _entry(at, move):
            recorded.entries.append(entry)
        recorded.comment(_text(move, "comment"))
    gains = [after[seat] - before[seat] for seat in (0, 1)]
    if (points := max(gains)) > 0:
        is_forfeit = bool(game.get("lostOnTime") or game.get("wasForfeit"))
        recorded.result = StatedResult(recorded.entries[-1].line, gains.index(points), points, is_unrated=is_forfeit)
    return recorded


def _entry(number: int, move: Any) -> Entry | None:
    seat, red, green = _SEATS[move["player"]], int(move["red"]), int(move["green"])
    steps = [(int(source), int(target)) for source, target in zip(move["from"], move["to"], strict=True) if source > 0]
    if green != _NO_PLAY:
        return play_entry(
            number, seat, (red, green), " ".join(f"{source}/{max(target, 0)}" for source, target in steps)
        )
    if red == _BLOCKED:
        # Its dice stand in place of the first step.
        return play_entry(number, seat, steps[0], "")
    if red in _CUBE_ACTS:
        return Entry(number, seat, _CUBE_ACTS[red])
    return (
        None
        if red in (_GAME_END, _RESIGNS)
        else Entry(number, seat, EntryKind.UNREADABLE, text=f"BGBlitz's action {red}")
    )
