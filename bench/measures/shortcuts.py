"""What an effort's pruning, small network and filters lose against a full-width search of the same depth."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from barpoint.bench.statistics import Estimate, mean_estimate
from barpoint.engine.arrays import Floats
from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import KEEP_ALL, NO_PRUNING, Effort, Filter, Pruning, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.hints import Hint
from barpoint.engine.rules.board import flip
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.training.random_positions import at_a_random_score

from .decisions import PR_PER_LOSS
from .kinds import KINDS, boards_of_kind

LARGE_LOSS = 0.03
# For each hard position that is wanted, one of each of these kinds is tried.
_KINDS_TRIED = ("ordinary", "ordinary", "ordinary", "unusual", "unusual", "containment", "snakes", "scattered")
# Every play gets a pruned search first. Only so many, and none further behind than this, get the unpruned one.
_MOST_IN_THE_RUNNING, _IN_THE_RUNNING = 8, 0.025
_NO_PLAY_UNLESS_NAMED = Filter(0, 0, least=0)


class Losses(NamedTuple):
    mean: Estimate
    large: int  # how many are over LARGE_LOSS

    @classmethod
    def of(cls, losses: Floats) -> "Losses":
        return cls(mean_estimate(losses.tolist(), range(len(losses))), int((losses > LARGE_LOSS).sum()))


class Shortfall(NamedTuple):
    choices: Losses  # of the play chosen
    equity_error: Estimate  # the mean distance of its equity from the full-width one
    by_ply: list[Losses]  # of the plays that are chosen inside the tree: the replies, and then any later ones

    @property
    def rating(self) -> Estimate:
        return self.choices.mean.scaled(PR_PER_LOSS)


def ordinary_positions(engine: Engine, count: int, seed: int, kind: str = "ordinary") -> list[Position]:
    rng = np.random.default_rng(seed)
    boards = boards_of_kind(KINDS[kind], Evaluator(engine.weights), seed, count)
    return [at_a_random_score(board, True, rng) for board in boards]


def hard_positions(engine: Engine, count: int, seed: int) -> list[Position]:
    """The positions in which the bare network's choice loses the most by 1-ply, as in a published problem."""
    tried = [
        position
        for number, kind in enumerate(_KINDS_TRIED, 1)
        for position in ordinary_positions(engine, count, seed + number, kind)
    ]
    chosen = [[play.board for play in hint.plays] for hint in engine.hints(tried, 0, top=1)]
    checked = engine.hints(tried, 1, top=1, named=chosen)
    losses = [hint.loss_of(hint.plays[-1]) if hint.plays else 0 for hint in checked]
    return [tried[row] for row in np.argsort(losses)[::-1][:count]]


def shortfalls(engine: Engine, positions: Sequence[Position], efforts: Sequence[Effort]) -> list[Shortfall]:
    """The efforts have one depth. Of one with judges, only the search before them counts."""
    answers = [engine.hints(positions, top=1, effort=replace(effort, judges=())) for effort in efforts]
    chosen = [{hint.plays[0].board for hint in hints if hint.plays} for hints in zip(*answers, strict=True)]
    references = full_width_hints(engine, positions, efforts[0].plies, chosen)
    unpruned = _one_ply(engine, positions, NO_PRUNING, 0)
    found = []
    for effort, hints in zip(efforts, answers, strict=True):
        true_equities = np.array(list(map(_equity_of_choice, hints, references)))
        errors = np.abs(true_equities - [hint.equity for hint in hints])
        by_ply = [unpruned - _one_ply(engine, positions, effort.pruning, ply) for ply in range(min(effort.plies, 2))]
        losses = np.maximum([reference.equity for reference in references] - true_equities, 0)
        found.append(Shortfall(Losses.of(losses), Losses.of(errors).mean, list(map(Losses.of, by_ply))))
    return found


def full_width_hints(
    engine: Engine, positions: Sequence[Position], plies: int, wanted: Sequence[set[bytes]]
) -> list[Hint]:
    """Inside the tree, the large network values every legal play. The `wanted` plays are among those searched."""
    effort, passed_over = at_plies(plies), (None,) * (plies - 1)
    if plies < 2:
        return engine.hints(positions, effort=effort.full_width())
    screened = engine.hints(positions, effort=replace(effort, filters=(*passed_over, KEEP_ALL)))
    named = [
        plays | {play.board for play in hint.plays[:_MOST_IN_THE_RUNNING] if hint.loss_of(play) < _IN_THE_RUNNING}
        for hint, plays in zip(screened, wanted, strict=True)
    ]
    unpruned = replace(effort.unpruned(), filters=(*passed_over, _NO_PLAY_UNLESS_NAMED))
    return engine.hints(positions, effort=unpruned, named=named)


def _equity_of_choice(hint: Hint, reference: Hint) -> float:
    return next((play.equity for play in reference.plays if play.board == hint.plays[0].board), reference.equity)


def _one_ply(engine: Engine, positions: Sequence[Position], pruning: Pruning, plies_above: int) -> Floats:
    """The mean over the rolls of what the plays that are chosen at that ply are worth, by the large network."""
    table = StakeTable([stake_of(position) for position in positions])
    every_roll = pruning._replace(tolerance=0)
    lookahead = replace(engine.lookahead(table, at_plies(1)), pruning=every_roll, plies_above=plies_above)
    afterstates = flip(stack_boards(position.board for position in positions))
    return table.equity(lookahead.before_roll(afterstates, table.rows[:, None], 1).values[:, 0], table.rows)
