"""The dice of a game that is being played."""

import random

from .dice import Dice


class DiceCup:
    def __init__(self, seed: int | str | None = None) -> None:
        self._random = random.SystemRandom() if seed is None else random.Random(seed)

    def opening(self) -> tuple[int, Dice]:
        """Each seat throws one die. Gives the seat that begins, and its roll."""
        first, second = self._random.sample(range(1, 7), 2)
        return int(second > first), (first, second)

    def roll(self) -> Dice:
        return self._random.randint(1, 6), self._random.randint(1, 6)
