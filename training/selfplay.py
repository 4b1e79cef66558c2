"""One worker's task: play a batch of games on for some turns, and work out what to learn from them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import START
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_CHANCES, ROLL_COUNT
from barpoint.training.tensors.arrays import constant, group_argmax
from barpoint.training.tensors.board import flip, is_race
from barpoint.training.tensors.outcomes import cubeless_equity, swap_sides
from barpoint.training.tensors.plays import Plays

from .devices import evaluator_on
from .experience import Experience
from .hunt import hunt_on
from .lessons import Lesson, into_batches, lesson_from
from .random_boards import random_boards
from .recipe import Recipe
from .replay import Examples
from .starts import race_starts, starting_boards

_START = constant(START)
_ROLL_CHANCES = constant(ROLL_CHANCES)
_MOST_STARTS_PER_TASK = 1024
_AT_RANDOM = 1e3
# A teacher shows one play of each turn for each of these, from nearly its best to any at all.
_SHOWN_TEMPERATURES = (0.005, 0.02, 0.06, _AT_RANDOM)
_RIVAL_TEMPERATURE = 0.02
_LEAST_RIVAL_SHARE = 0.002


class _Turn(NamedTuple):
    boards: Tensor
    expected: Tensor  # the mover's outcomes, one roll deep
    reached: Tensor  # the evaluation of the afterstate that was played
    traced: Tensor  # whether the next turn's target says anything about this one's
    rivals: Tensor  # the boards after another play of the turn before, or the same boards
    rivals_expected: Tensor


def self_play(weights: Weights, recipe: Recipe, boards: Tensor | None, seed: list[int], device: str) -> Experience:
    """Carries on from `boards`, or starts new games."""
    rng = np.random.default_rng(seed)
    games = _Games(weights, recipe, boards, rng, device)
    if recipe.targets == "teacher":
        shown = [games.show_turn() for _ in range(recipe.turns_per_task)]
        examples = Examples(*(torch.cat(field) for field in zip(*shown, strict=True)))
    else:
        turns = [games.play_turn() for _ in range(recipe.turns_per_task)]
        returns, surprises = _lambda_returns(turns, games.lambdas)
        examples = _examples(turns, returns, recipe.rivals)
        if (hunters := games.hunters) and surprises:
            seen = torch.stack([turn.boards[:hunters] for turn in turns[1:]])
            errors = cubeless_equity(torch.stack(surprises)[:, :hunters]).abs()
            now, before, errors_before = (each.cpu().numpy() for each in (games.boards[:hunters], seen, errors))
            games.boards[:hunters] = torch.from_numpy(hunt_on(now, before, errors_before, rng, recipe.learns == "race"))
    return Experience(
        examples={recipe.roles[0]: examples},
        positions=len(examples.inputs),
        games_finished=int(games.finished),
        unfinished=games.boards,
        lessons=into_batches(games.lessons),
        pruning_loss=float(np.mean(games.pruning_losses or [0])),
    )


def _examples(turns: list[_Turn], returns: Tensor, rivals: bool) -> Examples:
    """Afterstates and their outcomes, by turn and by rival play."""
    seen = _Turn(*(torch.cat(field) for field in zip(*turns, strict=True)))
    if not rivals:
        return Examples(flip(seen.boards)[:, None], swap_sides(returns)[:, None])
    # A rival is not played on. It shares what the later turns revealed, so the two differ as they do at one ply.
    shifted = seen.rivals_expected + returns - seen.expected
    shifted = shifted.clamp(min=0) * (seen.rivals_expected > 0)
    shifted /= shifted.sum(dim=1, keepdim=True)
    afterstates = torch.stack([flip(seen.boards), flip(seen.rivals)], dim=1)
    return Examples(afterstates, swap_sides(torch.stack([returns, shifted], dim=1)))


def _lambda_returns(turns: list[_Turn], lambdas: Tensor) -> tuple[Tensor, list[Tensor]]:
    """G[t] = E[t] + lambda (G[t+1] - V[t+1]), and each turn's surprise: the term in brackets.

    With sampled targets E[t] is V[t+1], which makes this the usual lambda-return. With exact ones it is
    that return with the luck taken out.
    """
    returns, surprises = [turns[-1].expected], []
    for turn in reversed(turns[:-1]):
        surprises.append((swap_sides(returns[-1]) - turn.reached) * turn.traced[:, None])
        returns.append(turn.expected + lambdas[:, None] * surprises[-1])
    return torch.cat(returns[::-1]), surprises[::-1]


class _Games:
    """The first tables are the hunters'."""

    def __init__(
        self, weights: Weights, recipe: Recipe, boards: Tensor | None, rng: np.random.Generator, device: str
    ) -> None:
        self._evaluator = evaluator_on(device, weights, recipe.bearoff_tables)
        self._recipe = recipe
        self._ends_in_race = recipe.learns == "contact" and "race_value" in weights.networks
        self._generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        tables = recipe.tables if boards is None else len(boards)
        self.hunters = int(tables * recipe.hunting_share)
        self._is_hunter = torch.arange(tables, device=device) < self.hunters
        self.lambdas = torch.where(self._is_hunter, recipe.hunting_lambda, recipe.td_lambda)

        count, races = min(recipe.tables, _MOST_STARTS_PER_TASK), recipe.learns == "race"
        usual = race_starts(weights, rng, count) if races else starting_boards(rng, count, recipe.unusual_starts)
        hunting = random_boards(rng, min(self.hunters, count), races)
        self._starts = [torch.from_numpy(starts).to(device) for starts in (usual, hunting) if len(starts)]
        self.boards = self._rivals = self._new_games() if boards is None else boards.to(device)
        self.finished = torch.tensor(0, device=device)
        self.lessons: list[Lesson] = []
        self.pruning_losses: list[float] = []

    def play_turn(self) -> _Turn:
        boards, rivals, rolls = self.boards, self._rivals, self._roll()
        if self._recipe.targets == "sampled":
            played, _, reached, traced = self._play(boards, rolls)
            return _Turn(boards, reached, reached, traced & ~self._advance(played), boards, reached)

        expected, played, reached = self._look_at_all_rolls(boards, rolls)
        rivals_expected, unplayed = expected.clone(), played.clone()
        if self._recipe.rivals and len(apart := (rivals != boards).any(dim=1).nonzero()[:, 0]):
            rivals_expected[apart] = self._look_at_all_rolls(rivals[apart], rolls[apart])[0]
        traced = torch.ones_like(rolls, dtype=torch.bool)
        is_wide = self._uniform(len(boards)) < self._recipe.full_width_share
        if len(wide := is_wide.nonzero()[:, 0]):
            pruned = reached[wide]
            played[wide], unplayed[wide], reached[wide], traced[wide] = self._play(boards[wide], rolls[wide])
            self.pruning_losses.append(cubeless_equity(reached[wide] - pruned).mean().item())
        if self._recipe.rivals and len(rest := (~is_wide).nonzero()[:, 0]):
            chosen = self._play(boards[rest], rolls[rest], _LEAST_RIVAL_SHARE)
            played[rest], unplayed[rest], reached[rest], traced[rest] = chosen
        over = self._advance(played)
        self._rivals = torch.where((over | self._is_over(unplayed))[:, None], self.boards, flip(unplayed))
        return _Turn(boards, expected, reached, traced & ~over, rivals, rivals_expected)

    def show_turn(self) -> tuple[Tensor, Tensor]:
        """Rival afterstates of each game's turn, and their outcomes. They repeat only if plays are few."""
        count = len(self.boards)
        plays, chances = self._evaluator.plays_of(self.boards, self._roll())
        equity = cubeless_equity(chances)
        self._advance(plays.boards[self._explore(plays, equity, count)])
        rivals = []
        for temperature in _SHOWN_TEMPERATURES:
            rivals.append(group_argmax(equity / temperature + self._gumbel(len(equity)), plays.turn, count))
            equity[rivals[-1]] -= 100 * _AT_RANDOM
        rows = torch.stack(rivals, dim=1)
        return plays.boards[rows], chances[rows]

    def _uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self._generator, device=self._generator.device)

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
        over = self._is_over(played)
        self.boards = torch.where(over[:, None], self._new_games(), flip(played))
        self.finished += over.sum()
        return over

    def _is_over(self, afterstates: Tensor) -> Tensor:
        """Where the networks in training have nothing more to learn."""
        return self._evaluator.is_exact(afterstates) | (is_race(afterstates) & self._ends_in_race)

    def _new_games(self) -> Tensor:
        drawn = [
            starts[(self._uniform(len(self.lambdas)) * len(starts)).long() % len(starts)] for starts in self._starts
        ]
        return torch.where(self._is_hunter[:, None], drawn[-1], drawn[0])

    def _look_at_all_rolls(self, boards: Tensor, rolls: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The mean over all rolls of the best play's outcomes; then the best play of the roll thrown."""
        plays, chances = self._evaluator.likely_plays(boards, self._recipe.least_share)
        best = group_argmax(cubeless_equity(chances), plays.turn, len(rolls) * ROLL_COUNT).view(-1, ROLL_COUNT)
        thrown = best.gather(1, rolls[:, None])[:, 0]
        expected = (chances[best] * _ROLL_CHANCES(rolls.device)[:, None]).sum(dim=1)
        return expected, plays.boards[thrown], chances[thrown]

    def _play(self, boards: Tensor, rolls: Tensor, least_share: float = 0) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The play made, which may explore; its rival; the best one's outcomes; and whether it was made."""
        plays, chances = self._evaluator.plays_of(boards, rolls, least_share)
        if self._recipe.policy_hidden and not least_share:
            self.lessons.append(lesson_from(boards, plays, chances, self._recipe.learns))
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
