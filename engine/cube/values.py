"""Cubeful values without lookahead: exact where they are known, and otherwise learned."""

from typing import NamedTuple

import numpy as np

from barpoint.engine.arrays import Flags, Floats, Ints
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluation
from barpoint.engine.evaluation.inference import Inference
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.evaluation.weights import JANOWSKI_INPUTS, STAKE_INPUTS, Weights
from barpoint.engine.rules.board import Boards

from . import janowski
from .janowski import JanowskiTerms
from .learned import in_natural_order, pair_inputs, room_for_correction
from .levels import Levels
from .stakes import Owner
from .table import StakeTable


class Pairs(NamedTuple):
    """Each board once at each of its levels."""

    board: Ints
    level: Ints
    of_stake: Ints  # by board and column: the pair that has its value


class CubeModel:
    """Where the weights have no cube network, Janowski's formula stands alone."""

    def __init__(self, weights: Weights) -> None:
        self._networks = {
            for_races: Inference(weights.networks[role])
            for for_races, role in ((False, "cube"), (True, "race_cube"))
            if role in weights.networks
        }

    def no_double_values(self, evaluation: Evaluation, table: StakeTable, rows: Ints) -> Floats:
        """Values for the side on roll after each afterstate, at each of that board's `rows`."""
        afterstates, levels = evaluation.afterstates, table.levels
        chances = swap_sides(evaluation.chances).astype(float)
        # At a lopsided score, even a rounding error in their sum would show in the equity.
        chances /= np.einsum("no->n", chances)[:, None]
        values = np.einsum("no,nco->nc", chances, table.payoffs.take(rows, axis=0))
        # With no later turn to double on, the cube is dead.
        live = table.is_live.take(rows) & ~bearoff.off_next_roll(afterstates)[:, None]
        if not live.any():
            return values

        board, level, of_stake = pairs_of(levels, rows, live)
        efficiency = janowski.cube_efficiency(afterstates).take(board)
        terms = janowski.terms_of(chances.take(board, axis=0), efficiency, levels, level)
        equities = terms.blended
        if self._networks:
            equities = equities + self._corrections(evaluation, board, levels, level, terms)
        if len(known := np.flatnonzero(bearoff.in_two_sided_table(afterstates).take(board))):
            equities[:, known] = _from_two_sided_table(afterstates[board[known]], terms, known, levels, level[known])
        equities = in_natural_order(equities, terms, levels, level)
        chosen = equities.take(table.owner.take(rows) * len(board) + of_stake, mode="clip")
        return np.where(live, table.value(chosen, rows), values)

    def _corrections(
        self, evaluation: Evaluation, board: Ints, levels: Levels, level: Ints, terms: JanowskiTerms
    ) -> Floats:
        of_pair, corrections = pair_inputs(terms, levels, level), np.zeros((len(board), Owner.NOBODY), np.float32)
        for for_races, inference in self._networks.items():
            if len(pairs := np.flatnonzero(evaluation.is_race.take(board) == for_races)):
                size = inference.network.hidden[0].weight.shape[1] - STAKE_INPUTS - JANOWSKI_INPUTS
                summaries = evaluation.summaries.take(board.take(pairs), axis=0)[:, :size]
                corrections[pairs] = inference.on_inputs(np.hstack([summaries, of_pair.take(pairs, axis=0)]))
        return corrections.T * room_for_correction(terms.split.win)


def pairs_of(levels: Levels, rows: Ints, wanted: Flags) -> Pairs:
    """A board's `rows` must be stakes of one game."""
    level = levels.of_stake.take(rows)
    rungs = int(levels.rung.max()) + 1
    cell = levels.rung.take(level) + np.arange(0, len(rows) * rungs, rungs)[:, None]
    grid = np.full(len(rows) * rungs, -1)
    grid[cell[wanted]] = level[wanted]
    filled = np.flatnonzero(grid >= 0)
    level_of_pair = grid.take(filled)
    grid[filled] = np.arange(len(filled))
    return Pairs(filled // rungs, level_of_pair, grid.take(cell))


def _from_two_sided_table(
    afterstates: Boards, terms: JanowskiTerms, pairs: Ints, levels: Levels, level: Ints
) -> Floats:
    """Money equities are exact, and the cube efficiency that they imply carries over to matches."""
    money = bearoff.opponent_money_equities(afterstates).T.astype(float)
    efficiency = np.where(levels.fully_live[:, level], 1, janowski.implied_efficiency(money))
    dead = terms.dead[pairs]
    return np.where(levels.is_money[level], money[: Owner.NOBODY], dead + efficiency * (terms.live[:, pairs] - dead))
