"""The policy, which says which plays deserve to be evaluated, before their boards are even made."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Floats, Ints, group_max, group_softmax
from barpoint.engine.rules.board import Boards, in_bearoff, is_race
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.plays import SLOTS, Paths, Plays, boards_after, paths_for_all_rolls, slots_by_hop

from .features import summarise
from .inference import Inference
from .race_features import encode_race
from .weights import Weights

# What the policy's favourite loses a roll on an ordinary board; and the range that is believed, from a race's up.
_ORDINARY_LOSS = 0.004
_LEAST_LOSS, _MOST_LOSS = _ORDINARY_LOSS / 4, _ORDINARY_LOSS * 50


class PolicyView(NamedTuple):
    """A play scores the worth of the slots it fills, less that of the slots it leaves.

    So one run of the network on a board ranks the plays of all 21 rolls.
    """

    slot_worths: Floats
    losses: Floats  # the equity that its favourite is expected to lose, on average over the rolls

    def share_needed(self, ordinary_share: float) -> Floats:
        """By board. On a harder one a missed play costs more, so less is needed."""
        return np.minimum(ordinary_share * _ORDINARY_LOSS / self.losses, 1)

    def scores(self, board: Ints, paths: Paths) -> Floats:
        first_slot, scores = board * SLOTS, np.zeros(len(paths), np.float32)
        for rows, left, filled in slots_by_hop(paths):
            scores[rows] += self.slot_worths.take(first_slot[rows] + filled)
            scores[rows] -= self.slot_worths.take(first_slot[rows] + left)
        return scores


class Policy:
    def __init__(self, weights: Weights, bearoff_tables: bool, boards_evaluated: Counter[str]) -> None:
        self._inference = {role: Inference(each) for role, each in weights.networks.items() if role.endswith("policy")}
        self._has_race_networks = "race_value" in weights.networks
        self._bearoff_tables = bearoff_tables
        self._boards_evaluated = boards_evaluated

    def view_of(self, boards: Boards) -> PolicyView:
        """Where it has none, as in a bear-off, all plays tie."""
        view = PolicyView(np.zeros((len(boards), SLOTS), np.float32), np.full(len(boards), _ORDINARY_LOSS, np.float32))
        race, has_view = is_race(boards) & self._has_race_networks, ~(in_bearoff(boards) & self._bearoff_tables)
        view.losses[race] = _LEAST_LOSS
        for role, inference in self._inference.items():
            if len(rows := np.flatnonzero(has_view & (race == (role == "race_policy")))):
                self._boards_evaluated[role] += len(rows)
                part = boards.take(rows, axis=0)
                if role == "race_policy":
                    outputs = inference.on_inputs(encode_race(part))
                else:
                    outputs = inference.on_boards(part, summarise(part, inference.network.inputs))
                view.slot_worths[rows] = outputs[:, :SLOTS]
                if inference.network.error:
                    view.losses[rows] = np.exp(outputs[:, SLOTS].clip(np.log(_LEAST_LOSS), np.log(_MOST_LOSS)))
        return view

    def likely_plays(self, boards: Boards, least_share: float) -> Plays:
        """The plays of all 21 rolls, less those with too small a share. A roll's favourite is always kept."""
        turn, paths = paths_for_all_rolls(boards)
        board, turns = turn // ROLL_COUNT, len(boards) * ROLL_COUNT
        if least_share:
            view = self.view_of(boards)
            needed = view.share_needed(least_share)
            scores = view.scores(board, paths)
            # A share is at most the play's odds against the favourite, which rules most out without an exponential.
            least_scores = group_max(scores, turn, turns) + np.log(needed).repeat(ROLL_COUNT)
            rows = np.flatnonzero(scores >= least_scores.take(turn))
            shares = shares_of(scores.take(rows), turn.take(rows), turns)
            rows = rows[shares >= needed.take(board.take(rows))]
            board, turn, paths = board.take(rows), turn.take(rows), paths.take(rows)
        return Plays(boards_after(boards.take(board, axis=0), paths), turn, paths)


def shares_of(scores: Floats, turn: Ints, turns: int) -> Floats:
    """Each play's chance to be best, but 1 for a favourite, so that no threshold drops it."""
    return np.maximum(group_softmax(scores, turn, turns), scores == group_max(scores, turn, turns).take(turn))
