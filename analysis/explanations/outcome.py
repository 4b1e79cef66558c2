"""What follows a play: the board, the opponent's cube action, and its play of each roll."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barpoint.engine.arrays import Floats
from barpoint.engine.cube.action import CubeAction
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.engine import Engine
from barpoint.engine.hints import Hint, Probabilities, RankedPlay
from barpoint.engine.rules import events
from barpoint.engine.rules.action import Action
from barpoint.engine.rules.board import BAR, Boards, flip, pips
from barpoint.engine.rules.dice import ROLL_COUNT, ROLL_DICE
from barpoint.engine.rules.position import Act, Position, stack_boards
from barpoint.engine.rules.turn import legal_results_of_each
from barpoint.engine.search.next_roll import RollValues
from barpoint.engine.tables import mean_of_rolls
from barpoint.protocol.output.hint_text import cube_answer

from .board_counts import BoardCounts, count_board, hit_points
from .explanation import PLIES
from .next_turn import NextTurn


@dataclass(frozen=True)
class Outcome:
    """For the side that played. What goes by roll is in the order of `ROLLS`."""

    name: str  # as the text calls the play
    board: Boards
    counts: BoardCounts
    chances: Probabilities
    answer: str | None  # to the opponent's double, if it doubles
    equities: Floats
    replies: list[Action]  # empty if the game is over
    is_too_good: bool = False  # the opponent would be passed, and plays on
    undoubled: RollValues | None = None  # the opponent's rolls if it does not double; None if the game is over

    @cached_property
    def next_turn(self) -> NextTurn | None:
        return NextTurn(stack_boards(self.undoubled.results)) if self.undoubled else None

    @cached_property
    def blots_hit(self) -> set[int]:
        """The points of those that the opponent's best plays hit."""
        if not self.undoubled:
            return set()
        results = flip(stack_boards(self.undoubled.results))
        return {BAR - point for after in results for point in hit_points(flip(self.board), after)}

    @cached_property
    def pips_lost(self) -> float:
        """To the opponent's next roll, on average."""
        if not self.undoubled:
            return 0
        return mean_of_rolls(pips(stack_boards(self.undoubled.results)).tolist()) - self.counts.pips[0]

    def reply_to(self, roll: int) -> Action | None:
        return self.replies[roll] if self.replies else None


def outcome_of(engine: Engine, hint: Hint, play: RankedPlay, name: str) -> Outcome:
    """The mean of its equities is the play's equity in a 2-ply hint."""
    played = events.play(hint.position, play.board)
    position, board = played.after, flip(played.after.points)
    counts = count_board(hint.position.points, board)
    ended = Outcome(name, board, counts, play.probabilities, None, np.full(ROLL_COUNT, play.equity), [])
    if played.result:
        return ended
    [(rolls, doubled)] = engine.next_rolls([position], PLIES, cubeless=not hint.cubeful)
    ended, answer, is_too_good = replace(ended, undoubled=rolls), None, False
    if doubled:
        stake = stake_of(position)
        cube = CubeAction(rolls.mean, doubled.mean, beavers=stake.beavers)
        # A double that risks nothing is right even where the two estimates put it a little behind.
        answer = cube_answer(cube) if cube.double or (stake.doubles_freely and cube.take) else None
        is_too_good = cube.too_good and not answer
        if cube.double and not cube.take:
            return replace(ended, answer=answer, equities=np.full(ROLL_COUNT, -cube.double_pass))
        if cube.double:
            rolls = doubled._replace(equities=doubled.equities * (2 if cube.beaver else 1))
    if answer:
        position = after_take(position)
    replies = plays_of(position, rolls)
    return replace(ended, answer=answer, equities=-rolls.equities, replies=replies, is_too_good=is_too_good)


def after_take(position: Position) -> Position:
    return events.act_on_cube(replace(position, doubled=True), Act.TAKE).after


def plays_of(position: Position, rolls: RollValues) -> list[Action]:
    paths = legal_results_of_each([position.board] * ROLL_COUNT, ROLL_DICE)
    return [
        Action(replace(position, dice=dice), Act.PLAY, result, legal[result])
        for dice, result, legal in zip(ROLL_DICE, rolls.results, paths, strict=True)
    ]
