"""Reads gnubg's SGF matches and positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.match import Details
from barpoint.engine.rules.position import LARGEST_CUBE, Act
from barpoint.engine.rules.variation import variation_named
from barpoint.protocol.ids.gnubg_ids import board_from_counts

from .sgf_analysis import ANALYSIS_PROPERTIES, read_opinions
from .sgf_syntax import point_of, read_steps, unescaped
from .sgf_writer import REMARK_PATTERN
from .transcript import (
    CENTRE,
    Entry,
    EntryKind,
    GameTranscript,
    StatedResult,
    Transcript,
    play_entry,
    read_date,
    read_rating,
)

MOST_NODES = 300_000

_TOKEN = re.compile(r"[();]|[A-Z]+|\[((?:[^\\\]]++|\\.)*+)(\]|\\?\Z)", re.DOTALL)
_PLAY = re.compile(r"([1-6])([1-6])((?:[a-z]{2}){0,4})")
_CUBE_ACTS = {"double": Act.DOUBLE, "take": Act.TAKE, "drop": Act.PASS}
_SEATS = {"W": 0, "B": 1}
_OWNERS = {"w": 0, "b": 1, "c": CENTRE}
# gnubg has no node for a resignation, but other programs do.
_RESIGNATION = re.compile(r"(?i)resign\b.*|accept|reject")


@dataclass(slots=True)
class _Node:
    line: int
    values: dict[str, list[str]] = field(default_factory=dict)

    def first(self, name: str, default: str = "") -> str:
        return (self.values.get(name) or [default])[0]


def looks_like_sgf(text: str) -> bool:
    return bool(re.search(r"(?m)^\W{0,3}\(\s{0,9};\s{0,9}[A-Z]{2}\[", text))


def read_sgf(text: str) -> list[Transcript]:
    transcripts: list[Transcript] = []
    for (root, *nodes), is_whole, has_side_lines in _games(text):
        if root.first("GM") != "6":
            if transcripts and "GM" not in root.values:
                transcripts[-1].is_whole = False
                break
            raise InputError(f"line {root.line}: this SGF file is not of backgammon")
        facts = {
            fact[1]: int(fact[2])
            for value in root.values.get("MI", [])
            if (fact := re.fullmatch(r"\s?(\w{1,20}):(\d{1,5})\s?", value))
        }
        if not transcripts or facts.get("game") == 0:
            transcripts.append(_new_transcript(root, facts.get("length", 0)))
        game = GameTranscript(root.line, (facts["ws"], facts["bs"]) if {"ws", "bs"} <= facts.keys() else None)
        game.faults, program = tuple(root.values.get("FT", ())), root.first("AP").partition(":")[0][:100]
        if (date := read_date(root.first("DT"))) != transcripts[-1].details.date:
            game.date = date
        for node in (root, *nodes):
            game.entries += _entries(node)
            game.comment(REMARK_PATTERN.sub("", _text(node, "C")))
            if ANALYSIS_PROPERTIES & node.values.keys():
                reader = partial(read_opinions, node.values, program or "another program", transcripts[-1].length)
                game.opinions[len(game.entries)] = reader
        game.crawford = "CrawfordGame" in root.first("RU").split(":")
        # The result stands first in the file; it means nothing if the file stops before the game does.
        if (result := re.match(r"([WB])\+(\d{1,9})(R\(forfeit)?", root.first("RE"))) and is_whole:
            game.result = StatedResult(root.line, _SEATS[result[1]], int(result[2]), forfeit=bool(result[3]))
        transcripts[-1].games.append(game)
        transcripts[-1].is_whole = is_whole
        transcripts[-1].has_side_lines |= has_side_lines
    return transcripts


def _new_transcript(root: _Node, length: int) -> Transcript:
    rules = root.first("RU").split(":")
    variation = next((rule for rule in rules if rule.startswith(("Nack", "Hyper"))), "backgammon")
    event, round_, site, annotator, comment = (_text(root, name) or None for name in ("EV", "RO", "PC", "AN", "GC"))
    ratings = read_rating(root.first("WR")), read_rating(root.first("BR"))
    # gnubg keeps neither beavers nor a limit; barpoint adds them to its rules.
    limit = re.search(r"\bCubeLimit(2|4|8|16|32|64|128|256|512)\b", root.first("RU"))
    return Transcript(
        length,
        (root.first("PW", "White"), root.first("PB", "Black")),
        details=Details(read_date(root.first("DT")), event, round_, site, ratings, annotator, comment),
        crawford_rule="Crawford" in rules,
        jacoby="Jacoby" in rules,
        beavers="Beavers" in rules if root.first("AP").startswith("barpoint") else None,
        cube_limit=1 if "NoCube" in rules else int(limit[1]) if limit else LARGEST_CUBE,
        variation=variation_named(variation),
    )


def _games(text: str) -> Iterator[tuple[list[_Node], bool, bool]]:
    """The main line of each game tree, whether the tree is complete, and whether it has other lines."""
    nodes: list[_Node] = []
    values: list[str] | None = None
    depth, line, read, node_count, in_main_line = 0, 1, 0, 0, True
    has_side_lines = False
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            depth += 1
            has_side_lines = not in_main_line
        elif token[0] == ")" and depth:
            depth -= 1
            in_main_line = not depth
            if nodes and not depth:
                yield nodes, True, has_side_lines
                nodes = []
        elif not depth or not in_main_line:
            continue
        elif token[0] == ";":
            if (node_count := node_count + 1) > MOST_NODES:
                raise InputError(f"it has more than the limit of {MOST_NODES:,} SGF nodes")
            line += text.count("\n", read, token.start())
            read = token.start()
            nodes.append(_Node(line))
        elif token[2] == "]":
            if values is not None:
                values.append(unescaped(token[1]))
        elif nodes and token[1] is None:
            values = nodes[-1].values.setdefault(token[0], [])
    if nodes:
        yield nodes, False, has_side_lines


def _text(node: _Node, name: str) -> str:
    return re.sub(r"\r\n?", "\n", node.first(name)).strip()


def _entries(node: _Node) -> Iterator[Entry]:
    if "AW" in node.values or "AB" in node.values:
        yield _set_up(node)
    if node.first("CV").isdecimal():
        yield Entry(node.line, CENTRE, EntryKind.CUBE_VALUE, points=int(node.first("CV")[:9]))
    if node.first("CP") in _OWNERS:
        yield Entry(node.line, _OWNERS[node.first("CP")], EntryKind.CUBE_OWNER)
    if node.first("PL") in _SEATS:
        dice = sorted(map(int, node.first("DI"))) if re.fullmatch("[1-6]{2}", node.first("DI")) else None
        yield Entry(node.line, _SEATS[node.first("PL")], EntryKind.TURN, (dice[1], dice[0]) if dice else None)
    for colour, seat in _SEATS.items():
        for value in node.values.get(colour, [])[:1]:
            if value in _CUBE_ACTS:
                yield Entry(node.line, seat, _CUBE_ACTS[value])
            elif play := _PLAY.fullmatch(value):
                steps = " ".join(f"{source}/{target}" for source, target in read_steps(play[3], seat))
                yield play_entry(node.line, seat, (int(play[1]), int(play[2])), steps)
            elif not _RESIGNATION.fullmatch(value):
                yield Entry(node.line, seat, EntryKind.UNREADABLE, text=value)


def _set_up(node: _Node) -> Entry:
    sides = []
    for seat, name in enumerate(("AW", "AB")):
        points = [point_of(value, seat) for value in node.values.get(name, [])[:100] if re.fullmatch("[a-y]", value)]
        sides.append([points.count(point) for point in range(1, BAR + 1)])
    try:
        return Entry(node.line, 0, EntryKind.SET_UP, board=board_from_counts(*sides))
    except InputError as error:
        return Entry(node.line, 0, EntryKind.UNREADABLE, text=str(error))
