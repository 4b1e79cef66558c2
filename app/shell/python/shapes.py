"""Boards, plays, cubes and searches, to and from the tuples and dictionaries of gnubg's module."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from barpoint.app.shell.refusals import Unsupported
from barpoint.app.shell.state import MatchState, Phase
from barpoint.engine.equities import win_equities
from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR, flip, own_checkers
from barpoint.engine.rules.plays import steps_of
from barpoint.engine.rules.position import Position, check_score_is_in_table
from barpoint.protocol.evalcontext import EvalContext, MoveFilter
from barpoint.protocol.ids.gnubg_ids import board_from_counts

# The opponent's checkers and then the roller's, each on its own points 1 to 24 and its bar.
Board = Sequence[Sequence[int]]
Fields = Mapping[str, Any]

_OVER, _TWO_SIDED_TABLE, _ONE_SIDED_TABLE, _RACE, _CRASHED, _CONTACT = 0, 4, 6, 8, 9, 10
_CONTEXT_KEYS = ("cubeful", "plies", "deterministic", "prune", "noise")
_CUBE_KEYS = ("cube", "cubeowner", "move", "matchto", "score", "crawford", "jacoby", "beavers", "gammonprice", "bgv")


def board_tuples(board: bytes) -> tuple[tuple[int, ...], ...]:
    points = Position(board).points
    return tuple(tuple(own_checkers(side)[1 : BAR + 1].tolist()) for side in (flip(points), points))


def read_board(board: Board) -> bytes:
    if [len(side) for side in board] != [BAR, BAR] or min(map(min, board)) < 0:
        raise InputError("a board is two sequences of 25 counts")
    return board_from_counts(board[1], board[0])


def class_of(board: Board) -> int:
    """gnubg's number for the evaluator that it would use, with only the bear-off tables that it comes with."""
    read_board(board)
    rearmost = [max((point for point, count in enumerate(side, 1) if count), default=0) for side in board]
    if not all(rearmost):
        return _OVER
    if sum(rearmost) >= BAR:
        # A point made on the ace is out of play, and so are the spares on the deuce.
        in_play = (sum(side) - side[0] * (side[0] > 1) - max(side[1] - 1, 0) for side in board)
        return _CRASHED if min(in_play) <= 6 else _CONTACT
    if max(rearmost) > 6:
        return _RACE
    return _TWO_SIDED_TABLE if max(map(sum, board)) <= 6 else _ONE_SIDED_TABLE


def swapboard(board: Board) -> Board:
    return [board[1], board[0]]


def pipcount(board: Board) -> list[int]:
    return [sum(point * count for point, count in enumerate(side, 1)) for side in board]


def sorted_steps(path: int) -> tuple[tuple[int, int], ...]:
    return tuple(sorted(steps_of(path), reverse=True))


def context_fields(context: EvalContext) -> dict[str, Any]:
    return {key: int(getattr(context, key)) for key in _CONTEXT_KEYS} | {"noise": float(context.noise)}


def read_context(context: EvalContext, fields: Fields | None, filters: Sequence[Fields] | None = None) -> EvalContext:
    _check_keys(fields or {}, _CONTEXT_KEYS)
    given = {
        (each["ply"], each["level"]): MoveFilter(each["acceptmoves"], each["extramoves"], each["threshold"])
        for each in filters or ()
    }
    return replace(context, filters={**context.filters, **given}, **fields or {})


def cube_fields(position: Position) -> dict[str, Any]:
    values = (
        position.cube,
        -1 if position.cube_owner is None else position.cube_owner,
        position.player,
        position.match_length,
        position.score,
        int(position.crawford),
        int(position.jacoby and not position.match_length),
        int(position.beavers and not position.match_length),
        tuple(_gammon_prices(replace(position, player=seat)) for seat in (0, 1)),
        0,
    )
    return dict(zip(_CUBE_KEYS, values, strict=True))


def _gammon_prices(position: Position) -> tuple[float, float]:
    """What a gammon adds to the equity of a win, and a backgammon to that."""
    single, gammon, backgammon = win_equities(position)
    return gammon - single, backgammon - gammon


def check_variation(number: int) -> None:
    """1 is Nackgammon, whose rules are the same, and the higher numbers are Hypergammon."""
    if number not in (0, 1):
        raise Unsupported("bgv", str(number))


def read_cube(position: Position, given: Fields) -> Position:
    _check_keys(given, _CUBE_KEYS)
    check_variation(given.get("bgv") or 0)
    owner = given.get("cubeowner", position.cube_owner)
    first, second = given.get("score", position.score)
    position = replace(
        position,
        cube=given.get("cube", position.cube),
        cube_owner=owner if owner in (0, 1) else None,
        player=int(bool(given.get("move", position.player))),
        match_length=given.get("matchto", position.match_length),
        score=(first, second),
        crawford=bool(given.get("crawford", position.crawford)),
        jacoby=bool(given.get("jacoby", position.jacoby)),
        beavers=bool(given.get("beavers", position.beavers)),
    )
    if given.keys() & {"cube", "matchto", "score"}:
        replace(position, board=Position().board, dice=None, doubled=False, crawford=False).check()
        check_score_is_in_table(position)
    return position


def turn_fields(state: MatchState) -> dict[str, Any]:
    return {
        "dice": state.dice,
        "turn": state.turn,
        "resigned": state.resignation,
        "doubled": int(state.position.doubled),
        "gamestate": int(state.phase),
    }


def read_turn(state: MatchState, given: Fields) -> MatchState:
    fields = turn_fields(state)
    _check_keys(given, tuple(fields))
    fields |= given
    dice = fields["dice"]
    state = state.changed(dice=(max(dice), min(dice)) if any(dice) else None, doubled=bool(fields["doubled"]))
    return replace(state, turn=fields["turn"], resignation=fields["resigned"], phase=Phase(fields["gamestate"]))


def _check_keys(fields: Fields, known: Sequence[str]) -> None:
    if unknown := fields.keys() - set(known):
        raise InputError(f"{min(unknown)!r} is not one of the keys {', '.join(known)}")
