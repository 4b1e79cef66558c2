"""One worker's task for the cube's networks: cubeless games, each valued at every cube that its score allows."""

from typing import NamedTuple

import numpy as np

from barpoint.data import FARTHEST_AWAY
from barpoint.engine.arrays import Flags, Ints
from barpoint.engine.cube import janowski
from barpoint.engine.cube.action import doubles_and_passes
from barpoint.engine.cube.learned import pair_inputs, room_for_correction
from barpoint.engine.cube.stakes import Owner, Stake
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.cube.values import CubeModel
from barpoint.engine.evaluation import bearoff
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.features import SUMMARY_SIZES
from barpoint.engine.evaluation.outcomes import swap_sides
from barpoint.engine.evaluation.race_features import RACE_SUMMARY_SIZE
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import Boards, flip
from barpoint.engine.rules.dice import EXACT_ROLL_CHANCES, ROLL_COUNT, ROLLS, mean_over_rolls
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.search.best_plays import best_plays
from barpoint.engine.search.leaves import Leaves, Valuation

from .experience import Examples, Experience
from .random_boards import random_boards
from .recipe import Recipe
from .starts import bearoff_starts, race_starts, starting_boards

_MONEY_SHARE = 0.3
# Of the match scores. A turned cube at a lopsided one is valued worst, and scores drawn evenly seldom give it.
_LOPSIDED_SHARE = 0.2
_OWNERS = (Owner.CENTRE, Owner.OWN, Owner.OPPONENT)
_CUBES = (1, 2, 4, 8)
# A game's stakes are columns: cubeless money play, which chooses the plays, and then each cube with each owner.
_COLUMNS = [(1, Owner.NOBODY), *((cube, owner) for cube in _CUBES for owner in _OWNERS)]
_FLIPPED = [_COLUMNS.index(Stake(*column).flipped()[:2]) for column in _COLUMNS]
_TAKEN = [_COLUMNS.index((min(2 * cube, _CUBES[-1]), Owner.OPPONENT)) for cube, _ in _COLUMNS]
_BELOW_THE_TOP = np.array([cube < _CUBES[-1] for cube, _ in _COLUMNS])


class _CubeTurn(NamedTuple):
    boards: Boards
    rows: Ints
    estimate: Valuation  # before the roll, without doubling, at 0-ply
    expected: Valuation  # the same, one roll deep
    goes_on: Flags


def cube_play(weights: Weights, recipe: Recipe, boards: Boards | None, rng: np.random.Generator) -> Experience:
    """Carries on from `boards` at new scores, or starts new games."""
    starts = _starts(weights, recipe, rng)
    playing = starts[: recipe.tables] if boards is None else boards
    table = StakeTable([stake for _ in playing for stake in _random_stakes(rng)])
    evaluator = Evaluator(weights)
    leaves, rows = (
        Leaves(evaluator, CubeModel(weights), table),
        table.rows.reshape(len(playing), -1),
    )

    turns = []
    for _ in range(recipe.turns_per_task):
        rolls = rng.choice(ROLL_COUNT, len(playing), p=EXACT_ROLL_CHANCES)
        expected, played = search_with_cubes(leaves, playing, rows, rolls, recipe.least_share)
        over = _is_known(played)
        estimate = leaves.before_roll(evaluator.evaluate(flip(playing), small=True), rows)
        turns.append(_CubeTurn(playing, rows, estimate, expected, ~over))
        playing = np.where(over[:, None], rng.choice(starts, len(playing)), flip(played))
        rows = table.flipped[rows[:, _FLIPPED]]

    afterstates = flip(np.concatenate([turn.boards for turn in turns]))
    returns = lambda_returns(turns, table, recipe.td_lambda)
    examples = _examples(leaves, afterstates, np.concatenate([turn.rows for turn in turns]), returns)
    finished = sum(int((~turn.goes_on).sum()) for turn in turns)
    examples = {role: examples[role] for role in recipe.roles if role in examples}
    return Experience(examples, len(afterstates), finished, playing)


def search_with_cubes(
    leaves: Leaves, boards: Boards, rows: Ints, rolls: Ints, least_share: float
) -> tuple[Valuation, Boards]:
    """The worth one roll deep, and the best play of the thrown roll.

    That roll is searched at full width too, and what this gains makes up for the pruning, as in `turn_search`.
    The small network will do, since the cube's networks do not learn the value network's errors.
    """
    likely = leaves.evaluator.policy.likely_plays(boards, least_share)
    pruned = best_plays(leaves, likely, rows, ROLL_COUNT, errors_allowed=0).by_roll()
    unpruned = best_plays(leaves, legal_plays(boards, ROLLS[rolls]), rows, rolls_each=1, errors_allowed=0)
    thrown = np.arange(len(boards)) * ROLL_COUNT + rolls
    columns = zip(pruned, unpruned.by_roll(), strict=True)
    expected = Valuation(*(mean_over_rolls(by_roll) + full - by_roll[thrown] for by_roll, full in columns))
    return expected, unpruned.evaluation.afterstates[unpruned.best[:, 0]]


def _starts(weights: Weights, recipe: Recipe, rng: np.random.Generator) -> Boards:
    strange = int(recipe.tables * recipe.hunting_share)
    if recipe.learns == "cube":
        usual = starting_boards(rng, recipe.tables - strange, recipe.unusual_starts)
        return np.concatenate([random_boards(rng, strange, race=False), usual])
    # A bear-off is over in a few turns, so it takes many to make up a fair share of the examples.
    kinds = race_starts(weights, rng, recipe.tables), bearoff_starts(rng, 3 * recipe.tables)
    return rng.permutation(np.concatenate([random_boards(rng, strange, race=True), *kinds]))


def _random_stakes(rng: np.random.Generator) -> list[Stake]:
    away, jacoby, beavers = [0, 0], False, False
    if rng.random() < _MONEY_SHARE:
        jacoby, beavers = bool(rng.random() < 0.6), bool(rng.random() < 0.5)
    else:
        away = random_score(rng)
    cubeful = [Stake(cube, owner, away[0], away[1], jacoby and cube == 1, beavers) for cube, owner in _COLUMNS[1:]]
    return [Stake(), *cubeful]


def random_score(rng: np.random.Generator) -> list[int]:
    """The points that each side needs."""
    if rng.random() < _LOPSIDED_SHARE:
        leader = int(rng.integers(1, 6))
        trailer = int(rng.integers(3 * leader, min(3 * leader + 10, FARTHEST_AWAY) + 1))
        return [leader, trailer] if rng.random() < 0.5 else [trailer, leader]
    longest = rng.choice([3, 5, 7, 11, FARTHEST_AWAY], p=[0.1, 0.3, 0.3, 0.15, 0.15])
    return [int(away) for away in rng.integers(1, longest + 1, 2)]


def _is_known(afterstates: Boards) -> Flags:
    return bearoff.off_next_roll(afterstates) | bearoff.in_two_sided_table(afterstates)


def lambda_returns(turns: list[_CubeTurn], table: StakeTable, td_lambda: float) -> Valuation:
    """The 21-roll return of each stake. Its trace follows the cube action that the estimates choose."""
    returns = [turns[-1].expected]
    for turn, after in zip(turns[-2::-1], turns[:0:-1], strict=True):
        chances, values = (later - estimate for later, estimate in zip(returns[-1], after.estimate, strict=True))
        no_double, double_take = after.estimate.values, after.estimate.values[:, _TAKEN]
        doubles, passed = doubles_and_passes(no_double, double_take, table, after.rows)
        values = np.where(doubles & _BELOW_THE_TOP, values[:, _TAKEN] * ~passed, values)
        trace = td_lambda * turn.goes_on[:, None]
        expected = turn.expected
        returns.append(
            Valuation(expected.chances + trace * swap_sides(chances), expected.values - trace * values[:, _FLIPPED])
        )
    return Valuation(*(np.concatenate(column[::-1]) for column in zip(*returns, strict=True)))


def _examples(leaves: Leaves, afterstates: Boards, rows: Ints, returns: Valuation) -> dict[str, Examples]:
    """One for each board and live level. Its inputs come from the returned chances, not the estimated ones, so
    that the value network's errors are not taken for the cube's."""
    table, levels = leaves.table, leaves.table.levels
    by_cube = len(rows), len(_CUBES), len(_OWNERS)
    rows, values = rows[:, 1:].reshape(by_cube), returns.values[:, 1:].reshape(by_cube)
    level_by_cube = levels.of_stake[rows[..., Owner.CENTRE]]
    is_new = np.diff(level_by_cube, prepend=-1) != 0
    board, cube = np.nonzero(levels.is_live[level_by_cube] & is_new & ~_is_known(afterstates)[:, None])
    level, rows = level_by_cube[board, cube], rows[board, cube]

    efficiency = janowski.cube_efficiency(afterstates)[board]
    terms = janowski.terms_of(returns.chances.clip(min=0)[board], efficiency, levels, level)
    # A cube that has been turned has left the Jacoby rule behind.
    in_use = table.is_live[rows] & (~levels.jacoby[level, None] | (table.owner[rows] == Owner.CENTRE))
    needed = table.equity(values[board, cube], rows) - terms.blended.T
    room = room_for_correction(terms.split.win)[:, None]
    targets = {"needed": (needed * in_use).astype(np.float32), "room": (room * in_use).astype(np.float32)}

    evaluation = leaves.evaluator.evaluate(afterstates, small=True)
    of_pair = pair_inputs(terms, levels, level)
    contact_size = SUMMARY_SIZES[leaves.evaluator.networks["value"].inputs]
    examples = {}
    for role, for_races, size in (("cube", False, contact_size), ("race_cube", True, RACE_SUMMARY_SIZE)):
        if len(pairs := np.flatnonzero(evaluation.is_race[board] == for_races)):
            inputs = np.hstack([evaluation.summaries[board[pairs], :size], of_pair[pairs]])
            examples[role] = {"inputs": inputs} | {name: column[pairs] for name, column in targets.items()}
    return examples
