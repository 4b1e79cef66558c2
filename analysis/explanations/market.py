"""Finds the sequences of two rolls after which a double would be passed."""

from dataclasses import replace

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import equity_of, payoffs, stake_of
from barpoint.engine.engine import Engine
from barpoint.engine.rules.board import CHECKERS, OPPONENT_OFF, flip, points_won
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.engine.search.next_roll import RollValues

LOST = -np.inf


def later_doubles(engine: Engine, position: Position, rolls: RollValues) -> Floats:
    """The 0-ply equity of double/take at the next turn, by the roll and the reply to it, if nobody doubles before.

    `position` is before the roll, with no double pending, and `rolls` says how each roll is played. A sequence that
    loses the game has `LOST`.
    """
    # A roll that wins the game loses the market too, and is worth what the doubled game would have paid.
    stake, margins = stake_of(position), points_won(flip(stack_boards(rolls.results)))
    equities = np.full((ROLL_COUNT, ROLL_COUNT), LOST)
    for roll in np.flatnonzero(margins):
        equities[roll] = equity_of(stake, payoffs(stake.taken())[margins[roll] - 1])
    played = {
        roll: replace(position, board=board, player=1 - position.player)
        for roll, board in enumerate(rolls.results)
        if not margins[roll]
    }
    if not played:
        return equities
    answered = {
        (roll, reply): replace(position, board=board, doubled=True)
        for roll, replies in zip(played, engine.next_rolls(list(played.values()), plies=1), strict=True)
        for reply, board in enumerate(replies.no_double.results)
    }
    open_games = {sequence: each for sequence, each in answered.items() if not _has_lost(each)}
    for sequence, hint in zip(open_games, engine.hints(list(open_games.values()), plies=0), strict=True):
        assert hint.cube
        equities[sequence] = hint.cube.double_take
    return equities


def _has_lost(position: Position) -> bool:
    return bool(position.points[OPPONENT_OFF] == -CHECKERS)
