"""Reads gnubg's SGF matches. White is seat 0, and the letters a to x are White's points 1 to 24."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.game import Act
from barpoint.protocol.ids.gnubg_ids import board_from_counts

from .transcript import Entry, Event, GameTranscript, Transcript

_TOKEN = re.compile(r"[();]|[A-Z]+|\[((?:[^\\\]]++|\\.)*+)(\]|\\?\Z)", re.DOTALL)
_PLAY = re.compile(r"([1-6])([1-6])((?:[a-z]{2}){0,4})")
_CUBE_ACTS = {"double": Act.DOUBLE, "take": Act.TAKE, "drop": Act.PASS}
_SEATS = {"W": 0, "B": 1}


@dataclass
class _Node:
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)

    def first(self, name: str, default: str = "") -> str:
        return (self.values.get(name) or [default])[0]


def looks_like_sgf(text: str) -> bool:
    return bool(re.search(r"(?m)^\W{0,3}\(\s{0,9};\s{0,9}[A-Z]{2}\[", text))


def read_sgf(text: str) -> list[Transcript]:
    transcripts: list[Transcript] = []
    for root, *nodes in _games(text):
        if root.first("GM") != "6":
            if transcripts and "GM" not in root.values:
                break
            raise InputError(f"line {root.line}: this SGF file is not of backgammon")
        facts = {key: int(value) for key, value in re.findall(r"(\w+):(\d{1,5})", " ".join(root.values.get("MI", [])))}
        if not transcripts or facts.get("game") == 0:
            transcripts.append(_new_transcript(root, facts.get("length", 0)))
        game = GameTranscript(root.line, (facts["ws"], facts["bs"]) if {"ws", "bs"} <= facts.keys() else None)
        game.entries = [entry for node in nodes for entry in _entries(node)]
        # The result stands first in the file; it means nothing if the file stops before the game does.
        if (result := re.match(r"([WB])\+(\d{1,9})", root.first("RE"))) and "end" in root.values:
            game.entries.append(Entry(root.line, _SEATS[result[1]], Event.WIN, points=int(result[2])))
        transcripts[-1].games.append(game)
    return transcripts


def _new_transcript(root: _Node, length: int) -> Transcript:
    rules = root.first("RU").split(":")
    if variation := next((rule for rule in rules if rule.startswith(("Nack", "Hyper"))), None):
        raise InputError(f"this is a match of {variation}, and barpoint plays only standard backgammon")
    names = root.first("PW", "White"), root.first("PB", "Black")
    return Transcript(length, names, crawford_rule="Crawford" in rules, jacoby="Jacoby" in rules)


def _games(text: str) -> Iterator[list[_Node]]:
    """The main line of each game tree. The root of a tree that is complete gets the value `end`."""
    nodes: list[_Node] = []
    values: list[str] = []
    depth, line, read, in_main_line = 0, 1, 0, True
    for token in _TOKEN.finditer(text):
        line += text.count("\n", read, token.start())
        read = token.start()
        if token[0] == "(":
            depth += 1
        elif token[0] == ")" and depth:
            depth -= 1
            in_main_line = not depth
            if nodes and not depth:
                nodes[0].values["end"] = []
                yield nodes
                nodes = []
        elif not depth or not in_main_line:
            continue
        elif token[0] == ";":
            nodes.append(_Node(line))
        elif token[2] == "]":
            values.append(re.sub(r"\\(.)", r"\1", token[1]))
        elif nodes and token[1] is None:
            values = nodes[-1].values.setdefault(token[0], [])
    if nodes:
        yield nodes


def _entries(node: _Node) -> Iterator[Entry]:
    if "AW" in node.values or "AB" in node.values:
        yield _set_up(node)
    if node.first("CV").isdecimal():
        yield Entry(node.line, -1, Event.CUBE_VALUE, points=int(node.first("CV")[:9]))
    if node.first("CP") in ("w", "b", "c"):
        yield Entry(node.line, "wb".find(node.first("CP")), Event.CUBE_OWNER)
    for colour, seat in _SEATS.items():
        for value in node.values.get(colour, [])[:1]:
            if value in _CUBE_ACTS:
                yield Entry(node.line, seat, _CUBE_ACTS[value])
            elif play := _PLAY.fullmatch(value):
                points = [str(_point(letter, seat)) for letter in play[3]]
                steps = " ".join(map("/".join, zip(points[::2], points[1::2], strict=True)))
                yield Entry(node.line, seat, Act.PLAY, (int(max(play[1], play[2])), int(min(play[1], play[2]))), steps)
            else:
                yield Entry(node.line, seat, Event.UNREADABLE, text=value)


def _point(letter: str, seat: int) -> int:
    point = ord(letter) - ord("a") + 1
    return {"y": BAR, "z": 0}.get(letter, BAR - point if seat else point)


def _set_up(node: _Node) -> Entry:
    sides = []
    for seat, name in enumerate(("AW", "AB")):
        points = [_point(value, seat) for value in node.values.get(name, []) if re.fullmatch("[a-y]", value)]
        sides.append([points.count(point) for point in range(1, BAR + 1)])
    try:
        return Entry(node.line, 0, Event.SET_UP, board=board_from_counts(*sides))
    except InputError as error:
        return Entry(node.line, 0, Event.UNREADABLE, text=str(error))
