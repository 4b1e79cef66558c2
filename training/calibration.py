"""Fits the error model to rollouts of choices from fresh games, which the networks have never seen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from barpoint.engine.cube.stakes import stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.effort import DEEP, Judge, at_plies
from barpoint.engine.engine import Engine
from barpoint.engine.evaluation.error_model import ErrorModel
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.hints import Hint
from barpoint.engine.rules.position import Position
from barpoint.engine.search.alternatives import Alternatives, ask
from barpoint.engine.search.posterior import Measurement, Posterior, Uncertainty, measurement_from_trials
from barpoint.engine.search.trials import BLOCK
from barpoint.engine.workers.ordered import results_in_order
from barpoint.engine.workers.pool import Pool

from .random_positions import at_a_random_score
from .starts import played_boards, starting_boards

_UNUSUAL_SHARE, _CUBE_SHARE = 0.3, 0.25
# In equity. Confidence matters only in choices that are about this close.
_CLOSE_PLAYS, _CLOSE_CUBE = 0.05, 0.15
_SHORT_JUDGES = (Judge(3, 0), Judge(0, 0, trials=BLOCK, truncate=7))
# Full games cost ten times as much, so only one choice in so many gets them.
_CHOICES_A_FULL_ROLLOUT = 3
_CHOICES_A_TASK = 6
# Of each number's logarithm around its default. It keeps a fit to a few choices sensible.
_PRIOR_SPREAD = 0.6


class Evidence(NamedTuple):
    """What searches and rollouts of several depths say of one choice."""

    measurements: list[Measurement]
    uncertainty: Uncertainty


def gather_evidence(weights: Weights, count: int, trials: int, seed: int, pool: Pool) -> Iterator[list[Evidence]]:
    """Evidence for `count` close choices, a few at a time. `trials` is the size of a full rollout."""
    positions = _close_choices(weights, count, np.random.default_rng([seed, 1]))
    parts = (positions[first : first + _CHOICES_A_TASK] for first in range(0, count, _CHOICES_A_TASK))
    return results_in_order(pool, (partial(_evidence, weights, part, trials) for part in parts))


def fit_error_model(evidence: Sequence[Evidence]) -> ErrorModel:
    """The likeliest model, found by changing one number at a time in ever smaller steps."""
    defaults = asdict(ErrorModel())

    def log_posterior(model: ErrorModel) -> float:
        strays = (math.log(number / defaults[name]) / _PRIOR_SPREAD for name, number in asdict(model).items())
        posteriors = (
            Posterior(measurements, replace(uncertainty, model=model)) for measurements, uncertainty in evidence
        )
        return sum(posterior.log_evidence for posterior in posteriors) - sum(stray**2 for stray in strays) / 2

    best = ErrorModel()
    best_score = log_posterior(best)
    for step in (1.5, 1.5, 1.2, 1.2, 1.2, 1.07, 1.07):
        for name in defaults:
            for factor in (step, 1 / step):
                tried = replace(best, **{name: round(getattr(best, name) * factor, 4)})
                if (score := log_posterior(tried)) > best_score:
                    best, best_score = tried, score
                    break
    return best


def _close_choices(weights: Weights, count: int, rng: np.random.Generator) -> list[Position]:
    """No more than a few from each game, since one game's positions share their errors."""
    engine, evaluator = Engine(weights), Evaluator(weights)
    wanted = {False: round(count * _CUBE_SHARE), True: count - round(count * _CUBE_SHARE)}
    found: dict[bool, list[Position]] = {False: [], True: []}
    while any(len(found[rolled]) < number for rolled, number in wanted.items()):
        boards = np.concatenate(list(played_boards(evaluator, starting_boards(rng, count, _UNUSUAL_SHARE), rng)))
        for rolled in wanted:
            drawn = rng.choice(boards, (3 if rolled else 6) * count)
            positions = [at_a_random_score(board, rolled, rng) for board in drawn]
            found[rolled] += [hint.position for hint in engine.hints(positions, 0, top=2) if _is_close(hint)]
    chosen = [position for rolled, number in wanted.items() for position in found[rolled][:number]]
    return [chosen[row] for row in rng.permutation(count)]


def _is_close(hint: Hint) -> bool:
    if cube := hint.cube:
        return min(abs(cube.doubled - cube.no_double), abs(cube.double_take - cube.double_pass)) < _CLOSE_CUBE
    return len(hint.plays) > 1 and 1e-4 < hint.loss_of(hint.plays[1]) < _CLOSE_PLAYS


def _evidence(weights: Weights, positions: list[Position], trials: int) -> list[Evidence]:
    engine = Engine(weights)
    hints = engine.hints(positions, top=2, effort=at_plies(2).showing(2))
    table = StakeTable([stake_of(position) for position in positions])
    lookahead = engine.lookahead(table, DEEP)
    choices = [Alternatives.of(hint, table, row) for hint, row in zip(hints, table.rows.tolist(), strict=True)]
    measurements = [[choice.searched] for choice in choices]

    def hear(judge: Judge, rows: slice) -> None:
        starts = [choice.starts for choice in choices[rows]]
        most = judge.trials or 1
        blocks = [ask(lookahead, starts, judge, first, min(BLOCK, most - first)) for first in range(0, most, BLOCK)]
        for choice, heard, *results in zip(choices[rows], measurements[rows], *blocks, strict=True):
            figures = choice.for_the_decider(np.concatenate(results, axis=1))
            if judge.trials:
                heard.append(measurement_from_trials(list(figures), judge.truncate, judge.plies))
            else:
                heard.append(Measurement(choice.searched.alternatives, figures[:, 0], judge.plies))

    for judge in _SHORT_JUDGES:
        hear(judge, slice(None))
    hear(Judge(0, 0, trials), slice(None, None, _CHOICES_A_FULL_ROLLOUT))
    return [
        Evidence(heard, uncertainty)
        for heard, (_, uncertainty) in zip(measurements, engine.uncertainties(hints), strict=True)
    ]
