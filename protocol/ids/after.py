"""Names a position by the plays that lead to it, as in `21: 13/11 6/5, 64: 24/20*/14*`."""

import re
from dataclasses import replace

from barpoint.engine.errors import InputError
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.game import GameRecord
from barpoint.engine.rules.position import Act, Position
from barpoint.engine.rules.turn import legal_results
from barpoint.protocol.notation import CUBE_WORDS, find_play, read_cube_acts

LONGEST_SEQUENCE = 10_000

_DICE = r"(?<![\w/*-])\d-?\d(?![\w/*-])"
# Without a colon, a roll is known by the play that follows it, or by standing alone.
_ROLL = rf"{_DICE}(?=\s*:|\s+\w+\*?/)|(?:^|(?<=[,;\n]))\s*{_DICE}(?=\s*(?:[,;\n]|$))"
_TURN = re.compile(rf"(?i){_ROLL}|\b(?:{'|'.join(CUBE_WORDS)})s?\b")
_SEPARATORS = " \t\r\n,;."


def position_after(position: Position, turns: str) -> Position:
    """The first play may leave out its roll if the position has dice. A last roll without a play is left to play."""
    if len(turns) > LONGEST_SEQUENCE:
        raise InputError(f"the plays are longer than the limit of {LONGEST_SEQUENCE:,} characters")
    turns = turns.strip(_SEPARATORS)
    starts = sorted({0, *(turn.start() for turn in _TURN.finditer(turns))})
    game = GameRecord(replace(position.check(), resignation=None))
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(turns)], strict=True), 1):
        turn = turns[start:end].strip(_SEPARATORS)
        try:
            _take_turn(game, turn, is_last=end == len(turns))
            if game.over:
                raise InputError("that ends the game")
        except InputError as error:
            raise InputError(f"turn {number} of the plays, {turn[:40]!r}: {error}") from error
    return game.position


def _take_turn(game: GameRecord, turn: str, is_last: bool) -> None:
    if acts := read_cube_acts(turn):
        for act in acts:
            game.apply(Action(game.position, act))
            if act == Act.BEAVER:
                game.act_on_cube(Act.TAKE)
        return
    if roll := re.match(r"(\d)-?(\d)(?![\w/*-])\s*(:?)", turn):
        if not set(roll[1] + roll[2]) <= set("123456"):
            raise InputError("dice show 1 to 6")
        if game.position.dice and not game.events:
            game.start = replace(game.start, dice=None)
        if game.position.doubled:
            raise InputError("the double has not been answered; add take")
        game.roll((int(roll[1]), int(roll[2])))
        turn = turn[roll.end() :]
    position = game.position
    if not position.dice:
        raise InputError("a play needs its roll, as in 31: 8/5 6/5")
    is_blocked = not any(legal_results(position.board, position.dice).values())
    if turn or not is_last or (is_blocked and roll and roll[3]):
        game.play(*find_play(position.board, position.dice, turn))
