"""Writes matches in Jellyfish's .mat form, laid out as gnubg lays it out."""

from itertools import zip_longest

from barpoint.engine.rules.events import Event, SetUp
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.position import LARGEST_CUBE, Act
from barpoint.engine.rules.variation import Variation
from barpoint.protocol.ids.xgid import board_letters
from barpoint.protocol.notation import write_hops
from barpoint.protocol.output.words import plural

_WORDS: dict[Act | SetUp, str] = {Act.TAKE: " Takes", Act.PASS: " Drops"}


def write_mat(match: Match, left_seats: list[int] | None = None) -> str:
    """`left_seats` says, game by game, which seat the first name held, if not seat 0."""
    lines = [f'; [{name} "{" ".join(str(value).split())}"]' for name, value in _tags(match).items() if value]
    lines += [*([""] if lines else []), f" {match.length} point match", ""]
    names = [" ".join(name.replace(":", " ").split()) for name in match.names]
    score = [0, 0]
    for number, (game, left) in enumerate(zip(match.games, left_seats or [0] * len(match.games), strict=True), 1):
        if match.length:
            score = [game.start.score[left], game.start.score[1 - left]]
        lines += [f" Game {number}", f" {f'{names[0]} : {score[0]}':<30} {names[1]} : {score[1]}"]
        lines += [*_set_position(game, left, match.variation), *_game_rows(game, left), ""]
        if game.winner is not None:
            score[game.winner ^ left] += game.points
    return "\n".join(lines) + "\n"


def _tags(match: Match) -> dict[str, object]:
    details, rules = match.details, match.games[0].start if match.games else None
    tags: dict[str, object] = {"Site": details.site, "Event": details.event, "Round": details.round}
    tags["EventDate"] = details.date and details.date.replace("-", ".")
    # gnubg knows it only in this spelling.
    tags["Variation"] = "NackGammon" if match.variation == Variation.NACKGAMMON else None
    for seat, rating in enumerate(details.ratings):
        tags |= {f"Player {seat + 1}": rating and match.names[seat], f"Player {seat + 1} Elo": rating}
    if match.length:
        tags["Crawford"] = _switch(match.crawford_rule)
    elif rules:
        tags |= {"Jacoby": _switch(rules.jacoby), "Beaver": _switch(rules.beavers)}
    if rules and rules.cube_limit < LARGEST_CUBE:
        tags["CubeLimit"] = rules.cube_limit
    return tags


def _set_position(game: GameRecord, left: int, variation: Variation) -> list[str]:
    """XG's line for a game that does not begin at the beginning."""
    start = game.actions[0].position if game.actions else game.position
    if start.board == variation.board and start.cube_owner is None:
        return []
    cube = 0 if start.cube_owner is None else (start.cube.bit_length() - 1) * (-1 if start.cube_owner == left else 1)
    return [f"; Set Pos={board_letters(start.seen_by(left))}/{cube}"]


def _switch(on: bool) -> str:
    return "On" if on else "Off"


def _game_rows(game: GameRecord, left: int) -> list[str]:
    cells: list[str] = []

    def put(seat: int, text: str) -> None:
        cells.extend([""] * ((len(cells) + (seat ^ left)) % 2) + [text])

    for event in game.events:
        if text := _describe(event):
            put(event.seat, text)
    numbered = (len(cells) + 1) // 2
    if game.winner is not None:
        put(game.winner, f" Wins {plural(game.points, 'point')}")
    rows = enumerate(zip_longest(cells[::2], cells[1::2], fillvalue=""), 1)
    return [f"{f'{row:3})' if row <= numbered else '':4} {one:<27} {other}".rstrip() for row, (one, other) in rows]


def _describe(event: Event) -> str:
    """An event's cell; empty for what the format has no cell for."""
    position, action = event.before, event.action
    if action and position.dice:
        return f"{position.dice[0]}{position.dice[1]}: {write_hops(action.path) if action.board else '???'}"
    if event.kind == Act.DOUBLE:
        return f" Doubles => {2 * position.cube}"
    if event.kind == Act.BEAVER:
        return f" {'Raccoons' if position.beavers_made else 'Beavers'} => {4 * position.cube}"
    return _WORDS.get(event.kind, "")
