"""Starting positions for self-play, including kinds that games from the opening rarely reach."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from barpoint.engine.rules.board import BAR, CHECKERS, OPENING_POINTS, START, Boards, flip, make_board


class _Side:
    """One side's checkers as they are laid out, by its own point numbers."""

    def __init__(self, rng: np.random.Generator, opponent: "_Side | None" = None) -> None:
        self.rng = rng
        self.points: Counter[int] = Counter()
        self.in_hand = CHECKERS
        self._taken = {BAR - point for point in opponent.points} if opponent else set()

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def put(self, point: int, count: int) -> None:
        count = min(count, self.in_hand)
        if count and point not in self._taken:
            self.points[point] += count
            self.in_hand -= count

    def make_points(self, how_many: int, low: int, high: int) -> None:
        for point in self.rng.permutation(np.arange(low, high + 1))[:how_many]:
            self.put(int(point), 2)

    def make_prime(self, length: int, front: int) -> None:
        for point in range(front, front + length):
            self.put(point, 2)

    def scatter(self, count: int, low: int, high: int) -> None:
        free = [point for point in range(low, high + 1) if point not in self._taken] or [BAR]
        for point in self.rng.choice(free, count):
            self.put(int(point), 1)

    def scatter_rest(self, low: int, high: int) -> None:
        self.scatter(self.in_hand, low, high)


def _back_game(rng: np.random.Generator) -> tuple[_Side, _Side]:
    defender = _Side(rng)
    defender.make_points(defender.between(1, 3), 20, 24)
    defender.scatter(defender.between(0, 2), 20, BAR)
    defender.make_points(defender.between(1, 3), 4, 8)
    defender.scatter_rest(4, defender.between(9, 16))
    attacker = _Side(rng, defender)
    attacker.put(6, 2)
    attacker.make_points(attacker.between(2, 4), 4, 9)
    attacker.scatter(attacker.between(0, 1), 17, 24)
    attacker.scatter_rest(4, 13)
    return defender, attacker


def _prime_against_prime(rng: np.random.Generator) -> tuple[_Side, _Side]:
    def lay_out(side: _Side) -> _Side:
        side.make_prime(side.between(3, 5), side.between(3, 5))
        side.scatter(side.between(1, 3), 22, BAR)
        side.scatter_rest(4, 13)
        return side

    first = lay_out(_Side(rng))
    return first, lay_out(_Side(rng, first))


def _late_containment(rng: np.random.Generator) -> tuple[_Side, _Side]:
    runner = _Side(rng)
    runner.in_hand -= runner.between(0, 12)
    runner.scatter(runner.between(1, 2), 23, BAR)
    runner.scatter_rest(1, runner.between(2, 5))
    container = _Side(rng, runner)
    container.make_prime(container.between(2, 5), container.between(2, 8))
    container.scatter_rest(3, container.between(12, 24))
    return runner, container


def _scrambled_opening(rng: np.random.Generator) -> tuple[_Side, _Side]:
    def lay_out(side: _Side) -> _Side:
        for point, count in OPENING_POINTS.items():
            side.put(point, max(count - side.between(0, 2), 0))
        side.make_points(side.between(0, 2), 2, 23)
        side.scatter_rest(2, BAR)
        return side

    first = lay_out(_Side(rng))
    return first, lay_out(_Side(rng, first))


_KINDS: list[Callable[[np.random.Generator], tuple[_Side, _Side]]] = [
    _back_game,
    _prime_against_prime,
    _late_containment,
    _scrambled_opening,
]


def starting_boards(rng: np.random.Generator, count: int, unusual_share: float) -> Boards:
    boards = np.tile(START, (count, 1))
    for row in np.flatnonzero(rng.random(count) < unusual_share):
        first, second = _KINDS[rng.integers(len(_KINDS))](rng)
        board = make_board(first.points, second.points)
        boards[row] = flip(board) if rng.random() < 0.5 else board
    return boards
