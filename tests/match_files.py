"""Matches made up for tests, and the files that other programs would keep them in."""

import gzip
import random
import struct
import zlib

from support import FIXTURES

from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.match import Match
from barpoint.engine.rules.plays import hops_of
from barpoint.engine.rules.position import Act, Decision, Position
from barpoint.engine.rules.turn import legal_results, turned
from barpoint.protocol.importing import import_text

SHORT = (FIXTURES / "short.mat").read_text("utf-8")
# Left bears off with any roll, and wins a gammon.
LAST_ROLL = "; Set Pos=-B----------------o-------/0"


def mat(*games, length=0, tags="", names=("Ann", "Bob")):
    """A game is its rows, each `left|right`, after its score if that is not 0-0."""
    lines = [tags, f" {length} point match"]
    for number, rows in enumerate(games, 1):
        score, rows = (rows[0], rows[1:]) if rows and isinstance(rows[0], tuple) else ((0, 0), rows)
        lines += [f" Game {number}", f" {names[0]} : {score[0]:<20} {names[1]} : {score[1]}"]
        for at, row in enumerate(rows, 1):
            left, _, right = row.partition("|")
            lines.append(row if row.startswith(";") else f"{at:3}) {left:27} {right}")
    return "\n".join(lines) + "\n"


def only_match(text):
    [replayed] = import_text(text)
    return replayed


def story(match):
    return [
        (
            game.winner,
            game.points,
            [(a.act, a.board, a.position.dice, a.position.cube, a.position.crawford) for a in game.actions],
        )
        for game in match.games
    ]


def random_match(seed, length=0, **rules):
    """Random plays, doubles and resignations. A money session has three games."""
    rng, games = random.Random(seed), []
    game = GameRecord(Position(match_length=length, **{"jacoby": False, "beavers": False} | rules))
    while game and (length or len(games) < 3):
        games.append(game)
        game.open_with(rng.randrange(2), tuple(rng.sample(range(1, 7), 2)))
        while not game.over:
            _act_at_random(game, rng)
        game = game.next_game()
    return Match(("Ann", "Bo 2"), length, games)


def _act_at_random(game, rng):
    position = game.position
    if position.dice:
        game.play(*rng.choice(list(legal_results(position.board, position.dice).items())))
    elif position.doubled:
        game.act_on_cube(Act.TAKE if position.beavers_made else rng.choice(position.legal_acts))
    elif position.decision == Decision.DOUBLE and position.cube < 4 and rng.random() < 0.04:
        game.act_on_cube(Act.DOUBLE)
    elif rng.random() < 0.01:
        game.resign(position.player, 1)
    else:
        game.roll((rng.randint(1, 6), rng.randint(1, 6)))


# No comment, no analysis and no rollout, by the kind of record.
_XG_BLANKS = {
    0: [(576, "2i", -1, -1)],
    1: [(56, "2i", -1, -1)],
    2: [(200, "d", -1000), (216, "di", -1000, -1), (292, "i", -1)],
    3: [(2312, "2d", -1000, -1000), (2344, "32i", *[-1] * 32), (2524, "i", -1)],
}


def xg_record(kind, *fields):
    """Fields are an offset, a struct format and its values."""
    return with_fields(bytes(2560), (8, "B", kind), *_XG_BLANKS.get(kind, ()), *fields)


def xg_header(rules, names=("Ann", "Bob"), variation=0):
    texts = zip((880, 1138, 622, 1396), (*names, "Club night", "Köln"), strict=True)
    return xg_record(
        0,
        (92, "2i3?", rules.match_length or 99999, variation, True, rules.jacoby, rules.beavers),
        (104, "2d8xd", 1712.5, 1600, 45352.75),
        (552, "i", 30),
        (612, "i", 10),
        *((offset, "258s", text.encode("utf-16-le")) for offset, text in texts),
    )


def xg_turn(position, doubled=0, answer=-1, after=None):
    """The cube record, and the play record if there are dice. Without `after`, they were not played."""
    player, board = 1 - 2 * position.player, position.seen_by(0)[:26].tobytes()
    cube = 0 if position.cube_owner is None else (position.cube.bit_length() - 1) * (1 - 2 * position.cube_owner)
    records = [xg_record(2, (12, "3i", player, doubled, answer), (32, "i26s", cube, board))]
    if position.dice:
        played = [(35, "26s", turned(after)), (2308, "?", True)] if after else []
        records.append(xg_record(3, (9, "26s", board), (64, "i", player), (100, "3i", *position.dice, cube), *played))
    return records


def xg_records(match):
    records = [xg_header(match.games[0].start, match.names)]
    for game in match.games:
        records.append(xg_record(1, (12, "2i?", *game.start.score, game.start.crawford)))
        for action, following in zip(game.actions, [*game.actions[1:], None], strict=True):
            if action.act == Act.DOUBLE:
                records += xg_turn(action.position, 1, [Act.PASS, Act.TAKE, Act.BEAVER].index(following.act))
            elif action.act == Act.PLAY:
                records += xg_turn(action.position, after=action.board)
        records.append(xg_record(4, (12, "2i4x3i", *game.final_score(), 1 - 2 * game.winner, game.points, 1)))
    return records


def xg_file(records, comments=(), rollouts=()):
    members = {b"temp.xgc": b"\r\n".join(comments), b"temp.xg": b"".join(records), b"temp.xgr": b"".join(rollouts)}
    stored, entries = b"", []
    for name, content in members.items():
        packed = zlib.compress(content, 1)
        entries.append((name, len(content), len(packed), len(stored), zlib.crc32(content)))
        stored += packed
    index = zlib.compress(b"".join(struct.pack("<256p256x3iI4x", *entry) for entry in entries))
    archive = stored + index
    trailer = struct.pack("<I5i12x", zlib.crc32(archive), len(members), 1, len(index), len(stored), 1)
    return struct.pack("<4s4xi8xi8208x", b"RGMH", 8232, 4) + b"JPEG" + archive + trailer


def with_fields(record, *fields):
    changed = bytearray(record)
    for offset, form, *values in fields:
        struct.pack_into(f"<{form}", changed, offset, *values)
    return bytes(changed)


def annotated_xg():
    """Ann misplays 31, which XG has rolled out and she has commented on; Bob doubles, and she passes."""
    match = only_match(mat(["31: 6/2|Doubles => 2", "Drops|Wins 1 point"], length=5)).match
    header, game, unturned, play, double, end = xg_records(match)
    chances = 0.004, 0.12, 0.45, 0.55, 0.17, 0.008
    play = with_fields(
        play,
        (188, "i", 2),
        (1024, "16b", 7, 4, 5, 4, -1, 0, 0, 0, 5, 2, 2, 1, -1, 0, 0, 0),
        (1280, "h2xh", 100, 1002),
        (1408, "14f", *chances, 0.2345, *chances, -0.1111),
        (2312, "2d", -0.3456, 0.2),
        (2344, "i", 0),
        (2524, "i", 1),
    )
    double = with_fields(
        double, (92, "i", 3), (124, "10f", *chances, 0.1, 0.25, -0.125, 1), (200, "d", 0.375), (292, "i", 2)
    )
    rollout = with_fields(
        bytes(2184), (0, "?3xi", True, 9), (32, "i", 2), (64, "i", 77), (84, "i", 5184), (2020, "f", 0.0098)
    )
    texts = [b"The final.", rb"Caf\'e9 <b>[too] deep\par" + b"\1\2" + rb"\u-10179?\u-8704?", b"=Far too early."]
    records = [with_fields(header, (576, "i", 0)), game, unturned, play, double, end]
    return xg_file(records, [rb"{\rtf1\ansi %b\par}" % text for text in texts], [rollout])


def bgf_file(match, change=lambda whole: None):
    """`change` may alter the file's fields."""

    def move(action):
        red, green = action.position.dice or ([Act.DOUBLE, Act.TAKE, Act.PASS].index(action.act) + 1, 7)
        steps = [hop[:2] for hop in hops_of(action.path)]
        if action.position.dice and not steps:
            red, green, steps = 5, 7, [action.position.dice]
        sources, targets = map(list, zip(*steps, *[(-1, -1)] * (4 - len(steps)), strict=True))
        return {"player": 2 * action.position.decider - 1, "red": red, "green": green, "from": sources, "to": targets}

    initial = {"cube": 1, "cubeOwner": 0, "points": [*match.games[0].start.points[24:0:-1].tolist(), 0, 0, 0, 0]}
    games = [
        dict(zip(("scoreGreen", "scoreRed"), game.start.score, strict=True))
        | {"isCrawford": game.start.crawford, "initial": initial, "moves": list(map(move, game.actions))}
        for game in match.games
    ]
    values = *match.names, *match.games[-1].final_score()
    whole = dict(zip(("nameGreen", "nameRed", "finalGreen", "finalRed"), values, strict=True))
    whole |= {"matchlen": match.length, "useCrawford": True, "date": "2024.03.01", "games": games}
    whole["gameMode"] = int(match.variation != "backgammon")
    change(whole)
    return b'{"format":"BGF","version":"1.0","compress":true}\n' + gzip.compress(b":)\n\0" + _smile(whole))


def _smile(value):
    """Binary JSON, as far as short ASCII strings and small numbers need it."""
    if isinstance(value, dict):
        return b"\xfa%b\xfb" % b"".join(bytes([0x7F + len(k)]) + k.encode() + _smile(v) for k, v in value.items())
    if isinstance(value, list):
        return b"\xf8%b\xf9" % b"".join(map(_smile, value))
    if isinstance(value, str):
        return bytes([0x3F + len(value)]) + value.encode()
    if isinstance(value, bool):
        return bytes([0x22 + value])
    signed = value << 1 ^ value >> 31
    return bytes([0x24, signed >> 13, signed >> 6 & 0x7F, 0x80 | signed & 0x3F])
