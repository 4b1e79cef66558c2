"""What one decision of a played game cost, and how lucky its roll was."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from barpoint.engine.rules.action import Action
from barpoint.engine.rules.position import Act

from .equities import match_chance
from .hints import Hint, RankedPlay
from .marks import GNUBG_MARKS, Marks

_LUCK_MARKS = ((0.6, "very lucky", "very unlucky"), (0.3, "lucky", "unlucky"))


class CubeError(StrEnum):
    MISSED_DOUBLE = "missed double"
    WRONG_DOUBLE = "wrong double"
    WRONG_TAKE = "wrong take"  # a beaver is a take, so this covers one that was wrong or missed
    WRONG_PASS = "wrong pass"


_CUBE_ERRORS = {Act.ROLL: CubeError.MISSED_DOUBLE, Act.DOUBLE: CubeError.WRONG_DOUBLE, Act.PASS: CubeError.WRONG_PASS}


def luck_mark_of(luck: float) -> str | None:
    return next((good if luck > 0 else bad for least, good, bad in _LUCK_MARKS if abs(luck) > least), None)


class Evidence(NamedTuple):
    """What a verdict from a rollout rests on."""

    trials: int
    standard_error: float  # of the difference between the choice made and the best, or else the second best


@dataclass(frozen=True)
class Verdict:
    game: int  # from 1
    move: int  # the number of the roll within its game, from 1
    action: Action
    hint: Hint
    loss: float | None  # None for a play that is not rated
    counts_for_pr: bool = False
    counts_for_error_rate: bool = False
    played: RankedPlay | None = None
    luck: float | None = None
    stored_by: str | None = None  # the engine's name, if this was read from a file
    marks: Marks = GNUBG_MARKS

    @property
    def seat(self) -> int:
        return self.action.seat

    @property
    def is_resignation(self) -> bool:
        """Whether it is a resignation, or its acceptance.

        As in XG, these count for neither the PR nor the error rate.
        """
        return self.hint.resignation is not None

    @property
    def hint_with_played(self) -> Hint:
        """The hint keeps only the first few plays, and the one that was made may not be among them."""
        if not self.played or self.played in self.hint.plays:
            return self.hint
        return replace(self.hint, plays=(*self.hint.plays, self.played))

    @property
    def rollout(self) -> Evidence | None:
        """None unless the choice that was made has been rolled out, and the best one too."""
        hint = self.hint_with_played
        if not hint.rollout or not (hint.cube or self.played):
            return None
        rolled = hint.rollout.by_rank
        if hint.cube:
            shares = {1: 1} if hint.position.doubled else {0: 1, 1: hint.cube.times_take}
        else:
            shares = {0: 1, hint.plays.index(self.played) or min(rolled.keys() - {0}, default=0): 1}
        if not shares.keys() <= rolled.keys():
            return None
        error = math.hypot(*(share * (rolled[rank].standard_error or 0) for rank, share in shares.items()))
        return Evidence(min(rolled[rank].trials for rank in shares), round(error, 5))

    @property
    def mark(self) -> str | None:
        return self.marks.of(self.loss or 0)

    @property
    def cube_error(self) -> CubeError | None:
        return _CUBE_ERRORS.get(self.action.act, CubeError.WRONG_TAKE) if self.hint.cube and self.loss else None

    @property
    def luck_mark(self) -> str | None:
        return luck_mark_of(self.luck or 0)

    @property
    def winning_chance(self) -> float:
        """Seat 0's, of the match, or of the game for money."""
        position, judged = self.action.position, self.played or self.hint
        if answer := self.hint.resignation:
            as_winner = replace(position, player=position.decider)
            chance = match_chance(as_winner, answer.accepted) if position.match_length else 1
            return 1 - chance if position.decider else chance
        chance = match_chance(position, judged.equity) if position.match_length else judged.probabilities.win
        return 1 - chance if position.player else chance
