"""Cubeless evaluation of plays, and the choice of which plays deserve it."""

import copy
import math

import torch
from torch import Tensor

from barpoint.engine.evaluation.network import Network
from barpoint.engine.evaluation.outcomes import OUTCOMES
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import CHECKERS, OFF
from barpoint.engine.rules.dice import ROLL_COUNT, ROLLS
from barpoint.engine.rules.plays import SLOTS

from . import bearoff
from .arrays import constant, group_log_softmax, group_max
from .board import points_won
from .features import encode
from .outcomes import without_impossible
from .plays import Plays, legal_plays

_CHUNK = 1 << 19
_ROLLS = constant(ROLLS)


class TensorEvaluator:
    def __init__(self, weights: Weights, device: str, dtype: torch.dtype, bearoff_tables: bool) -> None:
        self._value = copy.deepcopy(weights.value).to(device)
        self._policy = copy.deepcopy(weights.policy).to(device) if weights.policy else None
        self._dtype = dtype
        self._bearoff_tables = bearoff_tables

    def is_exact(self, afterstates: Tensor) -> Tensor:
        finished = afterstates[:, OFF] == CHECKERS
        return finished | bearoff.in_bearoff(afterstates) if self._bearoff_tables else finished

    def every_play(self, boards: Tensor, rolls: Tensor) -> tuple[Plays, Tensor]:
        plays = legal_plays(boards, _ROLLS(boards.device)[rolls])
        return plays, self._afterstates(plays.boards)

    def likely_plays(self, boards: Tensor, least_share: float) -> tuple[Plays, Tensor]:
        dice = _ROLLS(boards.device).repeat(len(boards), 1)
        plays = legal_plays(boards.repeat_interleave(ROLL_COUNT, dim=0), dice)
        if self._policy and least_share:
            scores = policy_scores(self._run(self._policy, boards), plays.turn // ROLL_COUNT, plays.paths)
            shares = group_log_softmax(scores, plays.turn, len(dice))
            needed = group_max(shares, plays.turn, len(dice)).clamp_(max=math.log(least_share))
            plays = plays.where(shares >= needed[plays.turn])
        return plays, self._afterstates(plays.boards)

    def _afterstates(self, boards: Tensor) -> Tensor:
        chances = without_impossible(self._run(self._value, boards), boards).softmax(dim=1)
        exact = self.is_exact(boards).nonzero()[:, 0]
        points = points_won(boards[exact])
        chances[exact] = (points[:, None] - 1 == torch.arange(OUTCOMES, device=boards.device)).float()
        if len(in_tables := exact[points == 0]):
            chances[in_tables] = bearoff.afterstate_chances(boards[in_tables])
        return chances

    @torch.no_grad()
    def _run(self, network: Network, boards: Tensor) -> Tensor:
        chunks = boards.tensor_split(1 + len(boards) // _CHUNK)
        return torch.cat([network(encode(chunk, network.inputs, self._dtype)) for chunk in chunks])


def policy_scores(slot_worths: Tensor, board: Tensor, paths: Tensor) -> Tensor:
    slots = board[:, None] * SLOTS + paths.view(torch.uint8).view(-1, 8)
    worths = slot_worths.flatten().gather(0, slots.flatten()).view(-1, 4, 2)
    return (worths[..., 1] - worths[..., 0]).sum(dim=1)
