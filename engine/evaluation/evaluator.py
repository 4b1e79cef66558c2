"""Cubeless evaluation of afterstates, and the choice of which plays deserve it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, group_max
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip, in_bearoff, is_race, points_won
from barpoint.engine.rules.dice import ROLL_COUNT
from barpoint.engine.rules.plays import SLOTS, Paths, Plays, plays_for_all_rolls

from . import bearoff
from .arithmetic import Arithmetic, with_torch
from .error_model import USUAL_CONTACT_ERROR, USUAL_RACE_ERROR
from .features import SUMMARY_SIZES, summarise
from .network import ContactNetwork, run_network
from .outcomes import OUTCOMES, certain_wins, impossible_outcomes, swap_sides
from .race_features import RACE_SUMMARY_SIZE, encode_race, hopeless_outcomes, race_summaries
from .weights import Weights

# Large enough to hide the cost of each call, which is that of some 400 boards.
_LARGEST_CHUNK = 12_000
# The small network's estimate on an ordinary board.
_ORDINARY_ERROR = 0.008
_LARGEST_ERROR = 0.3


class Appraisal(NamedTuple):
    """What is known of afterstates before the cube comes into it."""

    chances: Floats  # for the side that has just played
    errors: Floats  # to expect in its cubeless equity; the small network's are its distance from the large one
    is_race: Flags  # where the race networks are in charge
    summaries: Floats  # the inputs that the cube's networks read; a race's fill only the first columns


class Evaluator:
    # Whether the shortcuts inside the search, which were tuned on barpoint's own networks, may be taken.
    allows_pruning = True

    def __init__(self, weights: Weights, bearoff_tables: bool = True, arithmetic: Arithmetic | None = None) -> None:
        self.networks = weights.networks
        self.arithmetic = arithmetic or with_torch()
        self._contact = {
            role: ContactNetwork(network, self.arithmetic)
            for role, network in self.networks.items()
            if role in ("value", "small_value", "policy")
        }
        self._race = {
            role: network.by_columns()
            for role, network in self.networks.items()
            if role in ("race_value", "race_policy")
        }
        self.has_small_network = "small_value" in self.networks
        self._bearoff_tables = bearoff_tables
        self.boards_evaluated: Counter[str] = Counter()

    def is_exact(self, afterstates: Boards) -> Flags:
        """Where the value is known without a network."""
        finished: Flags = afterstates[:, OFF] == CHECKERS
        return finished | in_bearoff(afterstates) if self._bearoff_tables else finished

    def afterstates(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side that has just played, with its opponent on roll."""
        return self.appraise(boards).chances

    def on_roll(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side about to roll."""
        return swap_sides(self.afterstates(flip(boards)))

    def appraise(self, afterstates: Boards, small: bool = False) -> Appraisal:
        """With `small`, boards with contact get the small network, if the weights have one."""
        is_exact = self.is_exact(afterstates)
        appraisal = self._estimate(afterstates, is_exact, small)
        if len(exact := np.flatnonzero(is_exact)):
            points = points_won(afterstates[exact])
            appraisal.chances[exact[points > 0]] = certain_wins(points[points > 0])
            appraisal.errors[exact[(points > 0) | bearoff.in_two_sided_table(afterstates[exact])]] = 0
            if len(in_tables := exact[points == 0]):
                appraisal.chances[in_tables] = bearoff.afterstate_chances(afterstates[in_tables])
        return appraisal

    def plays_worth_evaluating(self, boards: Boards, least_share: float) -> Plays:
        """`least_share` holds on an ordinary board. On a harder one a missed play costs more, so less is needed."""
        if not least_share or not self.has_small_network:
            return self.likely_plays(boards, least_share / 2)
        errors = self.appraise(flip(boards), small=True).errors
        return self.likely_plays(boards, least_share * _ORDINARY_ERROR / errors.clip(min=_ORDINARY_ERROR / 2))

    def likely_plays(self, boards: Boards, least_share: Floats | float) -> Plays:
        """The plays of all 21 rolls, less those to which the policy gives under `least_share`, perhaps by board."""
        plays = plays_for_all_rolls(boards)
        if not np.any(least_share):
            return plays
        by_turn = np.broadcast_to(least_share, len(boards)).clip(max=1).repeat(ROLL_COUNT)
        return plays.where(self.policy_shares(boards, plays) >= by_turn.take(plays.turn))

    def policy_shares(self, boards: Boards, plays: Plays) -> Floats:
        """Shares for the plays of all 21 rolls. A roll's favourite gets 1, so that no threshold drops it."""
        turns = len(boards) * ROLL_COUNT
        scores = policy_scores(self.slot_worths(boards), plays.turn // ROLL_COUNT, plays.paths)
        odds = np.exp(scores - group_max(scores, plays.turn, turns).take(plays.turn))
        shares = odds / np.bincount(plays.turn, odds, turns).astype(np.float32).take(plays.turn)
        return np.maximum(shares, odds == 1)

    def slot_worths(self, boards: Boards) -> Floats:
        """The policy's view of each board. It has none of a bear-off, and then all plays tie."""
        worths = np.zeros((len(boards), SLOTS), np.float32)
        race, has_view = self._for_race_networks(boards), ~(in_bearoff(boards) & self._bearoff_tables)
        for rows, outputs, _ in self._run("policy", boards, has_view & ~race, has_view & race):
            worths[rows] = outputs[:, :SLOTS]
        return worths

    def _estimate(self, afterstates: Boards, is_exact: Flags, small: bool) -> Appraisal:
        """The networks' appraisal, which need mean nothing where the value `is_exact`."""
        race = self._for_race_networks(afterstates)
        logits = np.zeros((len(afterstates), OUTCOMES), np.float32)
        summaries = np.empty((len(afterstates), max(RACE_SUMMARY_SIZE, *SUMMARY_SIZES.values())), np.float32)
        errors = np.where(race, np.float32(USUAL_RACE_ERROR), np.float32(USUAL_CONTACT_ERROR))
        role = "small_value" if small and self.has_small_network else "value"
        for rows, outputs, summary in self._run(role, afterstates, ~race, race & ~is_exact):
            logits[rows], summaries[rows, : summary.shape[1]] = outputs[:, :OUTCOMES], summary
            if outputs.shape[1] > OUTCOMES:
                errors[rows] = np.exp(np.minimum(outputs[:, OUTCOMES], np.log(np.float32(_LARGEST_ERROR))))
        if len(for_the_cube := np.flatnonzero(race & is_exact)):
            summaries[for_the_cube, :RACE_SUMMARY_SIZE] = race_summaries(afterstates.take(for_the_cube, axis=0))
        logits[ruled_out(afterstates, race, summaries[race])] = -np.inf
        return Appraisal(_softmax(logits), errors, race, summaries)

    def _for_race_networks(self, boards: Boards) -> Flags:
        return is_race(boards) if "race_value" in self.networks else np.zeros(len(boards), bool)

    def _run(self, role: str, boards: Boards, contact: Flags, race: Flags) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Rows, their outputs and their summaries, a chunk at a time, as far as there are networks for them."""
        if network := self._contact.get(role):
            for rows in chunks(np.flatnonzero(contact)):
                self.boards_evaluated[role] += len(rows)
                chunk = boards.take(rows, axis=0)
                summaries = summarise(chunk, self.networks[role].inputs)
                yield rows, network(chunk, summaries), summaries
        if race_network := self._race.get(f"race_{role.removeprefix('small_')}"):
            for rows in chunks(np.flatnonzero(race)):
                inputs = encode_race(boards.take(rows, axis=0))
                yield rows, run_network(race_network, inputs, self.arithmetic), inputs[:, -RACE_SUMMARY_SIZE:]


def ruled_out(afterstates: Boards, race: Flags, summaries: Floats) -> Flags:
    """The outcomes that get no chance, whatever a network says. Only the races have summaries."""
    outcomes = impossible_outcomes(afterstates)
    outcomes[race] |= hopeless_outcomes(summaries)
    return outcomes


def chunks(rows: Ints) -> list[Ints]:
    return [rows[start : start + _LARGEST_CHUNK] for start in range(0, len(rows), _LARGEST_CHUNK)]


def _softmax(logits: Floats) -> Floats:
    # With outcomes as rows the reductions run along memory, several times faster.
    odds = np.ascontiguousarray(logits.T)
    odds = np.exp(odds - odds.max(axis=0))
    return np.ascontiguousarray((odds / odds.sum(axis=0)).T)


def policy_scores(slot_worths: Floats, board: Ints, paths: Paths) -> Floats:
    """A play scores the worth of the slots it fills, less that of the slots it leaves.

    So one run of the policy network on a board ranks the plays of all 21 rolls.
    """
    slots = paths.view(np.uint8).reshape(-1, 8)
    first_slot = board * SLOTS
    scores = np.zeros(len(paths), np.float32)
    for left in range(0, 8, 2):
        scores += slot_worths.take(first_slot + slots[:, left + 1]) - slot_worths.take(first_slot + slots[:, left])
    return scores
