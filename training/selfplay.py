"""One worker's task: play a batch of games on for some turns, and work out what to learn from them."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from barpoint.engine.arrays import Flags, Floats, Ints, group_argmax, group_softmax
from barpoint.engine.board import START, Boards, flip
from barpoint.engine.dice import ROLL_CHANCES, ROLL_COUNT, ROLLS, random_rolls
from barpoint.engine.evaluator import Evaluator
from barpoint.engine.outcomes import OUTCOMES, POINTS, cubeless_equity, swap_sides
from barpoint.engine.plays import Paths, Plays, legal_plays
from barpoint.engine.weights import Weights

from .recipe import Recipe
from .starts import starting_boards

# The policy must keep the best play at any match score, so it learns a blend of four ways to value the
# outcomes: money, double match point, gammon-go and gammon-save.
_SCORE_BLEND = [
    (0.7, POINTS),
    (0.1, np.array([1, 1, 1, -1, -1, -1], np.float32)),
    (0.1, np.array([1, 3, 3, -1, -1, -1], np.float32)),
    (0.1, np.array([1, 1, 1, -1, -3, -3], np.float32)),
]
_POLICY_TEMPERATURE = 0.012


class Lesson(NamedTuple):
    """For the policy: boards, every play of one roll on each, and the share that each play deserves."""

    boards: Boards
    board_of_play: Ints
    paths: Paths
    shares: Floats


@dataclass
class Experience:
    afterstates: Boards
    targets: Floats
    lesson: Lesson | None
    games_finished: int
    unfinished: Boards  # where the next task carries on
    pruning_loss: float  # mean equity lost to pruning on the full-width turns
    cpu_seconds: float


class _Turn(NamedTuple):
    boards: Boards
    expected: Floats  # the mover's outcomes, one roll deep
    reached: Floats  # the evaluation of the afterstate that was played
    traced: Flags  # whether the next turn's target says anything about this one's


def self_play(weights: Weights, recipe: Recipe, boards: Boards, seed: list[int], device: str) -> Experience:
    torch.set_num_threads(1)
    started = time.thread_time()
    games = _Games(Evaluator(weights, device, recipe.bearoff_tables), recipe, boards, seed)
    turns = [games.play_turn() for _ in range(recipe.turns_per_task)]
    return Experience(
        afterstates=flip(np.concatenate([turn.boards for turn in turns])),
        targets=swap_sides(np.concatenate(_lambda_returns(turns, recipe.td_lambda))),
        lesson=_join_lessons(games.lessons) if games.lessons else None,
        games_finished=games.finished,
        unfinished=games.boards,
        pruning_loss=float(np.mean(games.pruning_losses or [0])),
        cpu_seconds=time.thread_time() - started,
    )


def _lambda_returns(turns: list[_Turn], td_lambda: float) -> list[Floats]:
    """G[t] = E[t] + lambda (G[t+1] - V[t+1]).

    With sampled targets E[t] is V[t+1], which makes this the usual lambda-return. With exact ones it is
    that return with the luck taken out.
    """
    returns = [turns[-1].expected]
    for turn in reversed(turns[:-1]):
        surprise = (swap_sides(returns[-1]) - turn.reached) * turn.traced[:, None]
        returns.append(turn.expected + td_lambda * surprise)
    return returns[::-1]


class _Games:
    def __init__(self, evaluator: Evaluator, recipe: Recipe, boards: Boards, seed: list[int]) -> None:
        self._evaluator = evaluator
        self._recipe = recipe
        self._rng = np.random.default_rng(seed)
        self.boards = boards
        self.finished = 0
        self.lessons: list[Lesson] = []
        self.pruning_losses: list[float] = []

    def play_turn(self) -> _Turn:
        boards, count = self.boards, len(self.boards)
        rolls = random_rolls(self._rng, (boards == START).all(axis=1))
        if self._recipe.targets == "exact":
            expected, played, reached = self._look_at_all_rolls(rolls)
            wide = np.flatnonzero(self._rng.random(count) < self._recipe.full_width_share)
        else:
            expected = reached = np.empty((count, OUTCOMES), np.float32)
            played, wide = np.empty_like(boards), np.arange(count)

        traced = np.ones(count, bool)
        if len(wide):
            played[wide], reached[wide], traced[wide] = self._play_full_width(wide, rolls[wide], reached[wide])
        over = self._evaluator.is_exact(played)
        self.boards = flip(played)
        self.boards[over] = starting_boards(self._rng, int(over.sum()), self._recipe.unusual_starts)
        self.finished += int(over.sum())
        return _Turn(boards, expected, reached, traced & ~over)

    def _look_at_all_rolls(self, rolls: Ints) -> tuple[Floats, Boards, Floats]:
        """The mean over all rolls of the best play's outcomes; then the best play of the roll thrown."""
        count = len(self.boards)
        plays = self._evaluator.likely_plays(self.boards, self._recipe.least_share)
        chances = self._evaluator.transposing_afterstates(plays.boards)
        best = group_argmax(cubeless_equity(chances), plays.turn, count * ROLL_COUNT).reshape(count, -1)
        thrown = best[np.arange(count), rolls]
        return np.einsum("gro,r->go", chances[best], ROLL_CHANCES), plays.boards[thrown], chances[thrown]

    def _play_full_width(self, games: Ints, rolls: Ints, pruned: Floats) -> tuple[Boards, Floats, Flags]:
        """The play made, which may explore; the best play's outcomes; and whether the two are the same."""
        recipe, count = self._recipe, len(games)
        plays = legal_plays(self.boards[games], ROLLS[rolls])
        chances = self._evaluator.afterstates(plays.boards)
        equity = cubeless_equity(chances)
        best = group_argmax(equity, plays.turn, count)
        if recipe.policy_hidden:
            self.lessons.append(_lesson(self.boards[games], plays, chances))
        if recipe.targets == "exact":
            self.pruning_losses.append(float(np.mean(equity[best] - cubeless_equity(pruned))))

        temperature = np.where(self._rng.random(count) < recipe.epsilon, 1e6, recipe.temperature)
        whim = temperature[plays.turn] * self._rng.gumbel(size=len(plays))
        chosen = group_argmax(equity + whim, plays.turn, count)
        return plays.boards[chosen], chances[best], equity[chosen] == equity[best]


def _lesson(boards: Boards, plays: Plays, chances: Floats) -> Lesson:
    shares = np.zeros(len(plays), np.float32)
    for weight, worths in _SCORE_BLEND:
        equity = np.einsum("po,o->p", chances, worths)
        shares += weight * group_softmax(equity / _POLICY_TEMPERATURE, plays.turn, len(boards))
    return Lesson(boards, plays.turn, plays.paths, shares)


def _join_lessons(lessons: list[Lesson]) -> Lesson:
    offsets = np.cumsum([0] + [len(lesson.boards) for lesson in lessons[:-1]])
    return Lesson(
        np.concatenate([lesson.boards for lesson in lessons]),
        np.concatenate([lesson.board_of_play + at for lesson, at in zip(lessons, offsets, strict=True)]),
        np.concatenate([lesson.paths for lesson in lessons]),
        np.concatenate([lesson.shares for lesson in lessons]),
    )
