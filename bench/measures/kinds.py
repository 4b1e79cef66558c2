"""Kinds of position to probe the evaluator with."""

from collections.abc import Callable

import numpy as np

from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.rules.board import CHECKERS, OFF, START, WIDTH, Boards, flip, pips
from barpoint.training.layout import SideLayout, board_of
from barpoint.training.random_boards import is_playable, random_boards
from barpoint.training.starts import late_containment, played_boards, snake, starting_boards

Draw = Callable[[Evaluator, np.random.Generator, int], Boards]

_SURE_DEVIATIONS = 3


def _from_games(unusual_share: float, race: bool) -> Draw:
    def draw(evaluator: Evaluator, rng: np.random.Generator, count: int) -> Boards:
        starts = starting_boards(rng, count, unusual_share) if unusual_share else np.tile(START, (count, 1))
        seen = np.concatenate(list(played_boards(evaluator, starts, rng)))
        return rng.permutation(seen[is_playable(seen, race)])[:count]

    return draw


def _laid_out(sides: Callable[[np.random.Generator], tuple[SideLayout, SideLayout]]) -> Draw:
    def draw(_: Evaluator, rng: np.random.Generator, count: int) -> Boards:
        boards = np.array([board_of(*sides(rng)) for _ in range(count)])
        return boards[is_playable(boards, race=False)]

    return draw


def _scattered(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    def lay_out(side: SideLayout) -> SideLayout:
        while side.in_hand:
            side.put(side.between(1, 24), side.between(1, 4))
        return side

    first = lay_out(SideLayout(rng))
    return first, lay_out(SideLayout(rng, first))


def won_races(_: Evaluator, rng: np.random.Generator, count: int) -> Boards:
    """The side on roll is far ahead even if it wastes all that it could, and the other nothing."""
    boards = random_boards(rng, count, race=True)
    boards = np.concatenate([boards, flip(boards)])
    at_most, at_least = pips(boards) + 2 * (CHECKERS - boards[:, OFF]) + 7, pips(flip(boards))
    # A roll has a mean of 8.17 pips and a variance of 18.8.
    return boards[at_least - at_most > _SURE_DEVIATIONS * np.sqrt((at_least + at_most) * 18.8 / 8.17)]


KINDS: dict[str, Draw] = {
    "ordinary": _from_games(0, race=False),
    "races": _from_games(0, race=True),
    "unusual": _from_games(1, race=False),
    "containment": _laid_out(late_containment),
    "snakes": _laid_out(snake),
    "scattered": _laid_out(_scattered),
    "random": lambda _, rng, count: random_boards(rng, count, race=False),
    "random-races": lambda _, rng, count: random_boards(rng, count, race=True),
}


def boards_of_kind(draw: Draw, evaluator: Evaluator, seed: int, count: int) -> Boards:
    rng, boards = np.random.default_rng(seed), np.empty((0, WIDTH), np.int8)
    while len(boards) < count:
        boards = np.concatenate([boards, draw(evaluator, rng, count)])
    return boards[:count]
