"""The one engine behind every command and dialect: positions in, hints out.

What a plain hint does not need is imported where it is used, since starting up is most of one hint's time.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from barpoint.data import WEIGHTS
from barpoint.engine.cube.stakes import Stake, stake_of
from barpoint.engine.cube.table import StakeTable, table_of
from barpoint.engine.cube.values import CubeModel
from barpoint.engine.evaluation.error_model import ErrorModel
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.libraries import expect_work, load_torch
from barpoint.engine.evaluation.supplied import SuppliedEvaluator, SuppliedWeights
from barpoint.engine.evaluation.weights import Weights, load_weights
from barpoint.engine.rules.board import Boards
from barpoint.engine.rules.dice import MIXED_ROLLS, ROLL_CHANCES, ROLL_COUNT, ROLL_INDEX
from barpoint.engine.rules.position import Position, stack_boards
from barpoint.engine.search.first_hints import first_hints
from barpoint.engine.search.leaves import Leaves
from barpoint.engine.search.lookahead import Lookahead
from barpoint.engine.search.ranking import rank_plays

from .arrays import Floats, Ints
from .batches import position_batches
from .effort import Effort, at_plies, effort_named
from .errors import InputError
from .hints import Hint, PlayLists
from .resignation import with_resignation

if TYPE_CHECKING:
    from barpoint.engine.rules.action import Action
    from barpoint.engine.search.alternatives import Alternatives
    from barpoint.engine.search.next_roll import NextRoll
    from barpoint.engine.search.posterior import Uncertainty

# Between reports of progress.
STEP_SECONDS = 20.0


class SearchProgress(NamedTuple):
    hints: list[Hint]  # the best so far, for the positions that have been reached
    done: float  # from 0 to 1


class Engine:
    """Keeps no answers between questions, and threads may share one."""

    def __init__(
        self,
        weights: Weights | Path | str | None = None,
        threads: int = 1,
        *,
        bearoff_tables: bool = True,
        quick_start: bool = False,
        is_awaited: bool = False,
    ) -> None:
        """With `quick_start`, NumPy runs the networks until importing torch would have paid.

        An engine `is_awaited` if its client may be waiting for each reply, so that the import would be a stall.
        """
        self.weights = weights if isinstance(weights, Weights) else load_weights(Path(weights or WEIGHTS))
        self.threads = threads
        self._error_model = self.weights.error_model or ErrorModel()
        self._bearoff_tables, self._is_awaited = bearoff_tables, is_awaited
        self._cube = CubeModel(self.weights)
        self._evaluator: Evaluator
        if isinstance(self.weights, SuppliedWeights):
            self._evaluator = SuppliedEvaluator(self.weights, bearoff_tables)
        else:
            self._evaluator = Evaluator(self.weights, bearoff_tables)
            if not quick_start:
                load_torch()

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets an engine of its own, with one thread."""
        return partial(Engine, bearoff_tables=self._bearoff_tables, quick_start=True), (self.weights,)

    @property
    def is_supplied(self) -> bool:
        """Whether a user's function stands in for the networks. Nothing is known then of how sure a choice is."""
        return isinstance(self.weights, SuppliedWeights)

    @property
    def boards_evaluated(self) -> Counter[str]:
        return self._evaluator.boards_evaluated

    def lookahead(self, table: StakeTable, effort: Effort) -> Lookahead:
        """A lookahead for a search of each of the table's rows."""
        self.expect_work(len(table.rows) * effort.cost)
        return Lookahead(Leaves(self._evaluator, self._cube, table), threads=self.threads).pruned(effort.pruning)

    def expect_work(self, seconds: float) -> None:
        """Notice of a job that is about to begin, which may make it worth loading torch."""
        if not self.is_supplied:
            expect_work(seconds, self._is_awaited)

    def hint(
        self,
        position: Position,
        plies: int = 2,
        top: int = 0,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        named: Collection[bytes] = (),
    ) -> Hint:
        return self.hints([position], plies, top, cubeless, effort=effort, named=[named])[0]

    def hints(
        self,
        positions: Sequence[Position],
        plies: int = 2,
        top: int = 0,
        cubeless: bool = False,
        *,
        effort: Effort | str | None = None,
        named: Sequence[Collection[bytes]] = (),
    ) -> list[Hint]:
        """One hint for each position, with its `top` plays, or all of them for 0. An `effort` replaces `plies`.

        `named` holds, for each position, plays that must get the full effort and be listed, as in `RankedPlay.board`.
        """
        effort = effort_named(effort) if isinstance(effort, str) else effort or at_plies(plies)
        hints: list[Hint] = []
        for progress in self.search(positions, effort, top, cubeless, named):
            hints = progress.hints
        return hints

    def search(
        self,
        positions: Sequence[Position],
        effort: Effort,
        top: int = 0,
        cubeless: bool = False,
        named: Sequence[Collection[bytes]] = (),
        seconds_a_step: float = STEP_SECONDS,
    ) -> Iterator[SearchProgress]:
        """What `hints` does, a step at a time. A caller that stops early keeps what is known so far."""
        named = named or [()] * len(positions)
        finished: list[Hint] = []
        for batch in position_batches(positions, seconds_a_step, effort.cost):
            for hints, share in self._steps(positions[batch], effort, top, cubeless, named[batch]):
                current = list(map(with_resignation, hints))
                yield SearchProgress(finished + current, (len(finished) + share * len(current)) / len(positions))
            finished += current

    def play_lists(self, boards: Boards, dice: Ints, stakes: Sequence[Stake], effort: Effort, top: int) -> PlayLists:
        """What `hints` finds for rolled positions at a plain effort, in columns. Memory grows with the batch."""
        table = table_of(stakes)
        return rank_plays(self.lookahead(table, effort), boards, dice, table.rows, effort, top)

    def choose(self, positions: Sequence[Position], effort: Effort, cubeless: bool = False) -> list["Action"]:
        """What barpoint would do in each position. It never beavers."""
        hints = self.hints(positions, top=1, cubeless=cubeless, effort=effort.choosing())
        return [hint.best_action(may_beaver=False) for hint in hints]

    def judged(self, hints: Sequence[Hint], effort: Effort, named: Sequence[Collection[bytes]]) -> list[Hint]:
        """What the effort's judges make of hints that have had its search already, and that list all their plays."""
        searched = [replace(hint, effort=effort.name) for hint in hints]
        *_, (judged, _) = self._judging(self.lookahead(_stakes_of(hints), effort), searched, effort, named)
        return judged

    def uncertainties(self, hints: Sequence[Hint]) -> list[tuple["Alternatives", "Uncertainty"]]:
        """The alternatives that each 2-ply hint chose between, and how unsure their equities are."""
        from barpoint.engine.search.alternatives import Alternatives, uncertainties_of

        table = _stakes_of(hints)
        alternatives = [Alternatives.of(hint, table, row) for hint, row in zip(hints, table.rows.tolist(), strict=True)]
        uncertainty = uncertainties_of(self.lookahead(table, at_plies(0)), alternatives, self._error_model)
        return list(zip(alternatives, uncertainty, strict=True))

    def next_rolls(self, positions: Sequence[Position], plies: int, cubeless: bool = False) -> list["NextRoll"]:
        """What the search at `plies` finds after each roll in these positions. Their own dice are ignored."""
        from barpoint.engine.search.next_roll import next_rolls

        table = StakeTable([stake_of(position, cubeless) for position in positions])
        return next_rolls(self.lookahead(table, at_plies(plies)), positions, plies)

    def luck(self, positions: Sequence[Position], opening: Sequence[bool], cubeless: bool = False) -> Floats:
        """How much better than the mean roll each position's dice are, as a value (see `stakes`), at 0-ply."""
        table = StakeTable([stake_of(position, cubeless) for position in positions])
        lookahead = self.lookahead(table, at_plies(1))
        boards = stack_boards(position.board for position in positions)
        values = np.empty((len(positions), ROLL_COUNT))

        def evaluate(searcher: Lookahead, part: Ints) -> None:
            valuation = searcher.by_roll(boards[part], searcher.table.rows[part, None], 1)
            values[part] = valuation.values.reshape(-1, ROLL_COUNT)

        lookahead.in_chunks(evaluate, np.arange(len(positions)))
        rolled = values[np.arange(len(positions)), [ROLL_INDEX[position.dice] for position in positions]]
        means = np.where(opening, values[:, :MIXED_ROLLS].mean(axis=1), (values * ROLL_CHANCES).sum(axis=1))
        return rolled - means

    def _steps(
        self,
        positions: Sequence[Position],
        effort: Effort,
        top: int,
        cubeless: bool,
        named: Sequence[Collection[bytes]],
    ) -> Iterator[tuple[list[Hint], float]]:
        # A pending double has to be answered, so the cube cannot be left out of it.
        cubeful = [position.doubled or not cubeless for position in positions]
        stakes = [stake_of(position, not each) for position, each in zip(positions, cubeful, strict=True)]
        lookahead = self.lookahead(table_of(stakes), effort)
        if effort.is_plain:
            yield first_hints(lookahead, positions, cubeful, effort, top, named), 1.0
        elif effort.skill is not None:
            from barpoint.engine.search.skill import CONSIDERED, with_human_errors

            if self.is_supplied:
                raise InputError("a skill is tuned to give its PR with barpoint's networks, so an evaluator has none")
            hints = first_hints(lookahead, positions, cubeful, effort, top and max(top, CONSIDERED), named)
            yield _shortened(with_human_errors(hints, lookahead.leaves.evaluator, effort.skill), top, named), 1.0
        else:
            hints = first_hints(lookahead, positions, cubeful, replace(effort, settles_early=False), 0, named)
            for judged, share in self._judging(lookahead, hints, effort, named):
                yield _shortened(judged, top, named), share

    def _judging(
        self, lookahead: Lookahead, hints: Sequence[Hint], effort: Effort, named: Sequence[Collection[bytes]]
    ) -> Iterator[tuple[list[Hint], float]]:
        from barpoint.engine.search.deep import look_again

        for judged, share in look_again(lookahead, hints, effort, named, self._error_model):
            yield [replace(hint, confidence=None) for hint in judged] if self.is_supplied else judged, share


def _stakes_of(hints: Sequence[Hint]) -> StakeTable:
    return StakeTable([stake_of(hint.position, not hint.cubeful) for hint in hints])


def _shortened(hints: list[Hint], top: int, named: Sequence[Collection[bytes]]) -> list[Hint]:
    if not top:
        return hints
    return [
        replace(hint, plays=(*hint.plays[:top], *(play for play in hint.plays[top:] if play.board in wanted)))
        for hint, wanted in zip(hints, named, strict=True)
    ]
