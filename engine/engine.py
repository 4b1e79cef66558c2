"""The one engine behind every command and dialect: positions in, hints out."""

import copy
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from barpoint.data import WEIGHTS
from barpoint.engine.cube.stakes import Stake, stake_of
from barpoint.engine.cube.table import StakeTable
from barpoint.engine.cube.values import CubeModel
from barpoint.engine.evaluation.arithmetic import NUMPY, Arithmetic, with_torch
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import Boards, flip
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_CHANCES, ROLL_COUNT, ROLL_INDEX
from barpoint.engine.rules.game import Act, Action
from barpoint.engine.rules.position import Decision, Position, stack_boards
from barpoint.engine.rules.turn import turned
from barpoint.engine.search.lookahead import Lookahead
from barpoint.engine.search.ranking import DEFAULT_EFFORT, Effort, rank_plays

from .arrays import Floats, Ints
from .errors import InputError
from .hints import MAX_PLIES, CubeAction, Hint, PlayLists, RankedPlay, to_probabilities
from .resignation import with_resignation

# Positions searched together. This bounds memory however many are asked about.
_BATCH = 4096
# What NumPy costs beyond torch for a position at each depth, as a share of the time that importing torch takes.
_NUMPY_SURCHARGES = (1 / 4000, 1 / 400, 1 / 40, 1 / 2)


@dataclass
class _Allowance:
    """An object, so that an engine and its copies at other efforts spend the same one."""

    left: float


class Engine:
    """Keeps no answers between questions, and threads may share one."""

    def __init__(
        self,
        weights: Weights | Path | str | None = None,
        threads: int = 1,
        effort: Effort = DEFAULT_EFFORT,
        bearoff_tables: bool = True,
        quick_start: bool = False,
    ) -> None:
        """With `quick_start`, NumPy runs the networks until importing torch would have paid."""
        self.weights = weights if isinstance(weights, Weights) else load_weights(Path(weights or WEIGHTS))
        self.threads = threads
        self._effort = effort
        self._bearoff_tables = bearoff_tables
        self._numpy_allowance = _Allowance(1.0 if quick_start else 0.0)
        self._models: dict[Arithmetic, tuple[Evaluator, CubeModel]] = {}
        self._pool = ThreadPoolExecutor(threads)

    def with_effort(self, effort: Effort) -> "Engine":
        other = copy.copy(self)
        other._effort = effort
        return other

    def lookahead(self, table: StakeTable, plies: int | None = None) -> Lookahead:
        """For a search of each of the table's rows to `plies`, or for any amount of work."""
        self._numpy_allowance.left -= 1 if plies is None else len(table.rows) * _NUMPY_SURCHARGES[plies]
        arithmetic = NUMPY if self._numpy_allowance.left > 0 and "torch" not in sys.modules else with_torch()
        if arithmetic not in self._models:
            evaluator = Evaluator(self.weights, self._bearoff_tables, arithmetic)
            self._models[arithmetic] = evaluator, CubeModel(evaluator)
        pool = self._pool if self.threads > 1 else None
        return Lookahead(*self._models[arithmetic], table, self._effort.pruning, pool, self.threads)

    def hint(self, position: Position, plies: int = 2, top: int = 0, cubeless: bool = False) -> Hint:
        return self.hints([position], plies, top, cubeless)[0]

    def hints(
        self,
        positions: Sequence[Position],
        plies: int = 2,
        top: int = 0,
        cubeless: bool = False,
        *,
        made: Sequence[bytes | None] | None = None,
        choice_only: bool = False,
    ) -> list[Hint]:
        """One hint for each position, with its `top` plays, or all of them for 0.

        `made` names, as `RankedPlay.board` does, a play for each position that must be searched to full
        depth. `choice_only` saves time by not deepening a play that has no rival.
        """
        if not 0 <= plies <= MAX_PLIES:
            raise InputError(f"barpoint searches 0 to {MAX_PLIES} plies, not {plies}")
        hints: dict[int, Hint] = {}
        for start in range(0, len(positions), _BATCH):
            batch = range(start, min(start + _BATCH, len(positions)))
            if rolled := [row for row in batch if positions[row].dice]:
                asked = [positions[row] for row in rolled]
                played = flip(stack_boards(made[row] or bytes(32) for row in rolled)) if made else None
                boards, dice = stack_boards(p.board for p in asked), np.array([p.dice for p in asked])
                stakes = [stake_of(position, cubeless) for position in asked]
                lists = self.play_lists(boards, dice, stakes, plies, top, played, choice_only)
                for row, plays in zip(rolled, lists.by_roll(), strict=True):
                    hints[row] = _play_hint(positions[row], plays, cubeless)
            if unrolled := [row for row in batch if not positions[row].dice]:
                asked = [positions[row] for row in unrolled]
                hints.update(zip(unrolled, self._cube_hints(asked, plies, cubeless), strict=True))
        return [with_resignation(hints[row]) for row in range(len(positions))]

    def play_lists(
        self,
        boards: Boards,
        dice: Ints,
        stakes: Sequence[Stake],
        plies: int,
        top: int,
        made: Boards | None = None,
        choice_only: bool = False,
    ) -> PlayLists:
        """What `hints` finds for rolled positions, in columns. Memory grows with the batch."""
        lookahead = self.lookahead(StakeTable(stakes), plies)
        return rank_plays(lookahead, boards, dice, plies, top, self._effort, made, choice_only)

    def choose(self, positions: Sequence[Position], plies: int = 2, cubeless: bool = False) -> list[Action]:
        """What barpoint would do in each position. It never beavers."""
        return [_best_action(hint) for hint in self.hints(positions, plies, 1, cubeless, choice_only=True)]

    def luck(self, positions: Sequence[Position], opening: Sequence[bool], cubeless: bool = False) -> Floats:
        """How much better than the mean roll each position's dice are, as a value (see `stakes`), at 0-ply."""
        lookahead = self.lookahead(StakeTable([stake_of(position, cubeless) for position in positions]), 1)
        boards = stack_boards(position.board for position in positions)
        values = np.empty((len(positions), ROLL_COUNT))

        def evaluate(searcher: Lookahead, part: Ints) -> None:
            worth = searcher.by_roll(boards[part], searcher.table.rows[part, None], 1)
            values[part] = worth.values.reshape(-1, ROLL_COUNT)

        lookahead.in_chunks(evaluate, np.arange(len(positions)))
        rolled = values[np.arange(len(positions)), [ROLL_INDEX[position.dice] for position in positions]]
        means = np.where(opening, values[:, :MIXED_ROLLS].mean(axis=1), (values * ROLL_CHANCES).sum(axis=1))
        return rolled - means

    def _cube_hints(self, positions: list[Position], plies: int, cubeless: bool) -> list[Hint]:
        # A pending double has to be answered, so the cube cannot be left out of it.
        stakes = [stake_of(position, cubeless and not position.doubled) for position in positions]
        table = StakeTable(stakes)
        boards = stack_boards(position.board for position in positions)
        rows = np.stack([table.rows, table.taken[table.rows]], axis=1)
        worth = self.lookahead(table, plies).before_roll(flip(boards), rows, plies)
        # Waiting with a double that risks nothing cannot beat having it taken now, whatever the estimates say.
        free = table.doubles_freely[table.rows]
        worth.values[free, 0] = worth.values[free].min(axis=1)
        equities = table.equity(worth.values, rows[:, :1]).tolist()

        hints = []
        for position, stake, (no_double, double_take), probabilities in zip(
            positions, stakes, equities, to_probabilities(worth.chances), strict=True
        ):
            cubeful = position.doubled or not cubeless
            decision = position.decision if cubeful else Decision.ROLL
            cube, equity = None, no_double
            if decision != Decision.ROLL:
                cube = CubeAction(no_double, double_take, beavers=stake.beavers)
                equity = cube.doubled if position.doubled else cube.equity
            hints.append(Hint(position, decision, plies, cubeful, equity, probabilities, cube=cube))
        return hints


def _best_action(hint: Hint) -> Action:
    position = hint.position
    if hint.plays:
        return Action(position, Act.PLAY, hint.plays[0].board, hint.plays[0].path)
    if position.dice:
        return Action(position, Act.PLAY, turned(position.board))
    if hint.cube and position.doubled:
        return Action(position, Act.TAKE if hint.cube.take else Act.PASS)
    return Action(position, Act.DOUBLE if hint.cube and hint.cube.double else Act.ROLL)


def _play_hint(position: Position, plays: tuple[RankedPlay, ...], cubeless: bool) -> Hint:
    best = plays[0]
    legal = plays if best.path else ()
    return Hint(position, Decision.PLAY, best.plies, not cubeless, best.equity, best.probabilities, legal)
