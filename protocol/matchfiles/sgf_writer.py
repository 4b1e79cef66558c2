"""Writes matches as gnubg's SGF. White is seat 0."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.game import Act, Action, Game, Match
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import LARGEST_CUBE, Position

_COLOURS = "WB"
_CUBE_WORDS = {Act.DOUBLE: "double", Act.TAKE: "take", Act.PASS: "drop", Act.BEAVER: "double"}


@dataclass
class Annotations:
    """Properties, already written, to add to one game."""

    root: str = ""
    actions: Mapping[int, str] = field(default_factory=dict)  # by their place in `Game.actions`


def write_sgf(match: Match, annotations: Sequence[Annotations] = ()) -> str:
    trees = []
    for number, game in enumerate(match.games):
        added = annotations[number] if annotations else Annotations()
        trees.append("\n;".join([f"(;{_root(match, number, game)}{added.root}", *_nodes(game, added.actions)]) + ")\n")
    return "".join(trees)


def source_of(path: Path) -> str | None:
    """For a file of barpoint's with analysis in it, the name of the file that was analysed."""
    with path.open("rb") as file:
        head = file.readline(1 << 16).decode(errors="replace")
    found = re.match(r"\(;FF\[4\]GM\[6\]CA\[UTF-8\]AP\[barpoint:.*?\]SO\[((?:[^\\\]]|\\.)*)\]", head)
    return re.sub(r"\\(.)", r"\1", found[1]) if found else None


def text_property(name: str, value: object) -> str:
    escaped = re.sub(r"([\\\]])", r"\\\1", " ".join(str(value).split()))
    return f"{name}[{escaped}]" if value else ""


def play_letters(path: int, seat: int) -> str:
    return "".join(_letter(hop.source, seat) + _letter(hop.target, seat) for hop in hops_of(path))


def _letter(point: int, seat: int) -> str:
    return {BAR: "y", 0: "z"}.get(point) or chr(ord("a") - 1 + (BAR - point if seat else point))


def _root(match: Match, number: int, game: Game) -> str:
    start, details = game.start, match.details
    rules = {
        "NoCube": start.cube_limit == 1,
        "Crawford": match.length and match.crawford_rule,
        "CrawfordGame": start.crawford,
        "Jacoby": start.jacoby and not match.length,
        # gnubg passes over these two.
        "Beavers": start.beavers and not match.length,
        f"CubeLimit{start.cube_limit}": 1 < start.cube_limit < LARGEST_CUBE,
    }
    ratings = [rating and f"{rating:g}" for rating in details.ratings]
    facts = dict(zip(("PW", "PB", "WR", "BR"), (*match.names, *ratings), strict=True))
    facts |= {"DT": details.date, "EV": details.event, "RO": details.round, "PC": details.site}
    facts |= {"RU": ":".join(rule for rule, holds in rules.items() if holds), "RE": _result(game)}
    return (
        f"FF[4]GM[6]CA[UTF-8]AP[barpoint:{version('barpoint')}]"
        f"MI[length:{match.length}][game:{number}][ws:{start.score[0]}][bs:{start.score[1]}]"
        + "".join(text_property(name, value) for name, value in facts.items())
    )


def _result(game: Game) -> str | None:
    if game.winner is None:
        return None
    is_played_out = game.margin or (game.actions and game.actions[-1].act == Act.PASS)
    # gnubg ends an unfinished game only by a resignation, for which it looks at the first letter alone.
    return f"{_COLOURS[game.winner]}+{game.points}{'' if is_played_out else 'R' if game.resigned_at else 'R(forfeit)'}"


def _nodes(game: Game, annotations: Mapping[int, str]) -> Iterator[str]:
    followed = Game(Position())
    for at, action in enumerate(game.actions):
        yield from _set_up(followed.position, action.position)
        followed = Game(replace(action.position, beavers=True))
        if action.act != Act.PLAY:
            followed.act_on_cube(action.act)
        elif action.board:
            followed.play(action.board)
        yield from _action_nodes(action, annotations.get(at, ""))
    if not game.actions and not game.over:
        yield from _set_up(followed.position, game.position)
        yield _turn(game.position)


def _set_up(expected: Position, position: Position) -> Iterator[str]:
    """The nodes that lead to `position`, where play alone has not."""
    if (expected.seen_by(0) != position.seen_by(0)).any():
        sides = [
            "".join(f"[{_letter(point, seat)}]" * int(position.seen_by(seat)[point]) for point in range(1, BAR + 1))
            for seat in (0, 1)
        ]
        yield f"PL[{_COLOURS[position.player]}]AE[a:y]AW{sides[0]}AB{sides[1]}"
    if expected.cube != position.cube:
        yield f"CV[{position.cube}]"
    if expected.cube_owner != position.cube_owner:
        yield f"CP[{'c' if position.cube_owner is None else 'wb'[position.cube_owner]}]"


def _turn(position: Position) -> str:
    return f"PL[{_COLOURS[position.player]}]" + ("DI[{}{}]".format(*position.dice) if position.dice else "")


def _action_nodes(action: Action, added: str) -> Iterator[str]:
    position, colour = action.position, _COLOURS[action.position.decider]
    if position.dice and action.board:
        yield f"{colour}[{position.dice[0]}{position.dice[1]}{play_letters(action.path, position.player)}]{added}"
    elif position.dice:
        yield _turn(position) + added
    else:
        yield f"{colour}[{_CUBE_WORDS[action.act]}]{added}"
        if action.act == Act.BEAVER:
            yield f"{_COLOURS[position.player]}[take]"
