"""Reads the moves and set-ups in the nodes of an SGF game."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from barpoint.engine.errors import InputError
from barpoint.engine.opinions import OWN_ENGINE
from barpoint.engine.rules.board import BAR, CHECKERS
from barpoint.engine.rules.position import Act, Position
from barpoint.protocol.ids.gnubg_ids import board_from_counts, counts_by_side

from .sgf_analysis import ANALYSIS_PROPERTIES, read_opinions
from .sgf_syntax import SEATS, point_of, read_steps
from .sgf_trees import Node
from .sgf_writer import REMARK_PATTERN
from .transcript import CENTRE, Entry, EntryKind, GameTranscript, play_entry

_PLAY = re.compile(r"([0-6])([0-6])((?:[a-z]{2}){0,4})")
_CUBE_ACTS = {"double": Act.DOUBLE, "take": Act.TAKE, "drop": Act.PASS}
_OWNERS = {"w": 0, "b": 1, "c": CENTRE, "n": CENTRE}
# gnubg has no node for a resignation, but other programs do.
_RESIGNATION = re.compile(r"resign.*|accept|reject")
_POINTS = re.compile("([a-z])(?::([a-z]))?")
_BOARD_PROPERTIES = frozenset(("AE", "AW", "AB"))
_MOST_POINTS = 100


def add_nodes(game: GameTranscript, nodes: Sequence[Node], program: str) -> None:
    """`program` wrote the file."""
    on_roll = 0
    # The boards between consecutive edits need not be possible ones. So they share one entry, whose list grows.
    edits: list[Node] = []
    for node in nodes:
        if _BOARD_PROPERTIES & node.values.keys():
            if not edits:
                game.entries.append(Entry(node.line, on_roll, EntryKind.SET_UP, edit=partial(_edited, edits)))
            edits.append(node)
        entries = [*_cube(node), *_turn(node, on_roll), *_moves(node)]
        # A cube that is given beside a take is the one after it.
        for entry in sorted(entries, key=lambda entry: entry.kind != Act.TAKE):
            game.entries.append(entry)
            on_roll = _on_roll_after(entry, on_roll)
            if entry.dice or isinstance(entry.kind, Act):
                edits = []
        game.comment(REMARK_PATTERN.sub("", node.text("C")))
        if ANALYSIS_PROPERTIES & node.values.keys():
            game.opinions[len(game.entries)] = partial(read_opinions, node.values, program or "another program")
    acts = [entry.kind for entry in game.entries if isinstance(entry.kind, Act)]
    is_lone_double = acts == [Act.DOUBLE] and game.entries[-1].kind == Act.DOUBLE and not game.result
    if is_lone_double and _is_own_rollout(nodes[-1], program):
        game.entries[-1] = replace(game.entries[-1], kind=EntryKind.TURN)
    elif not acts:
        _keep_dice_through_set_ups(game.entries)


def cube_owner_letter(node: Node) -> str:
    """The format calls this property CO, and gnubg CP."""
    return (node.simple_text("CO") or node.simple_text("CP")).lower()


def _is_own_rollout(double: Node, program: str) -> bool:
    """barpoint makes a double only so that gnubg will read its rollout. For a take it writes the answer too."""
    return (double.simple_text("EN") or program) == OWN_ENGINE and "Trials" in double.simple_text("DA")


def _keep_dice_through_set_ups(entries: list[Entry]) -> None:
    """A position's dice may come before its checkers."""
    turns = [at for at, entry in enumerate(entries) if entry.kind == EntryKind.TURN]
    rolled = [entries[at] for at in turns if entries[at].dice]
    if rolled and rolled[-1].seat == entries[turns[-1]].seat:
        entries[turns[-1]] = rolled[-1]


def _on_roll_after(entry: Entry, on_roll: int) -> int:
    if entry.kind == EntryKind.TURN:
        return entry.seat
    return 1 - entry.seat if entry.kind == Act.PLAY else on_roll


def _unreadable(node: Node, name: str) -> Entry:
    return Entry(node.line, 0, EntryKind.UNREADABLE, text=f"{name}[{node.simple_text(name)}]")


def _cube(node: Node) -> Iterator[Entry]:
    if value := node.simple_text("CV"):
        is_number = re.fullmatch("[0-9]{1,9}", value)
        yield (
            Entry(node.line, CENTRE, EntryKind.CUBE_VALUE, points=int(value)) if is_number else _unreadable(node, "CV")
        )
    if (owner := cube_owner_letter(node)) in _OWNERS:
        yield Entry(node.line, _OWNERS[owner], EntryKind.CUBE_OWNER)
    elif owner:
        yield _unreadable(node, "CO" if node.simple_text("CO") else "CP")


def _turn(node: Node, on_roll: int) -> Iterator[Entry]:
    """Without PL, dice are set for whoever is on roll already."""
    colour, digits = node.simple_text("PL").upper(), node.simple_text("DI")
    if colour and colour not in SEATS:
        yield _unreadable(node, "PL")
    elif not re.fullmatch("(?:[1-6]{2}|00)?", digits):
        yield _unreadable(node, "DI")
    elif colour or digits:
        dice = (int(max(digits)), int(min(digits))) if digits.strip("0") else None
        yield Entry(node.line, SEATS.get(colour, on_roll), EntryKind.TURN, dice)


def _moves(node: Node) -> Iterator[Entry]:
    for colour, seat in SEATS.items():
        if not node.values.get(colour):
            continue
        value = "".join(node.values[colour][0].split()).lower()
        if value in _CUBE_ACTS:
            yield Entry(node.line, seat, _CUBE_ACTS[value])
        elif play := _PLAY.fullmatch(value or "00"):
            steps = " ".join(f"{source}/{target}" for source, target in read_steps(play[3], seat))
            yield play_entry(node.line, seat, (int(play[1]), int(play[2])), steps)
        elif not _RESIGNATION.fullmatch(value):
            yield Entry(node.line, seat, EntryKind.UNREADABLE, text=node.values[colour][0])


def _edited(edits: list[Node], board: bytes) -> bytes:
    """AE empties points, and AW and AB add a checker for each time that they name one."""
    opposing_bar, *points, own_bar = Position(board).points[: BAR + 1].tolist()
    sides = counts_by_side(points, own_bar, opposing_bar)
    # Some programs take the board to be empty at first, as in Go.
    first_edits = list(takewhile(lambda node: not node.values.get("AE"), edits))
    added = [sum(len(list(_points(node, name, 0))) for node in first_edits) for name in ("AW", "AB")]
    if all(added) and any(sum(side) + more > CHECKERS for side, more in zip(sides, added, strict=True)):
        sides = [0] * BAR, [0] * BAR
    for node in edits:
        for seat, name in enumerate(("AW", "AB")):
            for point in _points(node, "AE", seat):
                sides[seat][point - 1] = 0
            for point in _points(node, name, seat):
                sides[seat][point - 1] += 1
    return board_from_counts(*sides)


def _points(node: Node, name: str, seat: int) -> Iterator[int]:
    """`a:c` stands for a, b and c. Checkers that are borne off need not be named, and are passed over if they are."""
    if len(values := node.values.get(name, [])) > _MOST_POINTS:
        raise InputError(f"{name} names more points than there are checkers")
    for value in filter(None, map(str.strip, values)):
        if not (ends := _POINTS.fullmatch(value)):
            raise InputError(f"{name}[{value[:20]}] is not a point, nor a range such as a:f")
        first, last = sorted(map(ord, (ends[1], ends[2] or ends[1])))
        yield from filter(None, (point_of(chr(letter), seat) for letter in range(first, last + 1)))
