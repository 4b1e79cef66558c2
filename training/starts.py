"""Starting positions for self-play, including kinds that games from the opening rarely reach."""

from collections.abc import Callable, Iterator

import numpy as np

from barpoint.engine.arrays import group_argmax
from barpoint.engine.evaluation.evaluator import Evaluator
from barpoint.engine.evaluation.outcomes import cubeless_equity
from barpoint.engine.evaluation.weights import Weights
from barpoint.engine.rules.board import (
    BAR,
    CHECKERS,
    OPENING_POINTS,
    START,
    Boards,
    boards_from_sides,
    flip,
    is_race,
    own_checkers,
    pips,
)
from barpoint.engine.rules.plays import legal_plays
from barpoint.engine.rules.position import surely_possible

from .layout import SideLayout, board_of
from .random_boards import is_playable, random_boards

_GAMES_FOR_RACES = 24
_CLOSE_PIPS = 80


def _back_game(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    defender = SideLayout(rng)
    defender.make_points(defender.between(1, 3), 20, 24)
    defender.scatter(defender.between(0, 2), 20, BAR)
    defender.make_points(defender.between(1, 3), 4, 8)
    defender.scatter_rest(4, defender.between(9, 16))
    attacker = SideLayout(rng, defender)
    attacker.put(6, 2)
    attacker.make_points(attacker.between(2, 4), 4, 9)
    attacker.scatter(attacker.between(0, 1), 17, 24)
    attacker.scatter_rest(4, 13)
    return defender, attacker


def _prime_against_prime(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    def lay_out(side: SideLayout) -> SideLayout:
        side.make_prime(side.between(3, 5), side.between(3, 5))
        side.scatter(side.between(1, 3), 22, BAR)
        side.scatter_rest(4, 13)
        return side

    first = lay_out(SideLayout(rng))
    return first, lay_out(SideLayout(rng, first))


def late_containment(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    runner = SideLayout(rng)
    runner.in_hand -= runner.between(0, 12)
    runner.scatter(runner.between(1, 2), 23, BAR)
    runner.scatter_rest(1, runner.between(2, 5))
    container = SideLayout(rng, runner)
    container.make_prime(container.between(2, 5), container.between(2, 8))
    container.scatter_rest(3, container.between(12, 24))
    return runner, container


def _scrambled_opening(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    def lay_out(side: SideLayout) -> SideLayout:
        for point, count in OPENING_POINTS.items():
            side.put(point, max(count - side.between(0, 2), 0))
        side.make_points(side.between(0, 2), 2, 23)
        side.scatter_rest(2, BAR)
        return side

    first = lay_out(SideLayout(rng))
    return first, lay_out(SideLayout(rng, first))


def snake(rng: np.random.Generator) -> tuple[SideLayout, SideLayout]:
    """A prime anywhere on the board, which has to be rolled home ahead of a side whose other checkers are dead."""
    trapped = SideLayout(rng)
    front = trapped.between(4, 18)
    length = trapped.between(4, min(6, 22 - front))
    if rng.random() < 0.3:
        trapped.in_hand -= trapped.between(1, 10)
    trapped.scatter(rng.choice([1, 1, 2, 2, 3]), BAR - front + 1, BAR)
    trapped.scatter_rest(1, trapped.between(2, min(5, BAR - front - length)))
    holder = SideLayout(rng, trapped)
    holder.make_prime(length, front)
    holder.scatter_rest(max(front - 2, 1), min(front + holder.between(6, 14), 24))
    return trapped, holder


# With how often each is drawn. A snake's game is several times as long as the others.
_KINDS: dict[Callable[[np.random.Generator], tuple[SideLayout, SideLayout]], float] = {
    _back_game: 0.27,
    _prime_against_prime: 0.18,
    late_containment: 0.2,
    _scrambled_opening: 0.25,
    snake: 0.1,
}


def starting_boards(rng: np.random.Generator, count: int, unusual_share: float) -> Boards:
    boards, kinds = np.tile(START, (count, 1)), list(_KINDS)
    for row in np.flatnonzero(rng.random(count) < unusual_share):
        boards[row] = board_of(*kinds[rng.choice(len(kinds), p=list(_KINDS.values()))](rng))
    return boards


def bearoff_starts(rng: np.random.Generator, count: int) -> Boards:
    """Fairly close bear-offs. Many are crowded on the lowest points, where only doubles matter and games seldom go."""
    highest = rng.integers(1, 7, (count, 1, 1))
    checkers = (rng.integers(7, CHECKERS + 1, (count, 1)) - rng.integers(0, 4, (count, 2))).clip(min=1)
    odds = rng.random((count, 2, 6)) * (np.arange(6) < highest)
    sides = rng.multinomial(checkers, odds / odds.sum(axis=-1, keepdims=True))
    own, opposing = np.pad(sides, ((0, 0), (0, 0), (0, BAR - 6))).swapaxes(0, 1)
    return boards_from_sides(own, opposing)


def played_boards(evaluator: Evaluator, boards: Boards, rng: np.random.Generator) -> Iterator[Boards]:
    """Plays games on at 0-ply. Yields those that are left after each turn, up to the first board of a race."""
    while len(boards):
        plays = legal_plays(boards, rng.integers(1, 7, (len(boards), 2)))
        best = group_argmax(cubeless_equity(evaluator.afterstates(plays.boards)), plays.turn, len(boards))
        boards = flip(plays.boards[best])
        yield (boards := boards[surely_possible(boards)])
        boards = boards[~is_race(boards)]


def race_starts(weights: Weights, rng: np.random.Generator, count: int) -> Boards:
    """Real games are dear, so each side of their races meets the sides of the others too."""
    seen = np.concatenate(list(played_boards(Evaluator(weights), starting_boards(rng, _GAMES_FOR_RACES, 0.2), rng)))
    races = seen[is_race(seen)]
    sides = own_checkers(np.concatenate([races, flip(races)]))[:, 1 : BAR + 1]
    pairs = boards_from_sides(np.repeat(sides, len(sides), axis=0), np.tile(sides, (len(sides), 1)))
    pairs = pairs[is_playable(pairs, race=True)]
    if not len(pairs):
        return random_boards(rng, count, race=True)
    closeness = 1 / (_CLOSE_PIPS + np.abs(pips(pairs) - pips(flip(pairs))))
    return rng.choice(pairs, count, p=closeness / closeness.sum())
