"""Cubeless evaluation of afterstates."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints, chunks, merge_equal_rows
from barpoint.engine.rules.board import CHECKERS, OFF, Boards, flip, in_bearoff, is_race, points_won

from . import bearoff
from .error_model import USUAL_CONTACT_ERROR, USUAL_RACE_ERROR
from .features import SUMMARY_SIZES, summarise
from .inference import Inference
from .outcomes import OUTCOMES, certain_wins, impossible_outcomes, swap_sides
from .policy import Policy
from .race_features import RACE_SUMMARY_SIZE, encode_race, hopeless_outcomes, race_summaries
from .weights import Weights

_LARGEST_LOG_ERROR = np.log(np.float32(0.3))
_WIDEST_SUMMARY = max(RACE_SUMMARY_SIZE, *SUMMARY_SIZES.values())
# Among fewer boards than this, finding the equal ones takes longer than evaluating them again.
_LEAST_TO_MERGE = 64
# This bounds the memory that the inputs take to work out.
_CHUNK = 6000


class Evaluation(NamedTuple):
    """What is known of afterstates before the cube comes into it."""

    afterstates: Boards
    chances: Floats  # for the side that has just played
    errors: Floats  # to expect in its cubeless equity; the small network's are its distance from the large one
    is_race: Flags  # where the race networks are in charge
    is_rough: Flags  # where the small network stood in for the large one
    summaries: Floats  # the networks' inputs, other than the points; a race's fill only the first columns

    def take(self, rows: Ints) -> "Evaluation":
        return Evaluation._make([column.take(rows, axis=0) for column in self])


class Evaluator:
    # Whether the shortcuts inside the search, which were tuned on barpoint's own networks, may be taken.
    allows_pruning = True

    def __init__(self, weights: Weights, bearoff_tables: bool = True) -> None:
        self.networks = weights.networks
        self.has_small_network = "small_value" in self.networks
        self.boards_evaluated: Counter[str] = Counter()  # by role
        self.policy = Policy(weights, bearoff_tables, self.boards_evaluated)
        self._inference = {role: Inference(each) for role, each in self.networks.items() if role.endswith("value")}
        self._bearoff_tables = bearoff_tables

    def is_exact(self, afterstates: Boards) -> Flags:
        """Where the value is known without a network."""
        finished: Flags = afterstates[:, OFF] == CHECKERS
        return finished | in_bearoff(afterstates) if self._bearoff_tables else finished

    def afterstates(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side that has just played, with its opponent on roll."""
        return self.evaluate(boards).chances

    def on_roll(self, boards: Boards) -> Floats:
        """Outcome probabilities for the side about to roll."""
        return swap_sides(self.afterstates(flip(boards)))

    def evaluate(self, afterstates: Boards, small: bool = False) -> Evaluation:
        """With `small`, boards with contact get the small network, if the weights have one."""
        if len(afterstates) < _LEAST_TO_MERGE:
            return self._evaluate(afterstates, small)
        # Different rolls and plays often lead to the same board, and so do the same ones at different scores.
        kept, copy_of = merge_equal_rows(afterstates.view(np.uint32))
        parts = [self._evaluate(afterstates.take(kept[part], axis=0), small) for part in chunks(len(kept), _CHUNK)]
        return (parts[0] if len(parts) == 1 else Evaluation(*map(np.concatenate, zip(*parts, strict=True)))).take(
            copy_of
        )

    def refine(self, evaluation: Evaluation) -> Evaluation:
        """Gives the large network the boards that had the small one. This overwrites their figures."""
        if len(rows := np.flatnonzero(evaluation.is_rough)):
            boards = evaluation.afterstates.take(rows, axis=0)
            kept, copy_of = merge_equal_rows(boards.view(np.uint32))
            summaries = evaluation.summaries.take(rows.take(kept), axis=0)
            chances, errors = self._with_contact("value", boards.take(kept, axis=0), summaries)
            evaluation.chances[rows], evaluation.errors[rows] = chances.take(copy_of, axis=0), errors.take(copy_of)
            evaluation.is_rough[rows] = False
        return evaluation

    def _evaluate(self, afterstates: Boards, small: bool) -> Evaluation:
        passed = is_race(afterstates)
        is_exact = self.is_exact(afterstates) if passed.any() else passed
        evaluation = self._estimate(afterstates, passed, is_exact, small and self.has_small_network)
        if is_exact.any():
            exact = np.flatnonzero(is_exact)
            points = points_won(afterstates[exact])
            evaluation.chances[exact[points > 0]] = certain_wins(points[points > 0])
            evaluation.errors[exact[(points > 0) | bearoff.in_two_sided_table(afterstates[exact])]] = 0
            evaluation.is_rough[exact] = False
            if len(in_tables := exact[points == 0]):
                evaluation.chances[in_tables] = bearoff.afterstate_chances(afterstates[in_tables])
        return evaluation

    def _estimate(self, afterstates: Boards, passed: Flags, is_exact: Flags, small: bool) -> Evaluation:
        """The networks' figures, which need mean nothing where the value `is_exact`."""
        race, count = passed & ("race_value" in self.networks), len(afterstates)
        chances, errors = np.zeros((count, OUTCOMES), np.float32), np.full(count, USUAL_RACE_ERROR, np.float32)
        summaries = np.empty((count, _WIDEST_SUMMARY), np.float32)
        if not race.all():
            rows = np.flatnonzero(~race) if race.any() else slice(None)
            boards, inputs = afterstates[rows], self.networks["value"].inputs
            summaries[rows, : SUMMARY_SIZES[inputs]] = summary = summarise(boards, inputs)
            chances[rows], errors[rows] = self._with_contact("small_value" if small else "value", boards, summary)
        if len(rows := np.flatnonzero(race & ~is_exact)):
            inputs_of_races = encode_race(boards := afterstates.take(rows, axis=0))
            summaries[rows, :RACE_SUMMARY_SIZE] = summary = inputs_of_races[:, -RACE_SUMMARY_SIZE:]
            outputs = self._inference["race_value"].on_inputs(inputs_of_races)
            chances[rows], errors[rows] = _figures(outputs, ruled_out_in_races(boards, summary), USUAL_RACE_ERROR)
            self.boards_evaluated["race_value"] += len(rows)
        if len(for_the_cube := np.flatnonzero(race & is_exact)):
            summaries[for_the_cube, :RACE_SUMMARY_SIZE] = race_summaries(afterstates.take(for_the_cube, axis=0))
        return Evaluation(afterstates, chances, errors, race, ~race & small, summaries)

    def _with_contact(self, role: str, afterstates: Boards, summaries: Floats) -> tuple[Floats, Floats]:
        self.boards_evaluated[role] += len(afterstates)
        outputs = self._inference[role].on_boards(
            afterstates, summaries[:, : SUMMARY_SIZES[self.networks[role].inputs]]
        )
        return _figures(outputs, impossible_outcomes(afterstates), USUAL_CONTACT_ERROR)


def ruled_out_in_races(afterstates: Boards, summaries: Floats) -> Flags:
    """The outcomes that get no chance, whatever the network says."""
    return impossible_outcomes(afterstates) | hopeless_outcomes(summaries)


def _figures(outputs: Floats, ruled_out: Flags, usual_error: float) -> tuple[Floats, Floats]:
    """The chances and the error that a value network's outputs stand for."""
    # With outcomes as rows the reductions run along memory, several times faster.
    columns = outputs.T.copy()
    odds = columns[:OUTCOMES]
    odds[ruled_out.T] = -np.inf
    odds -= odds.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    if len(columns) == OUTCOMES:
        return odds.T, np.full(len(outputs), usual_error, np.float32)
    return odds.T, np.exp(np.minimum(columns[OUTCOMES], _LARGEST_LOG_ERROR))
