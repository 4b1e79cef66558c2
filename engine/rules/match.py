"""A match or a money session: its games, its players and what else is known of it."""

from dataclasses import dataclass, field, replace

from .game import GameRecord
from .variation import Variation


@dataclass(frozen=True)
class Details:
    """What a file says about a match besides its games."""

    date: str | None = None  # as 2024-03-01, unless the file leaves its meaning open
    event: str | None = None
    round: str | None = None
    site: str | None = None
    ratings: tuple[float | None, float | None] = (None, None)
    annotator: str | None = None
    comment: str | None = None


@dataclass
class Match:
    """A match, or a money session if the length is 0. Players are in seat order."""

    names: tuple[str, str]
    length: int
    games: list[GameRecord] = field(default_factory=list)
    details: Details = field(default_factory=Details)
    crawford_rule: bool = True
    guessed: frozenset[str] = frozenset()  # which of length, crawford_rule, jacoby and beavers its file left open

    @property
    def variation(self) -> Variation:
        return self.games[0].variation if self.games else Variation.BACKGAMMON

    @property
    def title(self) -> str:
        kind = f"{self.length}-point match" if self.length else "money session"
        return f"{kind} of Nackgammon" if self.variation == Variation.NACKGAMMON else kind

    def mirrored(self) -> "Match":
        """A copy with the seats exchanged."""
        details = replace(self.details, ratings=self.details.ratings[::-1])
        return replace(self, names=self.names[::-1], games=[game.mirrored() for game in self.games], details=details)
