"""Commands that set up a position."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.board import BAR
from barpoint.engine.rules.position import LARGEST_CUBE, LONGEST_MATCH, Position
from barpoint.protocol.ids.gnubg_ids import (
    MATCH_ID_LENGTH,
    board_from_counts,
    counts_by_side,
    gnubg_id,
    read_match_id,
    read_position_id,
)
from barpoint.protocol.ids.pasted import read_dice, read_position
from barpoint.protocol.output.diagram import plural

from .keywords import read_number, read_numbers, read_switch
from .state import Commands, State

commands = Commands()

_MATCH_ID = re.compile(rf"(?<![\w+/])[A-Za-z0-9+/]{{{MATCH_ID_LENGTH}}}(?![\w+/])")
_LONE_MATCH_ID = re.compile(r"(?i)\W*(?:match ?id\W*)?" + _MATCH_ID.pattern + r"\W*")


@commands.add("Set the position from IDs", "set gnubgid", "set xgid")
def _set_ids(state: State, command: str, words: list[str]) -> str:
    text = " ".join(words)
    if _LONE_MATCH_ID.fullmatch(text):
        _set_match_id(state, command, _MATCH_ID.findall(text))
    else:
        try:
            position = read_position(text)
        except InputError as error:
            raise InputError(f"Illegal position: {error}.") from error
        if text.count(":") >= 9:
            _load_xgid(state, position)
        elif _MATCH_ID.search(text):
            _load_with_rules(state, position)
        else:
            state.load(replace(state.position or state.rules, board=position.board))
    return f"{state.board()}\nSetting GNUbg ID {gnubg_id(state.current())}"


def _load_with_rules(state: State, position: Position) -> None:
    state.load(replace(position, beavers=state.rules.beavers))


def _load_xgid(state: State, position: Position) -> None:
    if not position.match_length:
        state.rules = replace(state.rules, beavers=position.beavers)
    if position.player == 0:
        # gnubg, off a terminal, swaps the seats to bring the player on roll to the bottom.
        owner = None if position.cube_owner is None else 1 - position.cube_owner
        position = replace(position, player=1, cube_owner=owner, score=position.score[::-1])
    _load_with_rules(state, position)


@commands.add("Set the dice, cube and score from a Match ID", "set matchid")
def _set_match_id(state: State, command: str, words: list[str]) -> str:
    try:
        _load_with_rules(state, read_match_id(" ".join(words), (state.position or state.rules).board))
    except InputError as error:
        raise InputError(f"Illegal match ID: {error}.") from error
    return state.board()


@commands.add("Set the checkers from a Position ID, or `simple' and 26 numbers", "set board")
def _set_board(state: State, command: str, words: list[str]) -> str:
    position = state.current()
    try:
        if words[:1] == ["simple"]:
            cells = read_numbers(words[1:], range(BAR + 1, BAR + 2), "`simple' needs 26 numbers")
            board = board_from_counts(*counts_by_side(cells[1:BAR], cells[0], cells[BAR]))
        else:
            board = read_position_id(" ".join(words))
        state.load(replace(position, board=board))
    except InputError as error:
        raise InputError(f"Illegal position: {error}.") from error
    return state.board()


@commands.add("Set the dice", "set dice")
def _set_dice(state: State, command: str, words: list[str]) -> str:
    position = state.current()
    try:
        dice = read_dice(" ".join(words))
    except InputError as error:
        raise InputError("You must specify two numbers from 1 to 6 for the dice.") from error
    state.load(replace(position, dice=dice, doubled=False))
    return f"The dice have been set to {dice[0]} and {dice[1]}."


@commands.add("Put a player on roll", "set turn")
def _set_turn(state: State, command: str, words: list[str]) -> str:
    position, seat = state.current(), state.seat(words)
    board = position.seen_by(seat).tobytes()
    state.load(replace(position, board=board, player=seat, dice=None, doubled=False))
    return f"`{state.names[seat]}' is now on roll."


@commands.add("Set the cube", "set cube center", "set cube centre", "set cube owner", "set cube value")
def _set_cube(state: State, command: str, words: list[str]) -> str:
    position = replace(state.current(), doubled=False)
    if not state.cube_in_use:
        raise InputError("The cube is disabled (see `help set cube use').")
    if command.endswith("value"):
        state.load(replace(position, cube=read_number(words, range(1, LARGEST_CUBE + 1), "a cube value")))
        return f"The cube has been set to {state.current().cube}."
    owner = state.seat(words) if command.endswith("owner") else None
    state.load(replace(position, cube_owner=owner))
    return "The cube has been centred." if owner is None else f"{state.names[owner]} now owns the cube."


@commands.add("Set the score, and the match length if a third number is given", "set score")
def _set_score(state: State, command: str, words: list[str]) -> str:
    first, second, *rest = read_numbers(words, range(2, 4), "You must specify both players' scores.")
    length = rest[0] if rest else state.rules.match_length
    # gnubg reads a negative score as the points still needed.
    score = (first + length * (first < 0), second + length * (second < 0))
    crawford = state.rules.crawford and length > 0 and score.count(length - 1) == 1
    _change(state, match_length=length, score=score, crawford=crawford)
    return describe_score(state)


@commands.add("Set the match length", "set matchlength")
def _set_match_length(state: State, command: str, words: list[str]) -> str:
    length = read_number(words, range(LONGEST_MATCH + 1), "a match length")
    _change(state, match_length=length, crawford=False)
    return describe_score(state)


@commands.add("Say whether this is the Crawford game", "set crawford", "set postcrawford")
def _set_crawford(state: State, command: str, words: list[str]) -> str:
    crawford = read_switch(words, command) == (command == "set crawford")
    if state.rules.match_length - 1 not in state.rules.score:
        raise InputError(
            "Cannot set whether this is the Crawford game\nas none of the players are 1-away from winning."
        )
    if crawford and state.position:
        state.position = replace(state.position, cube=1, cube_owner=None, doubled=False)
    _change(state, crawford=crawford)
    return (
        "This game is the Crawford game (no doubling allowed)." if crawford else "This game is not the Crawford game."
    )


@commands.add("Use the Jacoby rule for money", "set jacoby")
def _set_jacoby(state: State, command: str, words: list[str]) -> str:
    _change(state, jacoby=read_switch(words, command))
    return f"Will {'' if state.rules.jacoby else 'not '}use the Jacoby rule for money sessions."


@commands.add("Allow beavers for money, or 0 for none", "set beavers")
def _set_beavers(state: State, command: str, words: list[str]) -> str:
    count = read_number(words, range(13), "the number of beavers to allow")
    _change(state, beavers=count > 0)
    return f"{f'{count} beavers/raccoons' if count else 'No beavers'} allowed in money sessions."


def _change(state: State, **changes: object) -> None:
    """Of this game, if there is one, and of those to come."""
    state.rules = replace(state.rules, **changes).check()  # type: ignore[arg-type]
    if state.position:
        position = replace(state.position, **changes)  # type: ignore[arg-type]
        state.load(replace(position, jacoby=position.jacoby and not position.match_length))


def describe_score(state: State) -> str:
    rules = state.position or state.rules
    kind = f"money session, {'with' if rules.jacoby else 'without'} Jacoby rule"
    if rules.match_length:
        kind = f"match to {plural(rules.match_length, 'point')}"
        if rules.match_length - 1 in rules.score:
            kind += ", Crawford game" if rules.crawford else ", post-Crawford play"
    scores = ", ".join(f"{name} {points}" for name, points in zip(state.names, rules.score, strict=True))
    return f"The score (after {plural(state.games_played, 'game')}) is: {scores} ({kind})."
