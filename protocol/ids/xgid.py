"""eXtreme Gammon's XGID. Its board is always seen by the bottom player, who is gnubg's player 1."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from barpoint.engine.arrays import Flags
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, Boards, boards_from_sides, flip
from barpoint.engine.rules.position import LARGEST_CUBE, Position, stack_boards

from .gnubg_ids import board_from_counts, is_crawford_game

XGID = re.compile(r"(?i:XGID *[=:] *)+([-\w:]*\w)|(?<![-\w])([-A-Za-z]{20,32}(?::-?\w+){3,})", re.ASCII)

_WRITTEN = re.compile(r"=(.{26}):\d+:-?\d:(-?)1:([1-6]?)")
_OWNERS = {"0": None, "1": 1, "-1": 0}
# XG's own limit, 2 to this power, stands for none.
_USUAL_LIMIT = 10
_FIELDS = {
    "cube": r"\d\d?",
    "cube owner": "0|1|-1",
    "turn": "1|-1",
    "dice": "00|[1-6][1-6]|[DBR]",
    "first score": r"\d{1,5}",
    "second score": r"\d{1,5}",
    "rules": "[0-3]",
    "match length": r"\d{1,5}",
    "cube limit": r"\d\d?",
}


def xgid(position: Position) -> str:
    return xgids([position])[0]


def xgids(positions: Sequence[Position]) -> list[str]:
    boards = stack_boards(position.board for position in positions)
    seen_by_bottom = np.where(
        np.array([position.player for position in positions], bool)[:, None], boards, flip(boards)
    )
    return [
        f"XGID={board}:{_fields(position)}" for board, position in zip(_letters(seen_by_bottom), positions, strict=True)
    ]


def _fields(position: Position) -> str:
    owner = 0 if position.cube_owner is None else 2 * position.cube_owner - 1
    dice = "D" if position.doubled else "{}{}".format(*position.dice or (0, 0))
    rules = int(position.crawford) if position.match_length else position.jacoby + 2 * position.beavers
    return (
        f"{position.cube.bit_length() - 1}:{owner}:{2 * position.player - 1}:{dice}:"
        f"{position.score[1]}:{position.score[0]}:{rules}:{position.match_length}:{_limit_field(position)}"
    )


def _limit_field(position: Position) -> int:
    if position.cube_limit == LARGEST_CUBE and position.cube < 1 << _USUAL_LIMIT:
        return _USUAL_LIMIT
    return position.cube_limit.bit_length() - 1


def cube_limit(exponent: int, cube: int = 1) -> int:
    """The largest cube, from the limit as XG keeps it."""
    return LARGEST_CUBE if exponent >= _USUAL_LIMIT and cube < 1 << exponent else min(1 << exponent, LARGEST_CUBE)


def board_letters(board: Boards) -> str:
    return _letters(board[None])[0]


def _letters(boards: Boards) -> list[str]:
    counts = boards[:, : BAR + 1].astype(int, order="C")
    codes = np.select([counts > 0, counts < 0], [64 + counts, 96 - counts], ord("-")).astype(np.uint32)
    return codes.view(f"U{BAR + 1}").ravel().tolist()


def read_boards(texts: Sequence[str]) -> Boards:
    """Takes only well-formed letters. Boards are seen by the bottom player, and impossible with too many checkers."""
    codes = np.frombuffer("".join(texts).encode(), np.int8).reshape(len(texts), BAR + 1)
    bottom, top = np.where(codes > 96, 0, np.maximum(codes - 64, 0)), np.maximum(codes - 96, 0)
    return boards_from_sides(bottom[:, 1:], top[:, -2::-1])


def read_written_boards(texts: Sequence[str]) -> tuple[Boards, Flags]:
    """Of XGIDs that `xgid` wrote: the boards as the side on roll sees them, and which have dice."""
    letters, turns, dice = zip(*_WRITTEN.findall("".join(texts)), strict=True)
    boards, is_top = read_boards(letters), np.array(list(map(bool, turns)))
    boards[is_top] = flip(boards[is_top])
    return boards, np.array(list(map(bool, dice)))


def read_written(text: str) -> Position:
    """The inverse of `xgid`."""
    return read_xgid(text.removeprefix("XGID="))


def read_xgid(text: str) -> Position:
    """Takes the text after `XGID=`. The position is not checked."""
    letters, *fields = text.split(":")
    if len(fields) != len(_FIELDS):
        raise InputError(f"an XGID has 10 fields between colons; this one has {len(fields) + 1}")
    for (name, pattern), field in zip(_FIELDS.items(), fields, strict=True):
        if not re.fullmatch(pattern, field, re.ASCII):
            raise InputError(f"{field[:20]!r} is not valid as an XGID's {name}")
    cube, owner, turn, dice, bottom_score, top_score, rules, length, limit = fields
    if dice in "BR":
        raise InputError("an XGID with a beaver or raccoon pending is not supported; give the cube after it")
    if int(length) and int(rules) > 1:
        raise InputError(f"in a match an XGID's rules field is 1 for the Crawford game or 0, not {rules}")
    score = [int(top_score), int(bottom_score)]
    position = Position(
        board=read_board(letters, bottom_on_roll=turn == "1"),
        dice=None if dice in ("00", "D") else (int(max(dice)), int(min(dice))),
        player=int(turn == "1"),
        cube=1 << int(cube),
        cube_owner=_OWNERS[owner],
        doubled=dice == "D",
        match_length=int(length),
        score=(score[0], score[1]),
        cube_limit=cube_limit(int(limit), 1 << int(cube)),
    )
    if position.match_length:
        return replace(position, crawford=is_crawford_game(rules == "1", int(length), score), jacoby=False)
    return replace(position, jacoby=rules in "13", beavers=rules in "23")


def read_board(letters: str, bottom_on_roll: bool) -> bytes:
    if len(letters) != BAR + 1:
        raise InputError(f"an XGID's board has {BAR + 1} characters; {letters[:40]!r} has {len(letters)}")
    if not re.fullmatch("[-a-z][-A-Za-z]*[-A-Z]", letters):
        raise InputError(f"{letters!r} is not an XGID board: check its letters, and which bar is whose")
    bottom = [ord(letter) - 64 if letter.isupper() else 0 for letter in letters[1:]]
    top = [ord(letter) - 96 if letter.islower() else 0 for letter in letters[-2::-1]]
    return board_from_counts(bottom, top) if bottom_on_roll else board_from_counts(top, bottom)
