"""Lays out checkers at random, a side at a time."""

from collections import Counter

import numpy as np

from barpoint.engine.rules.board import BAR, CHECKERS, Boards, flip, make_board


class SideLayout:
    """One side's checkers as they are laid out, by its own point numbers."""

    def __init__(self, rng: np.random.Generator, opponent: "SideLayout | None" = None) -> None:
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


def board_of(first: SideLayout, second: SideLayout) -> Boards:
    """A board with either side on roll."""
    board = make_board(first.points, second.points)
    return flip(board) if first.rng.random() < 0.5 else board
