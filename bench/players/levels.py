"""gnubg's named skill levels, as the settings that make `hint` play like them."""

from typing import NamedTuple

from barpoint.engine.errors import InputError


class Level(NamedTuple):
    plies: int
    noise: float = 0.0
    large_filter: bool = False

    def commands(self, cubeful: bool) -> list[str]:
        # gnubg's deterministic noise sums plain chars, which are signed on x86, so only on ARM is it centred
        # on zero. Its random noise has the same spread and is centred on both.
        settings = [
            f"plies {self.plies}",
            f"prune {'on' if self.plies else 'off'}",
            f"cubeful {'on' if cubeful else 'off'}",
            f"noise {self.noise}",
            f"deterministic {'off' if self.noise else 'on'}",
        ]
        commands = ["set threads 1", "set player 0 human", "set automatic roll off", "set output rawboard on"]
        commands += [
            f"set evaluation {kind} evaluation {setting}"
            for kind in ("chequerplay", "cubedecision")
            for setting in settings
        ]
        if self.large_filter:
            commands += [f"set evaluation movefilter {self.plies} 0 0 16 0.32"]
            commands += [f"set evaluation movefilter {self.plies} 2 0 4 0.08"] * (self.plies > 2)
        return commands


LEVELS = {
    "beginner": Level(0, 0.06),
    "casual-play": Level(0, 0.05),
    "intermediate": Level(0, 0.04),
    "advanced": Level(0, 0.015),
    "expert": Level(0),
    "world-class": Level(2),
    "supremo": Level(2, large_filter=True),
    "grandmaster": Level(3, large_filter=True),
}


def level_named(text: str) -> str:
    """The level's name, as `LEVELS` spells it."""
    spellings = {name.replace("-", ""): name for name in LEVELS} | {"casual": "casual-play"}
    if name := spellings.get("".join(filter(str.isalpha, text.lower()))):
        return name
    raise InputError(f"gnubg's levels are {', '.join(LEVELS)}")
