"""Cubeless evaluation of plays, and the choice of which plays deserve it."""

import math

import torch
from torch import Tensor

from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import CHECKERS, OFF
from barpoint.engine.rules.dice import ROLLS
from barpoint.engine.rules.plays import SLOTS

from . import bearoff
from .arrays import constant, group_log_softmax, group_max
from .board import is_race, points_won
from .features import encode
from .outcomes import without_impossible
from .perceptron import Perceptron
from .plays import Plays, legal_plays

_CHUNK = 1 << 19
_ROLLS = constant(ROLLS)


class TensorEvaluator:
    def __init__(self, weights: Weights, device: str, dtype: torch.dtype, bearoff_tables: bool) -> None:
        self._value = Perceptron(weights.networks["value"]).to(device)
        self._policy = Perceptron(weights.networks["policy"]).to(device) if "policy" in weights.networks else None
        # The race networks are small, and have no twin.
        self._races = Evaluator(weights, bearoff_tables) if "race_value" in weights.networks else None
        self._dtype = dtype
        self._bearoff_tables = bearoff_tables

    def is_exact(self, afterstates: Tensor) -> Tensor:
        finished = afterstates[:, OFF] == CHECKERS
        return finished | bearoff.in_bearoff(afterstates) if self._bearoff_tables else finished

    def plays_of(self, boards: Tensor, rolls: Tensor, least_share: float = 0) -> tuple[Plays, Tensor]:
        return self._pruned_plays(boards, _ROLLS(boards.device)[rolls], least_share)

    def likely_plays(self, boards: Tensor, least_share: float) -> tuple[Plays, Tensor]:
        return self._pruned_plays(boards, _ROLLS(boards.device).repeat(len(boards), 1), least_share)

    def _pruned_plays(self, boards: Tensor, dice: Tensor, least_share: float) -> tuple[Plays, Tensor]:
        rolls_each = len(dice) // len(boards)
        plays = legal_plays(boards.repeat_interleave(rolls_each, dim=0), dice)
        if self._policy and least_share:
            worths = self._run(self._policy, boards)
            if self._races and len(races := is_race(boards).nonzero()[:, 0]):
                worths[races] = worths.new_tensor(self._races.slot_worths(boards[races].cpu().numpy()))
            scores = policy_scores(worths, plays.turn // rolls_each, plays.paths)
            shares = group_log_softmax(scores, plays.turn, len(dice))
            needed = group_max(shares, plays.turn, len(dice)).clamp_(max=math.log(least_share))
            plays = plays.where(shares >= needed[plays.turn])
        return plays, self._afterstates(plays.boards)

    def _afterstates(self, boards: Tensor) -> Tensor:
        chances = without_impossible(self._run(self._value, boards), boards).softmax(dim=1)
        if self._races and len(races := is_race(boards).nonzero()[:, 0]):
            chances[races] = chances.new_tensor(self._races.afterstates(boards[races].cpu().numpy()))
        exact = self.is_exact(boards).nonzero()[:, 0]
        points = points_won(boards[exact])
        chances[exact] = (points[:, None] - 1 == torch.arange(OUTCOMES, device=boards.device)).float()
        if len(in_tables := exact[points == 0]):
            chances[in_tables] = bearoff.afterstate_chances(boards[in_tables])
        return chances

    @torch.no_grad()
    def _run(self, network: Perceptron, boards: Tensor) -> Tensor:
        chunks = boards.tensor_split(1 + len(boards) // _CHUNK)
        return torch.cat([network(encode(chunk, network.inputs, self._dtype)) for chunk in chunks])


def policy_scores(slot_worths: Tensor, board: Tensor, paths: Tensor) -> Tensor:
    slots = board[:, None] * SLOTS + paths.view(torch.uint8).view(-1, 8)
    worths = slot_worths.flatten().gather(0, slots.flatten()).view(-1, 4, 2)
    return (worths[..., 1] - worths[..., 0]).sum(dim=1)
