"""One worker's task: play a batch of games on for some turns, and work out what to learn from them."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import START
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_CHANCES, ROLL_COUNT
from barpoint.training.tensors.arrays import constant, group_argmax
from barpoint.training.tensors.board import flip
from barpoint.training.tensors.outcomes import cubeless_equity, swap_sides
from barpoint.training.tensors.plays import Plays

from .devices import evaluator_on
from .lessons import Lesson, into_batches, lesson_from
from .recipe import Recipe
from .starts import starting_boards

_START = constant(START)
_ROLL_CHANCES = constant(ROLL_CHANCES)
_MOST_STARTS_PER_TASK = 1024
_AT_RANDOM = 1e3
# A teacher shows one play of each turn for each of these, from nearly its best to any at all.
_SHOWN_TEMPERATURES = (0.005, 0.02, 0.06, _AT_RANDOM)
_RIVAL_TEMPERATURE = 0.02


@dataclass
class Experience:
    afterstates: Tensor  # by turn, and by rival play
    targets: Tensor
    lessons: list[Lesson]
    games_finished: int
    unfinished: Tensor  # where the next task carries on
    pruning_loss: float  # mean equity lost to pruning on the full-width turns
    cpu_seconds: float

    def to(self, device: str) -> "Experience":
        moved = {name: getattr(self, name).to(device) for name in ("afterstates", "targets", "unfinished")}
        return replace(self, lessons=[lesson.to(device) for lesson in self.lessons], **moved)


class _Turn(NamedTuple):
    boards: Tensor
    expected: Tensor  # the mover's outcomes, one roll deep
    reached: Tensor  # the evaluation of the afterstate that was played
    traced: Tensor  # whether the next turn's target says anything about this one's
    rivals: Tensor  # the boards after another play of the turn before, or the same boards
    rivals_expected: Tensor


def afterstates_per_turn(recipe: Recipe) -> int:
    return len(_SHOWN_TEMPERATURES) if recipe.targets == "teacher" else 1 + recipe.rivals


def self_play(weights: Weights, recipe: Recipe, boards: Tensor, seed: list[int], device: str) -> Experience:
    torch.set_num_threads(1)
    started = time.thread_time()
    games = _Games(weights, recipe, boards, seed, device)
    if recipe.targets == "teacher":
        shown = [games.show_turn() for _ in range(recipe.turns_per_task)]
        afterstates, targets = (torch.cat(field) for field in zip(*shown, strict=True))
    else:
        turns = [games.play_turn() for _ in range(recipe.turns_per_task)]
        afterstates, targets = _examples(turns, recipe)
    return Experience(
        afterstates=afterstates,
        targets=targets,
        lessons=into_batches(games.lessons),
        games_finished=int(games.finished),
        unfinished=games.boards,
        pruning_loss=float(np.mean(games.pruning_losses or [0])),
        cpu_seconds=time.thread_time() - started,
    )


def self_play_elsewhere(weights: Weights, recipe: Recipe, boards: Tensor, seed: list[int], device: str) -> Experience:
    """For another process, whose device the learner may not reach."""
    return self_play(weights, recipe, boards, seed, device).to("cpu")


def _examples(turns: list[_Turn], recipe: Recipe) -> tuple[Tensor, Tensor]:
    seen = _Turn(*(torch.cat(field) for field in zip(*turns, strict=True)))
    returns = torch.cat(_lambda_returns(turns, recipe.td_lambda))
    if not recipe.rivals:
        return flip(seen.boards)[:, None], swap_sides(returns)[:, None]
    # A rival is not played on. It shares what the later turns revealed, so the two differ as they do at one ply.
    shifted = seen.rivals_expected + returns - seen.expected
    shifted = shifted.clamp(min=0) * (seen.rivals_expected > 0)
    shifted /= shifted.sum(dim=1, keepdim=True)
    afterstates = torch.stack([flip(seen.boards), flip(seen.rivals)], dim=1)
    return afterstates, swap_sides(torch.stack([returns, shifted], dim=1))


def _lambda_returns(turns: list[_Turn], td_lambda: float) -> list[Tensor]:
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
    def __init__(self, weights: Weights, recipe: Recipe, boards: Tensor, seed: list[int], device: str) -> None:
        self._evaluator = evaluator_on(device, weights, recipe.bearoff_tables)
        self._recipe = recipe
        rng = np.random.default_rng(seed)
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        starts = starting_boards(rng, min(recipe.tables, _MOST_STARTS_PER_TASK), recipe.unusual_starts)
        self._starts = torch.from_numpy(starts).to(device)
        self.boards = self._rivals = boards.to(device)
        self.finished = torch.tensor(0, device=device)
        self.lessons: list[Lesson] = []
        self.pruning_losses: list[float] = []

    def play_turn(self) -> _Turn:
        boards, rivals, rolls = self.boards, self._rivals, self._roll()
        if self._recipe.targets == "sampled":
            played, _, reached, traced = self._play_full_width(boards, rolls)
            return _Turn(boards, reached, reached, traced & ~self._advance(played), boards, reached)

        expected, played, reached = self._look_at_all_rolls(boards, rolls)
        rivals_expected, unplayed = expected.clone(), played.clone()
        if self._recipe.rivals and len(apart := (rivals != boards).any(dim=1).nonzero()[:, 0]):
            rivals_expected[apart] = self._look_at_all_rolls(rivals[apart], rolls[apart])[0]
        traced = torch.ones_like(rolls, dtype=torch.bool)
        if len(wide := (self._uniform(len(boards)) < self._recipe.full_width_share).nonzero()[:, 0]):
            pruned = reached[wide]
            played[wide], unplayed[wide], reached[wide], traced[wide] = self._play_full_width(boards[wide], rolls[wide])
            self.pruning_losses.append(cubeless_equity(reached[wide] - pruned).mean().item())
        over = self._advance(played)
        self._rivals = torch.where((over | self._evaluator.is_exact(unplayed))[:, None], self.boards, flip(unplayed))
        return _Turn(boards, expected, reached, traced & ~over, rivals, rivals_expected)

    def show_turn(self) -> tuple[Tensor, Tensor]:
        """Rival afterstates of each game's turn, and their outcomes. They repeat only if plays are few."""
        count = len(self.boards)
        plays, chances = self._evaluator.every_play(self.boards, self._roll())
        equity = cubeless_equity(chances)
        self._advance(plays.boards[self._explore(plays, equity, count)])
        rivals = []
        for temperature in _SHOWN_TEMPERATURES:
            rivals.append(group_argmax(equity / temperature + self._gumbel(len(equity)), plays.turn, count))
            equity[rivals[-1]] -= 100 * _AT_RANDOM
        rows = torch.stack(rivals, dim=1)
        return plays.boards[rows], chances[rows]

    def _uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self._generator, device=self.boards.device)

    def _gumbel(self, count: int) -> Tensor:
        return -(-self._uniform(count).clamp_(min=1e-9).log()).log()

    def _roll(self) -> Tensor:
        """A row of ROLLS for each game; an opening roll is never a double."""
        device = self.boards.device
        chances = _ROLL_CHANCES(device).repeat(len(self.boards), 1)
        chances[:, MIXED_ROLLS:] *= (self.boards != _START(device)).any(dim=1, keepdim=True)
        return torch.multinomial(chances, 1, generator=self._generator)[:, 0]

    def _advance(self, played: Tensor) -> Tensor:
        """Hands the turn over, and starts new games for those that are over. Returns which those are."""
        over = self._evaluator.is_exact(played)
        starts = torch.randint(len(self._starts), over.shape, generator=self._generator, device=over.device)
        self.boards = torch.where(over[:, None], self._starts[starts], flip(played))
        self.finished += over.sum()
        return over

    def _look_at_all_rolls(self, boards: Tensor, rolls: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean over all rolls of the best play's outcomes; then the best play of the roll thrown."""
        plays, chances = self._evaluator.likely_plays(boards, self._recipe.least_share)
        best = group_argmax(cubeless_equity(chances), plays.turn, len(rolls) * ROLL_COUNT).view(-1, ROLL_COUNT)
        thrown = best.gather(1, rolls[:, None])[:, 0]
        expected = (chances[best] * _ROLL_CHANCES(rolls.device)[:, None]).sum(dim=1)
        return expected, plays.boards[thrown], chances[thrown]

    def _play_full_width(self, boards: Tensor, rolls: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The play made, which may explore; its rival; the best one's outcomes; and whether it was made."""
        plays, chances = self._evaluator.every_play(boards, rolls)
        if self._recipe.policy_hidden:
            self.lessons.append(lesson_from(boards, plays, chances))
        equity = cubeless_equity(chances)
        best, chosen = group_argmax(equity, plays.turn, len(boards)), self._explore(plays, equity, len(boards))
        rival = self._rival_of(chosen, plays, equity) if self._recipe.rivals else chosen
        return plays.boards[chosen], plays.boards[rival], chances[best], equity[chosen] == equity[best]

    def _rival_of(self, chosen: Tensor, plays: Plays, equity: Tensor) -> Tensor:
        """A good play of each turn other than the one chosen, if there is another."""
        appeal = equity + _RIVAL_TEMPERATURE * self._gumbel(len(equity))
        appeal[chosen] -= _AT_RANDOM
        return group_argmax(appeal, plays.turn, len(chosen))

    def _explore(self, plays: Plays, equity: Tensor, turns: int) -> Tensor:
        temperature = torch.where(self._uniform(turns) < self._recipe.epsilon, _AT_RANDOM, self._recipe.temperature)
        return group_argmax(equity + temperature[plays.turn] * self._gumbel(len(equity)), plays.turn, turns)
