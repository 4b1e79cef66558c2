"""Dice that a seed makes the same as gnubg's."""

import random
from functools import cached_property

import numpy as np

from barpoint.engine.rules.dice import Dice

_SEEDS = 1 << 32
_DRAWS_A_FACE = (1 << 32) // 6


class SeededDice:
    def __init__(self, seed: int | None = None) -> None:
        self.seed = random.SystemRandom().randrange(_SEEDS) if seed is None else seed

    def roll(self) -> Dice:
        return self._die(), self._die()

    @cached_property
    def _twister(self) -> random.Random:
        # NumPy's old generator seeds the Mersenne Twister as gnubg does; Python's own does not.
        state = np.random.RandomState(self.seed % _SEEDS).get_state(legacy=False)["state"]
        twister = random.Random()
        twister.setstate((3, (*state["key"].tolist(), state["pos"]), None))
        return twister

    def _die(self) -> int:
        face = 1 + self._twister.getrandbits(32) // _DRAWS_A_FACE
        return face if face <= 6 else self._die()
