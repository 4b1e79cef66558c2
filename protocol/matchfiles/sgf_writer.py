"""Writes matches as gnubg's SGF. White is seat 0."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from barpoint.engine.opinions import Opinion
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.events import Event, SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.plays import steps_of
from barpoint.engine.rules.position import LARGEST_CUBE, Act, Position
from barpoint.engine.rules.turn import result_of
from barpoint.engine.rules.variation import Variation

from .sgf_analysis import write_opinions
from .sgf_syntax import COLOURS, letter_of, step_letters, unescaped, written

REMARK = "To {} here loses {:.3f}."
# A remark belongs to the analysis, and is not read back as a player's comment.
REMARK_PATTERN = re.compile(r"To (?:resign|accept) a [a-z ]+ here loses \d+\.\d{3}\.")

_CUBE_WORDS: dict[Act | SetUp, str] = {Act.DOUBLE: "double", Act.TAKE: "take", Act.PASS: "drop", Act.BEAVER: "double"}


@dataclass
class Annotations:
    """What an analysis adds to a game as a whole."""

    root: str = ""  # properties, already written
    remark: str = ""  # on the resignation, for the last node's comment


def write_sgf(match: Match, annotations: Sequence[Annotations] = ()) -> str:
    trees = []
    for number, game in enumerate(match.games):
        added = annotations[number] if annotations else Annotations()
        root = _root(match, number, game) + added.root + written("FT", *game.faults) + _comment(game.comment)
        trees.append("\n;".join([f"(;{root}", *_nodes(game, match.variation, added.remark)]) + ")\n")
    return "".join(trees)


def source_of(path: Path) -> str | None:
    """For a file of barpoint's with analysis in it, the name of the file that was analysed."""
    with path.open("rb") as file:
        head = file.readline(1 << 16).decode(errors="replace")
    found = re.match(r"\(;FF\[4\]GM\[6\]CA\[UTF-8\]AP\[barpoint:.*?\]SO\[((?:[^\\\]]|\\.)*)\]", head)
    return unescaped(found[1]) if found else None


def text_property(name: str, value: object) -> str:
    return written(name, " ".join(str(value).split())) if value else ""


def _comment(*parts: str) -> str:
    text = "\n".join(filter(None, parts))
    return written("C", text) if text else ""


def _root(match: Match, number: int, game: GameRecord) -> str:
    # Slow to import, and the reader of SGF needs only this module's tables.
    from importlib.metadata import version

    start, details = game.start, match.details
    rules = {
        "NoCube": start.cube_limit == 1,
        "Crawford": match.length and match.crawford_rule,
        "CrawfordGame": start.crawford,
        "Jacoby": start.jacoby and not match.length,
        "Nackgammon": match.variation == Variation.NACKGAMMON,
        # gnubg passes over these two.
        "Beavers": start.beavers and not match.length,
        f"CubeLimit{start.cube_limit}": 1 < start.cube_limit < LARGEST_CUBE,
    }
    ratings = [rating and f"{rating:g}" for rating in details.ratings]
    facts = dict(zip(("PW", "PB", "WR", "BR"), (*match.names, *ratings), strict=True))
    facts |= {"DT": game.date or details.date, "EV": details.event, "RO": details.round}
    facts |= {"PC": details.site, "AN": details.annotator}
    facts |= {"RU": ":".join(rule for rule, holds in rules.items() if holds), "RE": _result(game)}
    return (
        f"FF[4]GM[6]CA[UTF-8]AP[barpoint:{version('barpoint')}]"
        f"MI[length:{match.length}][game:{number}][ws:{start.score[0]}][bs:{start.score[1]}]"
        + "".join(text_property(name, value) for name, value in facts.items())
        + (written("GC", details.comment) if details.comment and not number else "")
    )


def _result(game: GameRecord) -> str | None:
    if game.winner is None:
        return None
    is_played_out = game.margin or game.events[-1].kind == Act.PASS
    # gnubg ends an unfinished game only by a resignation, for which it looks at the first letter alone.
    return f"{COLOURS[game.winner]}+{game.points}{'' if is_played_out else 'R' if game.resigned_at else 'R(forfeit)'}"


def _nodes(game: GameRecord, variation: Variation, remark: str) -> list[str]:
    """Set-ups are written as the difference that they make, so their comments go with the node that follows."""
    nodes: list[tuple[str, list[str]]] = []  # each with its comments
    expected, comments = Position(variation.board), []
    for event in game.events:
        comments.append(event.comment)
        if event.kind != Act.PLAY and event.kind not in _CUBE_WORDS:
            continue
        analysis = _analysis(event.opinions, event.before, event.action.board if event.action else None)
        is_out_of_turn = bool(nodes) and expected.player != event.before.player
        nodes += [(node, []) for node in _set_up(expected, event.before, is_out_of_turn)]
        nodes.append((_act(event) + analysis, comments))
        is_unrated = event.kind == Act.PLAY and not (event.action and event.action.board)
        expected, comments = event.before if is_unrated else event.after, []
    if not game.over and (not nodes or isinstance(game.events[-1].kind, SetUp) or game.events[-1].kind == Act.ROLL):
        turn = _turn(game.position) + ("" if nodes else _analysis(game.opinions, game.position, None))
        nodes += [(node, []) for node in (*_set_up(expected, game.position), turn)]
    if nodes:
        nodes[-1][1].extend([*comments, remark])
    return [node + _comment(*texts) for node, texts in nodes]


def _analysis(opinions: Sequence[Opinion], position: Position, played: bytes | None) -> str:
    def place_of_play(opinion: Opinion) -> int | None:
        results = (result_of(position.board, play.steps) for play in opinion.plays)
        return next((place for place, result in enumerate(results) if result == played), None) if played else None

    return write_opinions(opinions, position, list(map(place_of_play, opinions)))


def _set_up(expected: Position, position: Position, is_out_of_turn: bool = False) -> Iterator[str]:
    """The nodes that lead to `position`, where play alone has not."""
    if (expected.seen_by(0) != position.seen_by(0)).any():
        sides = [
            "".join(f"[{letter_of(point, seat)}]" * int(position.seen_by(seat)[point]) for point in range(1, BAR + 1))
            for seat in (0, 1)
        ]
        yield f"PL[{COLOURS[position.player]}]AE[a:y]AW{sides[0]}AB{sides[1]}"
    elif is_out_of_turn:
        yield f"PL[{COLOURS[position.player]}]"
    if expected.cube != position.cube:
        yield f"CV[{position.cube}]"
    if expected.cube_owner != position.cube_owner:
        yield f"CP[{'c' if position.cube_owner is None else 'wb'[position.cube_owner]}]"


def _turn(position: Position) -> str:
    return f"PL[{COLOURS[position.player]}]" + ("DI[{}{}]".format(*position.dice) if position.dice else "")


def _act(event: Event) -> str:
    colour, dice, action = COLOURS[event.seat], event.before.dice, event.action
    if not dice:
        return f"{colour}[{_CUBE_WORDS[event.kind]}]"
    if action and action.board:
        return f"{colour}[{dice[0]}{dice[1]}{step_letters(steps_of(action.path), event.seat)}]"
    return _turn(event.before)
