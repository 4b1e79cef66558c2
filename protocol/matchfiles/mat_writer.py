"""Writes matches in Jellyfish's .mat form, laid out as gnubg lays it out."""

from itertools import zip_longest

from barpoint.engine.rules.board import START
from barpoint.engine.rules.game import Act, Action, Game, Match
from barpoint.engine.rules.position import LARGEST_CUBE
from barpoint.protocol.ids.xgid import board_letters
from barpoint.protocol.notation import write_hops
from barpoint.protocol.output.diagram import plural

_WORDS = {Act.TAKE: " Takes", Act.PASS: " Drops"}


def write_mat(match: Match, left_seats: list[int] | None = None) -> str:
    """`left_seats` says, game by game, which seat the first name held, if not seat 0."""
    lines = [f'; [{name} "{" ".join(str(value).split())}"]' for name, value in _tags(match).items() if value]
    lines += [*[""] * bool(lines), f" {match.length} point match", ""]
    names = [" ".join(name.replace(":", " ").split()) for name in match.names]
    score = [0, 0]
    for number, (game, left) in enumerate(zip(match.games, left_seats or [0] * len(match.games), strict=True), 1):
        if match.length:
            score = [game.start.score[left], game.start.score[1 - left]]
        lines += [f" Game {number}", f" {f'{names[0]} : {score[0]}':<30} {names[1]} : {score[1]}"]
        lines += [*_set_position(game, left), *_game_rows(game, left), ""]
        if game.winner is not None:
            score[game.winner ^ left] += game.points
    return "\n".join(lines) + "\n"


def _tags(match: Match) -> dict[str, object]:
    details, rules = match.details, match.games[0].start if match.games else None
    tags: dict[str, object] = {"Site": details.site, "Event": details.event, "Round": details.round}
    tags["EventDate"] = details.date and details.date.replace("-", ".")
    for seat, rating in enumerate(details.ratings):
        tags |= {f"Player {seat + 1}": rating and match.names[seat], f"Player {seat + 1} Elo": rating}
    if match.length:
        tags["Crawford"] = _switch(match.crawford_rule)
    elif rules:
        tags |= {"Jacoby": _switch(rules.jacoby), "Beaver": _switch(rules.beavers)}
    if rules and rules.cube_limit < LARGEST_CUBE:
        tags["CubeLimit"] = rules.cube_limit
    return tags


def _set_position(game: Game, left: int) -> list[str]:
    """XG's line for a game that does not begin at the beginning."""
    start = game.actions[0].position if game.actions else game.position
    if (start.points == START).all() and start.cube_owner is None:
        return []
    cube = 0 if start.cube_owner is None else (start.cube.bit_length() - 1) * (-1 if start.cube_owner == left else 1)
    return [f"; Set Pos={board_letters(start.seen_by(left))}/{cube}"]


def _switch(on: bool) -> str:
    return "On" if on else "Off"


def _game_rows(game: Game, left: int) -> list[str]:
    cells: list[str] = []

    def put(seat: int, text: str) -> None:
        cells.extend([""] * ((len(cells) + (seat ^ left)) % 2) + [text])

    for action in game.actions:
        put(action.position.decider, _describe(action))
        if action.act == Act.BEAVER:
            put(action.position.player, _WORDS[Act.TAKE])
    numbered = (len(cells) + 1) // 2
    if game.winner is not None:
        put(game.winner, f" Wins {plural(game.points, 'point')}")
    rows = enumerate(zip_longest(cells[::2], cells[1::2], fillvalue=""), 1)
    return [f"{f'{row:3})' * (row <= numbered):4} {first:<27} {second}".rstrip() for row, (first, second) in rows]


def _describe(action: Action) -> str:
    position = action.position
    if position.dice:
        return f"{position.dice[0]}{position.dice[1]}: {write_hops(action.path) if action.board else '???'}"
    if action.act == Act.DOUBLE:
        return f" Doubles => {2 * position.cube}"
    return f" Beavers => {4 * position.cube}" if action.act == Act.BEAVER else _WORDS[action.act]
